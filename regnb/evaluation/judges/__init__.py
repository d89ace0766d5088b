"""A judge hears an expression in its dialogue and weighs the pictures in play. It takes no part in selection."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regnb.corpus import Corpus, Mention
from regnb.method.describer import Describer, NoDescriber
from regnb.method.listener import Listener, name_of, picture_cosines

REMEMBERED = 300


@dataclass(frozen=True)
class Question:
    """Which picture does `expression` mean, in the place of `mention`? Its referents are not for the judge to read."""

    mention: Mention
    expression: str
    earlier: Sequence[Mention] = ()
    """The dialogue's latest mentions that end before this one begins, in order and with their links."""


class AnyJudge(Protocol):
    """What `str` says of a judge is its name in tables and signatures."""

    def weigh(self, questions: Sequence[Question]) -> Sequence[np.ndarray]:
        """For each question, a score for every picture of `question.mention.context`. The highest is the pick."""
        ...


def questions_of(corpus: Corpus, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[Question]:
    linked = defaultdict(list)
    for mention in sorted(corpus.mentions, key=_start):
        if mention.expression:
            linked[mention.dialogue.id].append(mention)
    questions = []
    for mention, expression in zip(mentions, expressions, strict=True):
        others = linked[mention.dialogue.id]
        count = bisect_left(others, _start(mention), key=_start)
        earlier = [m for m in others[max(0, count - REMEMBERED) : count] if (m.position, m.end) <= _start(mention)]
        questions.append(Question(mention, expression, earlier))
    return questions


def _start(mention: Mention) -> tuple[int, int]:
    return mention.position, mention.start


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
