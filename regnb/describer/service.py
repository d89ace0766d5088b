"""The describer as a chat model behind OpenAI's interface, at OpenAI or at any compatible service."""

import json
import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from regnb.corpus import WINDOW, Corpus, Mention
from regnb.describer.samples import marked_prompt
from regnb.errors import RegnbError, needs_extra
from regnb.progress import progress
from regnb.records.atomic import write_files
from regnb.records.cache import Cache, digest

with needs_extra("openai"):
    import openai

INSTRUCTION = (
    "You get a dialogue about pictures, which breaks off after a referring expression marked with >>. Reply with "
    "only a short noun phrase that describes its referent to someone who has not read the dialogue."
)
OPTIONS = {"temperature": 0, "max_tokens": 32}
BUDGET = 5_000_000
RETRIES = 6

Chat = list[dict[str, str]]

logger = logging.getLogger("regnb")


class OpenAIDescriber:
    """The key comes from `OPENAI_API_KEY`, and the address from `base_url` or `OPENAI_BASE_URL`.

    `support` mentions, with their reference descriptions, are shown as solved examples. `options` go into every
    request. A call that would spend more than `budget` tokens is refused before it spends any.
    """

    def __init__(
        self,
        model: str,
        *,
        support: Sequence[Mention] = (),
        base_url: str | None = None,
        options: Mapping[str, Any] = OPTIONS,
        concurrency: int = 4,
        budget: int = BUDGET,
        window: int = WINDOW,
        cache: str | Path | None = None,
    ) -> None:
        if not all(example.description for example in support):
            raise RegnbError("Every support example of a describer needs a reference description.")
        self._client, self._cache = _connect(base_url), Cache(cache)
        self._request = {"model": model, **options}
        self._support, self._window, self._concurrency, self._budget = support, window, concurrency, budget

    def estimate(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> int:
        """Roughly how many tokens `describe` would send. What is in the cache costs nothing."""
        return _tokens(list(self._missing(self._chats(mentions, expressions)).values()))

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        if {m.dialogue.fingerprint for m in mentions} & {example.dialogue.fingerprint for example in self._support}:
            raise RegnbError("A support example comes from a dialogue that is being scored. Hold its set out.")
        chats = self._chats(mentions, expressions)
        if missing := self._missing(chats):
            _announce(_tokens(list(missing.values())), self._budget)
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            with progress("Describer", len(missing)) as bar:
                for _ in pool.map(self._ask, missing.values()):
                    bar.update()
        finally:
            pool.shutdown(cancel_futures=True)  # so that an error or an interrupt stops the spending
        descriptions = [(self._cache.read(self._key(chat)) or b"").decode() for chat in chats]
        if empty := descriptions.count(""):
            logger.warning("%d replies were empty. They score as misses, and the next run asks again.", empty)
        return descriptions

    def _chats(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[Chat]:
        start = [{"role": "system", "content": INSTRUCTION}]
        start += [turn for example in self._support for turn in _solved(example, self._window)]
        prompts = [marked_prompt(*pair, self._window) for pair in zip(mentions, expressions, strict=True)]
        return [[*start, {"role": "user", "content": prompt}] for prompt in prompts]

    def _key(self, chat: Chat) -> str:
        return digest("Describer: service", str(self._client.base_url), self._request, chat)

    def _missing(self, chats: list[Chat]) -> dict[str, Chat]:
        return {key: chat for chat in chats if self._cache.read(key := self._key(chat)) is None}

    def _ask(self, chat: Chat) -> None:
        with _calling(self._client):
            reply = self._client.chat.completions.create(messages=chat, **self._request)
        text = (reply.choices[0].message.content or "").strip() if reply.choices else ""
        if text:
            self._cache.write({self._key(chat): text.splitlines()[0].strip().encode()})


def train_openai_describer(
    corpus: Corpus,
    model: str,
    *,
    epochs: int = 3,
    batch_size: int = 2,
    rate_multiplier: float = 2,
    base_url: str | None = None,
    budget: int = BUDGET,
    poll_seconds: float = 30,
    window: int = WINDOW,
    cache: str | Path | None = None,
) -> str:
    """Fine-tune at the service, by default with the paper's Table 7, and return the new model's name.

    The job's id is kept in the cache, so a run that was killed waits for the same job and does not pay twice.
    """
    client, store = _connect(base_url), Cache(cache)
    mentions = [mention for mention in corpus.mentions if mention.expression and mention.description]
    if not mentions:
        raise RegnbError("No mention is left to train the describer on.")
    chats = [[{"role": "system", "content": INSTRUCTION}, *_solved(mention, window)] for mention in mentions]
    settings = {"n_epochs": epochs, "batch_size": batch_size, "learning_rate_multiplier": rate_multiplier}
    method = {"type": "supervised", "supervised": {"hyperparameters": settings}}
    key = digest("Describer: job", str(client.base_url), model, method, chats)
    with _calling(client):
        if not (job_id := (store.read(key) or b"").decode()):
            path = store.folder / "training-files" / f"describer-{key[:16]}.jsonl"
            write_files({path: "".join(f"{json.dumps({'messages': chat})}\n" for chat in chats).encode()})
            logger.info("The describer trains on %d mentions, from %s.", len(chats), path)
            _announce(epochs * _tokens(chats), budget)
            upload = client.files.create(file=path, purpose="fine-tune")
            job_id = client.fine_tuning.jobs.create(model=model, training_file=upload.id, method=method).id
            store.write({key: job_id.encode()})
        logger.info("Waiting for fine-tuning job %s.", job_id)
        while (job := client.fine_tuning.jobs.retrieve(job_id)).status not in ("succeeded", "failed", "cancelled"):
            time.sleep(poll_seconds)
    if not job.fine_tuned_model:
        store.drop(key)
        cause = job.error.message if job.error and job.error.message else "no cause was given"
        raise RegnbError(f"Fine-tuning job {job_id} ended as {job.status}: {cause}")
    return job.fine_tuned_model


def _solved(mention: Mention, window: int) -> Chat:
    prompt = marked_prompt(mention, mention.expression, window)
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": mention.description or ""}]


def _tokens(chats: list[Chat]) -> int:
    """English runs to about four characters a token, and each turn adds a few."""
    return sum(len(turn["content"]) // 4 + 4 for chat in chats for turn in chat)


def _announce(tokens: int, budget: int) -> None:
    if tokens > budget:
        raise RegnbError(f"This would send about {tokens:,} tokens, and the budget is {budget:,}. Nothing was sent.")
    logger.info("Sending about %s tokens to the service.", f"{tokens:,}")


def _connect(base_url: str | None) -> Any:
    base_url, key = base_url or os.environ.get("OPENAI_BASE_URL"), os.environ.get("OPENAI_API_KEY")
    if not (base_url or key):
        raise RegnbError("Set OPENAI_API_KEY, or OPENAI_BASE_URL for a service that needs no key.")
    return openai.OpenAI(base_url=base_url, api_key=key or "no-key-needed", max_retries=RETRIES)


@contextmanager
def _calling(client: Any) -> Iterator[None]:
    try:
        yield
    except openai.OpenAIError as error:
        # A service may quote the key in its refusal, and a notebook keeps its tracebacks.
        cause = str(error).replace(client.api_key, "[key]")
        raise RegnbError(f"The service at {client.base_url.host} failed: {cause} Run again to go on.") from None
