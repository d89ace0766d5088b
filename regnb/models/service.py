"""A chat model behind OpenAI's interface, at OpenAI or at any compatible service. Each answer is paid for once."""

import base64
import io
import logging
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from regnb.corpus import Picture
from regnb.errors import OverBudget, RegnbError
from regnb.models.chat import Chat, pictures_of, shown
from regnb.models.connection import calling, connect, failure, refusal
from regnb.models.replies import answer_of
from regnb.progress import progress
from regnb.records.cache import Cache, digest
from regnb.settings import Settings

BUDGET = Settings.service_budget
CONCURRENCY = 4
# An answer is a few words. A model that is cut short there gets room to think.
SHORT, ROOMY = 32, 4096
PICTURE_TOKENS = 800
LIMITS = ("max_tokens", "max_completion_tokens")
CLIENT_OPTIONS = ("extra_headers", "extra_query", "timeout")

logger = logging.getLogger("regnb")


class Request(NamedTuple):
    chat: Chat
    draw: int = 0
    """0 asks for the likeliest answer, and each other number for a sample of its own."""


class ChatService:
    """`options` go into every request, over our own temperature and token limit. A value of None leaves one out."""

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
        self._concurrency, self._budget = concurrency, budget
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
        """An answer to each request. One that is empty or cut short comes back empty, and is not kept."""
        if missing := self._missing(requests):
            announce(tokens([request.chat for request in missing.values()]), self._budget)
        pool, answers = ThreadPoolExecutor(self._concurrency), []
        try:
            with progress(label, len(missing)) as bar:
                for answer in pool.map(self._store, missing, missing.values()):
                    answers.append(answer)
                    bar.update()
        finally:
            pool.shutdown(cancel_futures=True)  # so that an error or an interrupt stops the spending
        if empty := answers.count(""):
            logger.warning("%d replies were empty. They score as misses, and the next run asks again.", empty)
        if cut := answers.count(None):
            logger.warning("%d replies were cut short, and score as misses. Raise max_tokens in the options.", cut)
        return [(self._cache.read(self._key(request)) or b"").decode() for request in requests]

    def _key(self, request: Request) -> str:
        return digest("Service: answer", str(self._client.base_url), self.model, self._options, request)

    def _missing(self, requests: Sequence[Request]) -> dict[str, Request]:
        return {key: request for request in requests if self._cache.read(key := self._key(request)) is None}

    def _store(self, key: str, request: Request) -> str | None:
        limit = self._limit
        answer = self._answer(request, limit)
        if answer is None and limit < ROOMY and not self._options.keys() & LIMITS:
            self._limit = ROOMY
            answer = self._answer(request, ROOMY)
        if answer:
            self._cache.write({key: answer.encode(errors="replace")})
        return answer

    def _answer(self, request: Request, limit: int) -> str | None:
        create, messages = self._client.chat.completions.with_raw_response.create, messages_of(request.chat)
        with calling(self._client):
            while True:
                body = self._body(request.draw, limit)
                client_options = {name: body.pop(name) for name in CLIENT_OPTIONS if name in body}
                try:
                    reply = create(model=self.model, messages=messages, extra_body=body, **client_options)
                    break
                except Exception as error:
                    if not self._give_up_option(body, refusal(error)):
                        raise
        try:
            return answer_of(reply.text)
        except RegnbError as error:
            raise failure(self._client, str(error), "Check the address.") from None

    def _body(self, draw: int, limit: int) -> dict[str, Any]:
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


def tokens(chats: Sequence[Chat]) -> int:
    """English runs to about four characters a token, and each part adds a few."""
    parts = (part for chat in chats for said in chat for part in said.parts)
    return sum(len(part) // 4 + 4 if isinstance(part, str) else PICTURE_TOKENS for part in parts)


def announce(count: int, budget: int) -> None:
    if count > budget:
        raise OverBudget(f"This would send about {count:,} tokens, and the budget is {budget:,}. Nothing was sent.")
    logger.info("Sending about %s tokens to the service.", f"{count:,}")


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
