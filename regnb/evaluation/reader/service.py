"""The reader as a chat model behind OpenAI's interface. It gets each question alone."""

import logging
import random
import re
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from regnb.corpus import Picture
from regnb.evaluation.reader.questions import TASK, Question, with_answers
from regnb.models.answers import ANSWER_FORM, picked_number
from regnb.models.chat import turn
from regnb.models.service import CONCURRENCY, ChatService, Request
from regnb.study.plan import WORDINGS

WORDING_FORM = 'Write the line "Wording: fine", "Wording: untrue" or "Wording: odd".'
WORDING = re.compile(rf"(?:wording|answer\W+\d+)\W+({'|'.join(WORDINGS)})\b")


class ServedReader:
    def __init__(self, **service: Any) -> None:
        self._service = ChatService(**service, concurrency=CONCURRENCY, cache=None)

    def read(self, table: pd.DataFrame, questions: Mapping[Hashable, Question]) -> pd.DataFrame:
        """A reply that names no picture is a miss. Whatever the reader did not answer has no score."""
        replies = self._service.answers("Reader", list(map(_request, questions.values())))
        pairs = zip(questions, replies, strict=True)
        rows = {row: _answer(questions[row], reply) for row, reply in pairs if isinstance(reply, str) and reply}
        answers = pd.DataFrame(rows.values(), list(rows), ["correct", "wording"])
        if unrated := len(questions) - answers["wording"].count():
            message = "The reader rated no words in %d of %d questions, which `found_and_fine` leaves out."
            logging.getLogger("regnb").warning(message, unrated, len(questions))
        return with_answers(table, answers, f"{self._service.answered_as} (model-labelled)")


def _numbers(question: Question) -> dict[Picture, int]:
    """Every source meets the same order."""
    pictures = sorted(question.pictures, key=lambda picture: picture.id)
    random.Random(f"{question.chat} {question.time}").shuffle(pictures)
    return {picture: number for number, picture in enumerate(pictures, 1)}


def _request(question: Question) -> Request:
    numbers = _numbers(question)
    pictures = [part for picture, number in numbers.items() for part in (f"\nPicture {number}: ", picture)]
    form = f"{WORDING_FORM} {ANSWER_FORM.format(count=len(numbers))}"
    return Request((turn("user", TASK, *pictures, f"\n\n{question.text(numbers)}\n\n{form}"),))


def _answer(question: Question, reply: str) -> tuple[bool, str | None]:
    numbers, wordings = _numbers(question), WORDING.findall(reply.lower())
    return picked_number(reply, len(numbers)) == numbers[question.target], wordings[-1] if wordings else None
