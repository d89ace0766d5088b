"""The describer as a chat model behind OpenAI's interface, at OpenAI or at any compatible service."""

import json
import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from regnb.corpus import WINDOW, Corpus, Mention
from regnb.errors import RegnbError
from regnb.method.describer import marked_prompt
from regnb.models.answers import first_line
from regnb.models.chat import Chat, prompting_name, refuse_scored, turn
from regnb.models.connection import GO_ON, Budget, Connection, tokens
from regnb.models.service import BUDGET, CONCURRENCY, ChatService, Request, messages_of
from regnb.records.atomic import write_files
from regnb.records.cache import Cache, digest

INSTRUCTION = (
    "You get a dialogue about pictures, which breaks off after a referring expression marked with >>. Reply with "
    "only a short noun phrase that describes its referent to someone who has not read the dialogue."
)
SYSTEM = turn("system", INSTRUCTION)

logger = logging.getLogger("regnb")


class OpenAIDescriber:
    """The address is `base_url` or `OPENAI_BASE_URL`, and may end in `#VARIABLE` to name its key.

    `support` mentions, with their reference descriptions, are shown as solved examples. `options` go into every
    request, in place of our own temperature and token limit. All calls together may use `budget` tokens.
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
        cache: str | Path | None = None,
    ) -> None:
        if not all(example.description for example in support):
            raise RegnbError("Every support example of a describer needs a reference description.")
        options = None if options is None else {"temperature": None, "max_tokens": None, **options}
        self._service = ChatService(model, base_url, options, concurrency, budget, cache)
        self._support, self._window = support, window

    def __str__(self) -> str:
        return f"{self._service.answered_as},{prompting_name(self._window, self._support)}"

    def estimate(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> int:
        """Roughly how many tokens `describe` would send. What is in the cache costs nothing."""
        return self._service.estimate(self._requests(mentions, expressions))

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        refuse_scored(self._support, mentions)
        return list(map(first_line, self._service.ask("Describer", self._requests(mentions, expressions))))

    def _requests(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[Request]:
        start = [SYSTEM, *(said for example in self._support for said in _solved(example, self._window))]
        return [
            Request((*start, turn("user", marked_prompt(mention, expression, self._window))), mention=mention.id)
            for mention, expression in zip(mentions, expressions, strict=True)
        ]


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
    connection, store = Connection(base_url), Cache(cache)
    client = connection.client
    mentions = [mention for mention in corpus.mentions if mention.expression and mention.description]
    if not mentions:
        raise RegnbError("No mention is left to train the describer on.")
    solved = [(SYSTEM, *_solved(mention, window)) for mention in mentions]
    chats = list(map(messages_of, solved))
    settings = {"n_epochs": epochs, "batch_size": batch_size, "learning_rate_multiplier": rate_multiplier}
    method = {"type": "supervised", "supervised": {"hyperparameters": settings}}
    key = digest("Describer: job", str(client.base_url), model, method, chats)
    with connection.calling():
        if not (job_id := (store.read(key) or b"").decode()):
            path = store.folder / "training-files" / f"describer-{key[:16]}.jsonl"
            write_files({path: "".join(f"{json.dumps({'messages': chat})}\n" for chat in chats).encode()})
            logger.info("The describer trains on %d mentions, from %s.", len(chats), path)
            Budget(budget).check(estimate := epochs * tokens(solved))
            logger.info("Sending about %s tokens to the service.", f"{estimate:,}")
            upload = client.files.create(file=path, purpose="fine-tune")
            job_id = client.fine_tuning.jobs.create(model=model, training_file=upload.id, method=method).id
            store.write({key: job_id.encode()})
    with connection.calling(GO_ON):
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
    return turn("user", prompt), turn("assistant", mention.description or "")
