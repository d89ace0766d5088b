"""The default judge, which has followed the dialogue as a partner would. It is told what earlier mentions meant."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import softmax

from regnb.corpus import is_bare
from regnb.corpus.forms import claims
from regnb.evaluation.judges import Question
from regnb.evaluation.judges.cues import description_cues, pronoun_cues, signed_stems, stems_of
from regnb.evaluation.judges.describing import Judge
from regnb.method.listener import Listener
from regnb.method.listener.hearing import name_of, picture_vectors, text_vectors
from regnb.models.choice import Cues, weigh

# Each is frozen. Other weights or cues are another judge, and need another version.
WEIGHTS = {version: Path(__file__).parent / f"following-{version}.json" for version in (1, 2)}
LATEST = max(WEIGHTS)
SUREST = 0.999  # the most that a denial can rule a picture out


class Following:
    """A picture's score is the weighted sum of its cues. `scripts/fit-judge.py` fitted the weights."""

    def __init__(self, listener: Listener, version: int = LATEST) -> None:
        self.listener, self.bare, self.version = listener, Judge(listener), version
        self._weights = json.loads(WEIGHTS[version].read_bytes())["weights"]

    def __str__(self) -> str:
        return f"following-{self.version},{name_of(self.listener)}"

    def weigh(self, questions: Sequence[Question]) -> list[np.ndarray]:
        """From version 2, what is denied is heard by itself, and counts against the pictures that it would find."""
        scores = [weigh(self._weights, cues) for cues in cues_of(self.listener, questions, self.version)]
        if self.version > 1:
            denied = [(n, part) for n, question in enumerate(questions) for part in claims(question.expression)[1]]
            heard = cues_of(self.listener, [replace(questions[n], expression=part) for n, part in denied])
            for (n, _), cues in zip(denied, heard, strict=True):
                scores[n] = scores[n] + np.log1p(-SUREST * softmax(weigh(self._weights, cues)))
        return scores


def cues_of(listener: Listener, questions: Sequence[Question], version: int = LATEST) -> list[Cues]:
    """The cues of what each expression affirms."""
    affirmed = {q.expression: claims(q.expression)[0] if version > 1 else q.expression for q in questions}
    described = [question for question in questions if not is_bare(question.expression)]
    texts = text_vectors(listener, (affirmed[question.expression] for question in described))
    seen = picture_vectors(listener, (picture for question in described for picture in question.mention.context))

    def cues(question: Question) -> Cues:
        if is_bare(question.expression):
            return pronoun_cues(question)
        said, pictures = affirmed[question.expression], np.array([seen[p] for p in question.mention.context])
        if said != question.expression and not stems_of(said):  # it only denies
            return {"fit": np.zeros(len(pictures))}
        return description_cues(question, texts[said], pictures, signed_stems if version > 1 else stems_of)

    return list(map(cues, questions))
