"""The judge as a chat model behind OpenAI's interface, which sees the pictures and the dialogue and picks one."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from regnb.judges import Question
from regnb.models import service
from regnb.models.chat import prompting_name, turn
from regnb.models.text import END, START, unmarked

# Names are agreed early in a dialogue and used late, so the judge reads far more of it than a speaker does.
HISTORY = 300
TASK = "\nPeople are talking about these pictures, and cannot see our numbers. Their dialogue so far:\n\n"
REQUEST = "\n\nWhich picture do the marked words at the end refer to? Reply with only its number, from 1 to {count}."


class OpenAIJudge:
    """The key comes from `OPENAI_API_KEY`, and the address from `base_url` or `OPENAI_BASE_URL`.

    The service gets every picture in play and `window` earlier messages. `options` go into every request.
    A call that would send more than `budget` tokens is refused before it sends any.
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
        return f"{self._service},{prompting_name(self._window)}"

    def estimate(self, questions: Sequence[Question]) -> int:
        """Roughly how many tokens `weigh` would send. What is in the cache costs nothing."""
        return self._service.estimate(list(self._requests(questions).values()))

    def weigh(self, questions: Sequence[Question]) -> list[np.ndarray]:
        """1 for the picture that it picks and 0 for the others. Where it picks none, all tie, which is a miss."""
        requests = self._requests(questions)
        answers = dict(zip(requests, self._service.ask("Judge", list(requests.values())), strict=True))
        rows = [
            np.array([float(number == pick) for number in range(1, len(question.mention.context) + 1)])
            for place, question in enumerate(questions)
            for pick in [_number_in(answers.get(place, "1"))]
        ]
        if unclear := [answer for place, answer in answers.items() if answer and not rows[place].any()]:
            message = "%d of the judge's %d answers name no one picture, and score as misses. The first: %r"
            logging.getLogger("regnb").warning(message, len(unclear), len(answers), unclear[0][:80])
        return rows

    def _requests(self, questions: Sequence[Question]) -> dict[int, service.Request]:
        """By the question's place. With one picture in play there is nothing to ask."""
        return {n: self._request(question) for n, question in enumerate(questions) if len(question.mention.context) > 1}

    def _request(self, question: Question) -> service.Request:
        mention, words = question.mention, " ".join(unmarked(question.expression).split())
        pictures = [part for n, picture in enumerate(mention.context, 1) for part in (f"\nPicture {n}: ", picture)]
        dialogue = f"{unmarked(mention.transcript(self._window))}{START} {words}{END}"
        return service.Request((turn("user", *pictures, TASK + dialogue + REQUEST.format(count=len(mention.context))),))


def _number_in(answer: str) -> int | None:
    """The only number in the answer or, failing that, the only one that has a line to itself."""
    for pattern in (r"\b[0-9]{1,6}\b", r"(?im)^(?:answer|picture|[^\w\n])*([0-9]{1,6})[^\w\n]*$"):
        if len(numbers := set(map(int, re.findall(pattern, answer)))) == 1:
            return numbers.pop()
    return None
