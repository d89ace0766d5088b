"""The judge as a chat model behind OpenAI's interface, which sees the pictures and the dialogue and picks one."""

import logging
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from regnb.corpus import Mention, Picture
from regnb.evaluation.judges import Question
from regnb.models import service
from regnb.models.answers import ANSWER_FORM, picked_number
from regnb.models.chat import END, START, prompting_name, turn, unmarked

# Names are agreed early in a dialogue and used late, so the judge reads far more of it than a speaker does.
HISTORY = 300
TASK = "\nPeople are talking about these pictures, and cannot see our numbers. Their dialogue so far:\n\n"
REQUEST = "\n\nWhich picture do the marked words at the end refer to? "
# Raise this when the prompt or the reading of replies changes, since scores may.
VERSION = 3


class OpenAIJudge:
    """The address is `base_url` or `OPENAI_BASE_URL`, and may end in `#VARIABLE` to name its key.

    The service gets every picture in play, shuffled, and `window` earlier messages. `options` go into every request.
    All calls together may use `budget` tokens.
    """

    def __init__(
        self,
        model: str,
        *,
        base_url: str | None = None,
        options: Mapping[str, Any] | None = None,
        concurrency: int = service.CONCURRENCY,
        budget: int = service.BUDGET,
        window: int = HISTORY,
        cache: str | Path | None = None,
    ) -> None:
        self._service, self._window = service.ChatService(model, base_url, options, concurrency, budget, cache), window

    def __str__(self) -> str:
        return f"{self._service.answered_as},{prompting_name(self._window)},v{VERSION}"

    def estimate(self, questions: Sequence[Question]) -> int:
        """Roughly how many tokens `weigh` would send. What is in the cache costs nothing."""
        return self._service.estimate(list(self._requests(questions).values()))

    def weigh(self, questions: Sequence[Question]) -> list[np.ndarray]:
        """1 for the picture that it picks and 0 for the others. Where it picks none, all tie, which is a miss."""
        requests = self._requests(questions)
        answers = dict(zip(requests, self._service.ask("Judge", list(requests.values())), strict=True))
        rows = [_row(question.mention, answers.get(place, "")) for place, question in enumerate(questions)]
        if unclear := [answer for place, answer in answers.items() if not rows[place].any()]:
            message = "%d of the judge's %d answers name no one picture, and score as misses. The first: %r"
            logging.getLogger("regnb").warning(message, len(unclear), len(answers), unclear[0][:80])
        return rows

    def _requests(self, questions: Sequence[Question]) -> dict[int, service.Request]:
        """By the question's place. With one picture in play there is nothing to ask."""
        return {n: self._request(question) for n, question in enumerate(questions) if len(question.mention.context) > 1}

    def _request(self, question: Question) -> service.Request:
        mention, words = question.mention, " ".join(unmarked(question.expression).split())
        pictures = [part for n, picture in enumerate(_shuffled(mention), 1) for part in (f"\nPicture {n}: ", picture)]
        dialogue = f"{unmarked(mention.transcript(self._window))}{START} {words}{END}"
        request = REQUEST + ANSWER_FORM.format(count=len(mention.context))
        return service.Request((turn("user", *pictures, TASK + dialogue + request),), mention=mention.id)


def _shuffled(mention: Mention) -> list[Picture]:
    """Seeded by what the judge sees, so that every system meets one order, whatever the pictures' names and places."""
    dialogue = mention.transcript()
    return sorted(mention.context, key=lambda picture: random.Random(dialogue + picture.digest()).random())


def _row(mention: Mention, answer: str) -> np.ndarray:
    if len(mention.context) == 1:
        return np.ones(1)
    number = picked_number(answer, len(mention.context))
    pick = _shuffled(mention)[number - 1] if number else None
    return np.array([float(picture == pick) for picture in mention.context])
