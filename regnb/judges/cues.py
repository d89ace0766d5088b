"""What the following judge weighs, for each picture in play: the words' fit, the picture's names, and the focus.

Nothing here knows a corpus. The only words that it lists are English function words.
"""

import re
from collections import defaultdict

import numpy as np

from regnb.corpus import is_bare
from regnb.judges import Question

Cues = dict[str, np.ndarray]

STEM = 5  # letters, so that "smiling" meets "smile"
FUNCTION_WORDS = {"the", "a", "an", "one", "that", "this", "it", "with", "of", "and", "in", "on", "is", "to", "at", "s"}


def pronoun_cues(question: Question) -> Cues:
    """A pronoun says nothing of the picture, so it follows the focus alone."""
    last, recent = _focus(question)
    return {"pronoun: mentioned last": last, "pronoun: mentioned lately": recent}


def description_cues(question: Question, said: np.ndarray, pictures: np.ndarray) -> Cues:
    """`said` is the expression's unit vector, and `pictures` is [pictures in play, width]."""
    stems, names = _stems(question.expression), _names(question)
    vocabularies = [set().union(*own) for own in names]
    # A word counts for less the more pictures have been called by it.
    worth = {stem: 1 / max(1, sum(stem in vocabulary for vocabulary in vocabularies)) for stem in stems}
    shared = np.array([sum(worth[stem] for stem in sorted(stems & vocabulary)) for vocabulary in vocabularies])
    return {
        "fit": 10 * pictures @ said * np.log1p(len(stems)),  # more words are surer evidence
        "typical": 10 * pictures @ pictures.mean(axis=0),  # such a picture fits any words a little too well
        "words of its names": np.log1p(shared),
        "overlap with a name": np.array(
            [max((len(stems & n) / len(stems | n) for n in own), default=0) for own in names]
        ),
        "part of a name": np.array([bool(stems) and any(stems <= name for name in own) for own in names], dtype=float),
        "mentioned last": _focus(question)[0] / (1 + len(stems)),
    }


def _names(question: Question) -> list[list[set[str]]]:
    """For each picture in play, the stems of each thing that it alone has been called."""
    names = defaultdict(list)
    for mention in question.earlier:
        if len(mention.referents) == 1 and not is_bare(mention.expression) and (stems := _stems(mention.expression)):
            names[mention.target].append(stems)
    return [names[picture] for picture in question.mention.context]


def _focus(question: Question) -> tuple[np.ndarray, np.ndarray]:
    """Which picture in play was mentioned last, and each one's mentions, halved for every message since."""
    places = {picture: place for place, picture in enumerate(question.mention.context)}
    last, recent = np.zeros((2, len(places)))
    single = [mention for mention in question.earlier if len(mention.referents) == 1 and mention.target in places]
    for mention in single:
        recent[places[mention.target]] += 0.5 ** (question.mention.position - mention.position)
    last[[places[mention.target] for mention in single[-1:]]] = 1
    return last, recent


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in re.findall(r"\w+", text.lower()) if word not in FUNCTION_WORDS}
