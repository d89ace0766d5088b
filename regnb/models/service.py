"""A chat model behind OpenAI's interface, at OpenAI or at any compatible service. Each answer is paid for once."""

import base64
import io
import logging
import re
import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

from regnb.corpus import Picture
from regnb.errors import RegnbError, ServiceError
from regnb.models.chat import Chat, pictures_of, shown, turn
from regnb.models.connection import GO_ON, Budget, Connection, refusal, tokens
from regnb.models.replies import Miss, Reply, Unanswered, miss_of, reply_of
from regnb.progress import progress
from regnb.records.cache import Cache, digest
from regnb.records.secrets import public_options, secrets_in
from regnb.settings import Settings

BUDGET = Settings.service_budget
CONCURRENCY = 4
# An answer is a few words. A model that is cut short there gets room to think.
SHORT, ROOMY = 32, 4096
SMALL_CONTEXT = 2048  # the least that Ollama has had by default
FILLER = "Here is a task for you. " * 8
# Raise this when a change to the code alters what is kept of a reply.
GENERATION = 3
LIMITS = ("max_tokens", "max_completion_tokens")
CLIENT_OPTIONS = ("extra_headers", "extra_query", "timeout")

logger = logging.getLogger("regnb")


class Request(NamedTuple):
    chat: Chat
    draw: int = 0
    """0 asks for the likeliest answer, and each other number for a sample of its own."""
    mention: str = ""
    """The id of the mention that it is for, if any. It is neither sent nor part of the cache's key."""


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
        self._connection, self._cache = Connection(base_url, secrets_in(self._options)), Cache(cache)
        self._identity = self._connection.address, model, public_options(self._options)
        self._concurrency, self._budget = concurrency, Budget(budget)
        self._naming = threading.Lock()
        # What this model has turned out to need. It is in no cache key, so that a later run finds the same answers.
        self._refused: set[str] = set()
        self._limit = SHORT
        self._uncounted = 0
        """How far the service's count is known to fall below our estimate, with nothing dropped."""

    def __str__(self) -> str:
        """Differs with the address and the options, and shows neither."""
        return f"openai:{self.model}@{digest(self._identity)[:7]}"

    @property
    def answered_as(self) -> str:
        """With the model that the replies name, if that is not the name that was asked for."""
        named = self._named()
        return str(self) if named in ("", self.model) else f"{self},model={named}"

    def estimate(self, requests: Sequence[Request]) -> int:
        """Roughly how many tokens `ask` would send. What is in the cache costs nothing."""
        return tokens([request.chat for request in self._missing(requests).values()])

    def ask(self, label: str, requests: Sequence[Request]) -> list[str]:
        """An answer to each request. If some get none, the others are kept and `Unanswered` is raised."""
        answers = self.answers(label, requests)
        pairs = zip(requests, answers, strict=True)
        if lost := [(request.mention, answer) for request, answer in pairs if isinstance(answer, Miss)]:
            message = f"{self.model} left {len(lost)} requests unanswered. The first, as {lost[0][1].value}."
            raise Unanswered(message, {mention for mention, _ in lost})
        return list(map(str, answers))

    def answers(self, label: str, requests: Sequence[Request]) -> list[str | Miss]:
        """For each request, its answer or why it has none."""
        misses: dict[str, Miss] = {}
        if missing := self._missing(requests):
            self._budget.check(estimate := tokens([request.chat for request in missing.values()]))
            if len(requests) > 1 or not self._budget.spent:  # a game asks one at a time, and would fill the screen
                logger.info("Sending about %s tokens to the service.", f"{estimate:,}")
            misses = self._store_all(label, list(missing.items()))
        return [misses.get(key) or (self._cache.read(key) or b"").decode() for key in map(self._key, requests)]

    def _key(self, request: Request) -> str:
        return digest("Service: answer", GENERATION, self._identity, request.chat, request.draw)

    def _missing(self, requests: Sequence[Request]) -> dict[str, Request]:
        """An empty answer is asked for again."""
        return {key: request for request in requests if not self._cache.read(key := self._key(request))}

    def _store_all(self, label: str, items: list[tuple[str, Request]]) -> dict[str, Miss]:
        """After an error, only the requests under way go on. An interrupt does not wait even for those."""
        errors: list[Exception] = []
        misses: dict[str, Miss] = {}

        def store(item: tuple[str, Request]) -> None:
            try:
                if not errors and (miss := self._store(*item)):
                    misses[item[0]] = miss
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
        return misses

    def _store(self, key: str, request: Request) -> Miss | None:
        limit, limit_is_ours = self._limit, not self._options.keys() & LIMITS
        reply = self._paid_reply(request, limit)
        if reply.answer is Miss.CUT and limit_is_ours and limit < ROOMY:
            self._limit = ROOMY
            reply = self._paid_reply(request, ROOMY)
        if reply.answer is Miss.TOO_LONG and limit_is_ours:  # vLLM wants room for the whole limit
            reply = self._paid_reply(request, None)
        if isinstance(reply.answer, Miss):
            return reply.answer
        self._refuse_a_cut_prompt(request.chat, reply.read)
        self._refuse_another_model(reply.model)
        self._cache.write({key: reply.answer.encode()})
        return None

    def _refuse_a_cut_prompt(self, chat: Chat, read: int) -> None:
        """Ollama drops the start of a long prompt, and answers all the same.

        A low count may also be a model's cheap pictures. Only if the start is lost does a longer one count no more.
        """
        estimate = tokens([chat])
        doubtful = read < 0.95 * estimate - self._uncounted or read % SMALL_CONTEXT == 0
        if not (read and doubtful and estimate > SMALL_CONTEXT):
            return
        start = next(place for place, said in enumerate(chat) if said.role == "user")
        longer = (*chat[:start], turn("user", FILLER, *pictures_of(chat)[:1], *chat[start].parts), *chat[start + 1 :])
        # Some services give one count for every prompt, which says nothing.
        if 0 < self._count(longer) <= read and self._count((turn("user", FILLER),)) < read:
            raise self._connection.failure(
                f"it read {read:,} tokens of a prompt of about {estimate:,}, and dropped the start.",
                "Raise its context's size (for Ollama, OLLAMA_CONTEXT_LENGTH), and run again.",
            )
        self._uncounted = max(self._uncounted, estimate - read)

    def _count(self, chat: Chat) -> int:
        return self._paid_reply(Request(chat), SHORT).read

    def _refuse_another_model(self, model: str) -> None:
        """The cache remembers the first, so all the answers under one name are one model's."""
        with self._naming:
            if model and not self._named():
                self._cache.write({digest("Service: model", self._identity): model.encode(errors="replace")})
            elif model and model != self._named():
                raise ServiceError(
                    f"{self.model} was {self._named()[:100]} in earlier replies, and is now {model[:100]}. "
                    "Ask for one of them by its own name, or start afresh with another REGNB_CACHE."
                )

    def _named(self) -> str:
        return (self._cache.read(digest("Service: model", self._identity)) or b"").decode()

    def _paid_reply(self, request: Request, limit: int | None) -> Reply:
        estimate, billed = tokens([request.chat]), 0
        self._budget.reserve(estimate)
        try:
            reply = self._reply(request, limit)
            if isinstance(reply, Miss):
                return Reply(reply)
            billed = reply.billed or estimate
            return reply
        finally:
            self._budget.settle(estimate, billed)

    def _reply(self, request: Request, limit: int | None) -> Reply | Miss:
        create, messages = self._connection.client.chat.completions.with_raw_response.create, messages_of(request.chat)
        with self._connection.calling():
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
            advice = GO_ON if isinstance(error, ServiceError) else "Check the address."
            raise self._connection.failure(str(error), advice) from None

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
