"""The default judge, which has followed the dialogue as a partner would. It is told what earlier mentions meant."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from regnb.corpus import is_bare
from regnb.judges import Question
from regnb.judges.cues import Cues, description_cues, pronoun_cues
from regnb.judges.describing import Judge
from regnb.listener import Listener
from regnb.listener.hearing import name_of, picture_vectors, text_vectors

# Frozen. Other weights or cues are another judge, and need another version.
WEIGHTS = Path(__file__).parent / "following.json"


class Following:
    """A picture's score is the weighted sum of its cues. `scripts/fit-judge.py` fitted the weights."""

    def __init__(self, listener: Listener) -> None:
        self.listener, self.bare = listener, Judge(listener)
        self._card = json.loads(WEIGHTS.read_bytes())

    def __str__(self) -> str:
        return f"following-{self._card['version']},{name_of(self.listener)}"

    def weigh(self, questions: Sequence[Question]) -> list[np.ndarray]:
        weights = self._card["weights"]
        found = cues_of(self.listener, questions)
        return [np.sum([weights[name] * values for name, values in each.items()], axis=0) for each in found]


def cues_of(listener: Listener, questions: Sequence[Question]) -> list[Cues]:
    described = [question for question in questions if not is_bare(question.expression)]
    texts = text_vectors(listener, (question.expression for question in described))
    seen = picture_vectors(listener, (picture for question in described for picture in question.mention.context))
    return [
        description_cues(question, texts[question.expression], np.array([seen[p] for p in question.mention.context]))
        if question.expression in texts
        else pronoun_cues(question)
        for question in questions
    ]
