"""The speaker as a chat model behind OpenAI's interface, at OpenAI or at any compatible service."""

import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from regnb.corpus import WINDOW, Candidate, Mention
from regnb.errors import RegnbError
from regnb.method.speaker.prompts import Prompting
from regnb.models.answers import words_of
from regnb.models.chat import Chat, chat_text, refuse_scored
from regnb.models.service import BUDGET, CONCURRENCY, ChatService, Request


class OpenAISpeaker:
    """The address is `base_url` or `OPENAI_BASE_URL`, and may end in `#VARIABLE` to name its key.

    The service gets the dialogue and the target's picture, after any `support` examples. `options` go into every
    request. All calls together may use `budget` tokens.
    """

    def __init__(
        self,
        model: str,
        *,
        support: Sequence[Mention] = (),
        base_url: str | None = None,
        options: Mapping[str, Any] | None = None,
        concurrency: int = CONCURRENCY,
        budget: int = BUDGET,
        window: int = WINDOW,
        rivals: bool = False,
        prompt: str = "",
        cache: str | Path | None = None,
    ) -> None:
        self._service = ChatService(model, base_url, options, concurrency, budget, cache)
        self._prompting = Prompting(window, tuple(support), rivals, prompt)

    def __str__(self) -> str:
        return f"{self._service.answered_as},{self._prompting}"

    def prompt(self, mention: Mention) -> str:
        """The chat as text, with each picture's id in its place."""
        return chat_text(self._chat(mention))

    def estimate(self, mentions: Sequence[Mention], width: int) -> int:
        """Roughly how many tokens `propose` would send. What is in the cache costs nothing."""
        return self._service.estimate(self._requests(mentions, width))

    def propose(self, mentions: Sequence[Mention], width: int) -> list[list[Candidate]]:
        """A service has no beams, so this draws `width` answers: the greedy one, and then samples.

        Equal answers make one candidate, whose `logprob` is the logarithm of its share of the draws.
        """
        refuse_scored(self._prompting.support, mentions)
        answers = list(map(words_of, self._service.ask("Speaker", self._requests(mentions, width))))
        draws = [Counter(filter(None, answers[start : start + width])) for start in range(0, len(answers), width)]
        if width > 1 and len(draws) > 1 and all(list(drawn.values()) == [width] for drawn in draws):
            logging.getLogger("regnb").warning("No sample differed from the greedy answer. Does the service sample?")
        return [[Candidate(said, math.log(count / width)) for said, count in drawn.most_common()] for drawn in draws]

    def _chat(self, mention: Mention) -> Chat:
        return (*self._prompting.solved(), self._prompting.asking(mention))

    def _requests(self, mentions: Sequence[Mention], width: int) -> list[Request]:
        if width < 1:
            raise RegnbError(f"The beam width is {width}; it must be at least 1.")
        return [Request(self._chat(mention), draw, mention.id) for mention in mentions for draw in range(width)]
