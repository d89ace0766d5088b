"""The default judge, which has followed the dialogue as a partner would. It is told what earlier mentions meant.

Nothing here knows a corpus. The only words that it lists are English function words.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import softmax

from regnb.evaluation.judges import Judge, Question
from regnb.evaluation.judges.english import claims, is_bare, signed_stems, stems_of
from regnb.method.listener import Listener, name_of, picture_vectors, text_vectors
from regnb.models.choice import Cues, weigh
from regnb.settings import FOLLOWING


def pronoun_cues(question: Question) -> Cues:
    """A pronoun says nothing of the picture, so it follows the focus alone."""
    last, recent = _focus(question)
    return {"pronoun: mentioned last": last, "pronoun: mentioned lately": recent}


def description_cues(question: Question, said: np.ndarray, pictures: np.ndarray) -> Cues:
    """`said` is the expression's unit vector, and `pictures` is [pictures in play, width]."""
    stems, names = signed_stems(question.expression), _names(question)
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
        # People take new words to mean a picture that has no name yet.
        "fit, at any length": fit,
        "fit, if named": named * (fit - fit.max()),
        "has a name": named,
        "has a name without these words": named * np.log1p([len(stems - vocabulary) for vocabulary in vocabularies]),
        "nearly a name": overlap**2,
        "nearly all known words": np.array([len(stems & own) / max(1, len(stems)) for own in vocabularies]) ** 2,
        "words of its names, if few are named": np.log1p(shared) * (1 - named.mean()),
    }


def _names(question: Question) -> list[list[set[str]]]:
    """For each picture in play, the stems of each thing that it alone has been called."""
    names = defaultdict(list)
    for mention in question.earlier:
        if (
            len(mention.referents) == 1
            and not is_bare(mention.expression)
            and (stems := signed_stems(mention.expression))
        ):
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


# It is frozen. Other weights, cues or words are another judge, and need another version.
WEIGHTS = Path(__file__).with_name(f"{FOLLOWING}.json")
SUREST = 0.999  # the most that a denial can rule a picture out


class Following:
    """A picture's score is the weighted sum of its cues. `scripts/fit-judge.py` fitted the weights."""

    def __init__(self, listener: Listener) -> None:
        self.listener, self.bare = listener, Judge(listener)
        self._weights = json.loads(WEIGHTS.read_bytes())["weights"]

    def __str__(self) -> str:
        return f"{FOLLOWING},{name_of(self.listener)}"

    def weigh(self, questions: Sequence[Question]) -> list[np.ndarray]:
        """What is denied is heard by itself, and counts against the pictures that it would find."""
        scores = [weigh(self._weights, cues) for cues in cues_of(self.listener, questions)]
        denied = [(n, part) for n, question in enumerate(questions) for part in claims(question.expression)[1]]
        heard = cues_of(self.listener, [replace(questions[n], expression=part) for n, part in denied])
        for (n, _), cues in zip(denied, heard, strict=True):
            scores[n] = scores[n] + np.log1p(-SUREST * softmax(weigh(self._weights, cues)))
        return scores


def cues_of(listener: Listener, questions: Sequence[Question]) -> list[Cues]:
    """The cues of what each expression affirms."""
    affirmed = {q.expression: claims(q.expression)[0] for q in questions}
    described = [question for question in questions if not is_bare(question.expression)]
    texts = text_vectors(listener, (affirmed[question.expression] for question in described))
    seen = picture_vectors(listener, (picture for question in described for picture in question.mention.context))

    def cues(question: Question) -> Cues:
        if is_bare(question.expression):
            return pronoun_cues(question)
        said, pictures = affirmed[question.expression], np.array([seen[p] for p in question.mention.context])
        if said != question.expression and not stems_of(said):  # it only denies
            return {"fit": np.zeros(len(pictures))}
        return description_cues(question, texts[said], pictures)

    return list(map(cues, questions))
