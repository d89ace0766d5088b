"""What the following judge weighs, for each picture in play: the words' fit, the picture's names, and the focus.

Nothing here knows a corpus. The only words that it lists are English function words.
"""

import re
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from regnb.corpus import is_bare
from regnb.corpus.forms import claims
from regnb.evaluation.judges import Question
from regnb.models.choice import Cues

Stemmer = Callable[[str], set[str]]

STEM = 5  # letters, so that "smiling" meets "smile"
FUNCTION_WORDS = {"the", "a", "an", "one", "that", "this", "it", "with", "of", "and", "in", "on", "is", "to", "at", "s"}


def pronoun_cues(question: Question) -> Cues:
    """A pronoun says nothing of the picture, so it follows the focus alone."""
    last, recent = _focus(question)
    return {"pronoun: mentioned last": last, "pronoun: mentioned lately": recent}


def description_cues(question: Question, said: np.ndarray, pictures: np.ndarray, stemmer: Stemmer) -> Cues:
    """`said` is the expression's unit vector, and `pictures` is [pictures in play, width]."""
    stems, names = stemmer(question.expression), _names(question, stemmer)
    vocabularies = [set().union(*own) for own in names]
    # A word counts for less the more pictures have been called by it.
    worth = {stem: 1 / max(1, sum(stem in vocabulary for vocabulary in vocabularies)) for stem in stems}
    shared = np.array([sum(worth[stem] for stem in sorted(stems & vocabulary)) for vocabulary in vocabularies])
    overlap = np.array([max((len(stems & n) / len(stems | n) for n in own), default=0) for own in names])
    named = np.array([bool(own and stems) for own in names], dtype=float)
    fit = 10 * pictures @ said * bool(stems)
    return {
        "fit": 10 * pictures @ said * np.log1p(len(stems)),  # more words are surer evidence
        "typical": 10 * pictures @ pictures.mean(axis=0),  # such a picture fits any words a little too well
        "words of its names": np.log1p(shared),
        "overlap with a name": overlap,
        "part of a name": np.array([bool(stems) and any(stems <= name for name in own) for own in names], dtype=float),
        "mentioned last": _focus(question)[0] / (1 + len(stems)),
        # Only version 2 weighs the rest. People take new words to mean a picture that has no name yet.
        "fit, at any length": fit,
        "fit, if named": named * (fit - fit.max()),
        "has a name": named,
        "has a name without these words": named * np.log1p([len(stems - vocabulary) for vocabulary in vocabularies]),
        "nearly a name": overlap**2,
        "nearly all known words": np.array([len(stems & own) / max(1, len(stems)) for own in vocabularies]) ** 2,
        "words of its names, if few are named": np.log1p(shared) * (1 - named.mean()),
    }


def stems_of(text: str) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in re.findall(r"\w+", text.lower()) if word not in FUNCTION_WORDS}


def signed_stems(text: str) -> set[str]:
    """A denied word matches only where it was denied before: "no hat" is a name, but not one of the man in a hat."""
    affirmed, denied = claims(text)
    return stems_of(affirmed) | {f"not {stem}" for part in denied for stem in stems_of(part)}


def _names(question: Question, stemmer: Stemmer) -> list[list[set[str]]]:
    """For each picture in play, the stems of each thing that it alone has been called."""
    names = defaultdict(list)
    for mention in question.earlier:
        if len(mention.referents) == 1 and not is_bare(mention.expression) and (stems := stemmer(mention.expression)):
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
