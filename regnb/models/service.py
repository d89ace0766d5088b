"""A chat model behind OpenAI's interface, at OpenAI or at any compatible service. Each answer is paid for once."""

import base64
import io
import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.models.chat import Chat, pictures_of, shown
from regnb.models.connection import Budget, calling, connect, failure, refusal, tokens
from regnb.models.replies import Miss, Reply, miss_of, reply_of
from regnb.progress import progress
from regnb.records.cache import Cache, digest
from regnb.settings import Settings

BUDGET = Settings.service_budget
CONCURRENCY = 4
# An answer is a few words. A model that is cut short there gets room to think.
SHORT, ROOMY = 32, 4096
# Ollama's default. It drops the start of a longer prompt, and answers all the same.
SMALL_CONTEXT = 4096
DROPPED = (
    "The service read %d tokens of a prompt that we put at %d. Either its model counts few tokens for a picture, or "
    "its context is too small and it drops the first pictures, as Ollama does. If so, raise the context's size "
    "(OLLAMA_CONTEXT_LENGTH), and run again with another REGNB_CACHE."
)
# Raise this when a change to the code alters what is kept of a reply.
GENERATION = 2
LIMITS = ("max_tokens", "max_completion_tokens")
CLIENT_OPTIONS = ("extra_headers", "extra_query", "timeout")

logger = logging.getLogger("regnb")


class Request(NamedTuple):
    chat: Chat
    draw: int = 0
    """0 asks for the likeliest answer, and each other number for a sample of its own."""


class ChatService:
    """`options` go into every request, over our own temperature and token limit. A value of None leaves one out.

    `budget` is for all calls together.
    """

    def __init__(
        self,
        model: str,
        base_url: str | None,
        options: Mapping[str, Any] | None,
        concurrency: int,
        budget: int,
        cache: str | Path | None,
    ) -> None:
        self.model, self._options = model, dict(options or {})
        if not model:
            raise RegnbError("The service's model has no name. Write openai:MODEL.")
        if concurrency < 1:
            raise RegnbError(f"concurrency is {concurrency}; it must be at least 1.")
        if fixed := [name for name in ("messages", "stream") if self._options.get(name)]:
            raise RegnbError(f"The service's options cannot set {fixed[0]}.")
        self._client, self._cache = connect(base_url), Cache(cache)
        self._concurrency, self._budget = concurrency, Budget(budget)
        self._told: set[str] = set()
        # What this model has turned out to need. It is in no cache key, so that a later run finds the same answers.
        self._refused: set[str] = set()
        self._limit = SHORT

    def __str__(self) -> str:
        """Differs with the address and the options, and shows neither, as either may hold a secret."""
        return f"openai:{self.model}@{digest(str(self._client.base_url), self._options)[:7]}"

    def estimate(self, requests: Sequence[Request]) -> int:
        """Roughly how many tokens `ask` would send. What is in the cache costs nothing."""
        return tokens([request.chat for request in self._missing(requests).values()])

    def ask(self, label: str, requests: Sequence[Request]) -> list[str]:
        """An answer to each request. For any `Miss` it is empty, and is not kept."""
        if missing := self._missing(requests):
            self._budget.check(estimate := tokens([request.chat for request in missing.values()]))
            again = len(requests) > 1  # a game asks one at a time, and would fill the screen
            self._tell(logging.INFO, "Sending about %s tokens to the service.", f"{estimate:,}", again=again)
            for miss, count in self._store_all(label, list(missing.items())).items():
                self._tell(logging.WARNING, miss.value, count, again=again)
        return [(self._cache.read(self._key(request)) or b"").decode() for request in requests]

    def _tell(self, level: int, message: str, *values: object, again: bool = False) -> None:
        if again or message not in self._told:
            self._told.add(message)
            logger.log(level, message, *values)

    def _key(self, request: Request) -> str:
        return digest("Service: answer", GENERATION, str(self._client.base_url), self.model, self._options, request)

    def _missing(self, requests: Sequence[Request]) -> dict[str, Request]:
        return {key: request for request in requests if self._cache.read(key := self._key(request)) is None}

    def _store_all(self, label: str, items: list[tuple[str, Request]]) -> Counter[Miss]:
        """After an error, only the requests under way go on. An interrupt does not wait even for those."""
        errors: list[Exception] = []
        misses: list[Miss] = []

        def store(item: tuple[str, Request]) -> None:
            try:
                if not errors and (miss := self._store(*item)):
                    misses.append(miss)
            except Exception as error:
                errors.append(error)

        alone = 0 if self._budget.spent else 1  # the first reply shows what a request really costs
        # Unlike ThreadPoolExecutor's, these threads do not hold up the process's exit.
        with progress(label, len(items)) as bar, ThreadPool(min(self._concurrency, len(items))) as pool:
            for batch in (items[:alone], items[alone:]):
                for _ in pool.imap_unordered(store, batch):
                    bar.update(not errors)
        if errors:
            raise errors[0]
        return Counter(misses)

    def _store(self, key: str, request: Request) -> Miss | None:
        limit, limit_is_ours = self._limit, not self._options.keys() & LIMITS
        answer = self._answer(request, limit)
        if answer is Miss.CUT and limit_is_ours and limit < ROOMY:
            self._limit = ROOMY
            answer = self._answer(request, ROOMY)
        if answer is Miss.TOO_LONG and limit_is_ours:  # vLLM wants room for the whole limit
            answer = self._answer(request, None)
        if isinstance(answer, Miss):
            return answer
        self._cache.write({key: answer.encode(errors="replace")})
        return None

    def _answer(self, request: Request, limit: int | None) -> str | Miss:
        estimate, billed = tokens([request.chat]), 0
        self._budget.reserve(estimate)
        try:
            reply = self._reply(request, limit)
            if isinstance(reply, Miss):
                return reply
            billed = reply.billed or estimate
        finally:
            self._budget.settle(estimate, billed)
        if estimate > SMALL_CONTEXT and 0 < reply.read < 0.85 * estimate:
            self._tell(logging.WARNING, DROPPED, reply.read, estimate)
        return reply.answer

    def _reply(self, request: Request, limit: int | None) -> Reply | Miss:
        create, messages = self._client.chat.completions.with_raw_response.create, messages_of(request.chat)
        with calling(self._client):
            while True:
                body = self._body(request.draw, limit)
                client_options = {name: body.pop(name) for name in CLIENT_OPTIONS if name in body}
                try:
                    reply = create(model=self.model, messages=messages, extra_body=body, **client_options)
                    break
                except Exception as error:
                    if miss := miss_of(refusal(error)):
                        return miss
                    if not self._give_up_option(body, refusal(error)):
                        raise
        try:
            return reply_of(reply.text)
        except RegnbError as error:
            raise failure(self._client, str(error), "Check the address.") from None

    def _body(self, draw: int, limit: int | None) -> dict[str, Any]:
        body: dict[str, Any] = {"temperature": 1 if draw else 0}
        if not self._options.keys() & LIMITS:
            body["max_tokens"] = limit
        body |= self._options
        body |= body.pop("extra_body", None) or {}
        if draw and isinstance(seed := body.get("seed", 0), int):
            body["seed"] = seed + draw
        if "max_tokens" in self._refused and body.get("max_tokens"):
            body.setdefault("max_completion_tokens", body["max_tokens"])
        return {name: value for name, value in body.items() if value is not None and name not in self._refused}

    def _give_up_option(self, body: dict[str, Any], cause: str) -> bool:
        """Go on without an option that the service names in its refusal, if it is of a kind that we set ourselves."""
        name = next((name for name in (*LIMITS, "temperature", "seed") if name in body and name in cause), None)
        if name and name not in self._refused:
            self._refused.add(name)
            logger.warning("%s refuses %s, so it is asked without.", self.model, name)
        return name is not None


def messages_of(chat: Chat) -> list[dict[str, Any]]:
    """Text alone goes as a string, which every service takes."""
    messages = []
    for said in chat:
        parts = [_part(part) for part in said.parts]
        content = parts if pictures_of([said]) else "".join(part["text"] for part in parts)
        messages.append({"role": said.role, "content": content})
    return messages


def _part(part: str | Picture) -> dict[str, Any]:
    if isinstance(part, Picture):
        return {"type": "image_url", "image_url": {"url": _data_url(part, part.digest())}}
    # The model's control tokens are unknown here, so break up whatever has their shape, such as <image> or </s>.
    return {"type": "text", "text": re.sub(r"<(?=[^\s<>]+>)", "< ", part)}


@lru_cache(maxsize=256)
def _data_url(picture: Picture, content: str) -> str:
    """The pixels alone, without the file's name or metadata. `content` keeps a changed file out of the cache."""
    buffer = io.BytesIO()
    shown(picture).save(buffer, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"
