"""A judge hears an expression in its dialogue and weighs the pictures in play. It takes no part in selection."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regnb.corpus import Corpus, Mention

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
