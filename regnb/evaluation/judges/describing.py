"""The paper's way to judge: a describer spells an expression out, and a listener picks a picture from that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regnb.evaluation.judges import Question
from regnb.method.describer import Describer, NoDescriber
from regnb.method.listener import Listener
from regnb.method.listener.hearing import name_of, picture_cosines


@dataclass(frozen=True)
class Judge:
    """Without a describer, the listener hears the bare words. Only in `score` does it read the table's descriptions."""

    listener: Listener
    describer: Describer | None = None

    def __str__(self) -> str:
        return name_of(self.listener) + (f" after {name_of(self.describer)}" if self.describer else "")

    def weigh(self, questions: Sequence[Question]) -> list[np.ndarray]:
        mentions = [question.mention for question in questions]
        texts = (self.describer or NoDescriber()).describe(mentions, [question.expression for question in questions])
        cosines = picture_cosines(self.listener, mentions, texts)
        # With no description all pictures tie, which is a miss even where the listener's guess would have been lucky.
        return [row * bool(text.strip()) for row, text in zip(cosines, texts, strict=True)]
