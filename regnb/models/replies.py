"""The body of a chat service's reply: its answer, or why it has none."""

import json
import re
from collections.abc import Collection
from enum import Enum
from typing import Any, NamedTuple

from regnb.corpus.files import mended
from regnb.errors import RegnbError, ServiceError

# Some templates open the block in the prompt, so that the reply holds only its end.
THOUGHT = re.compile(r"\A.*</(think|thinking|thought)>|<(think|thinking|thought)>.*\Z", re.DOTALL)


class Miss(Enum):
    """Why a request has no answer. None of these is the model's reply, so none is ever scored."""

    FILTERED = "the service's content filter stopped it"
    CUT = "the reply was cut short. Raise max_tokens in the options"
    TOO_LONG = "it does not fit the model's context. Raise that at the service, or lower window, shots or max_tokens"


class Unanswered(RegnbError):
    """Some requests got no answer, while the others did. Whoever can leave their mentions out may go on."""

    def __init__(self, message: str, mentions: Collection[str] = ()) -> None:
        super().__init__(message)
        self.mentions = mentions


# Services word these in their own ways, and few give them a code.
REFUSALS = {
    Miss.FILTERED: r"content_filter|content_policy",
    Miss.CUT: r"output limit was reached",
    Miss.TOO_LONG: r"context[ _](length|size|window)|max(imum)?[ _]model[ _]len|prompt is too long|input token count",
}


class Reply(NamedTuple):
    answer: str | Miss
    read: int = 0
    """The prompt's tokens by the service's count, or 0 if it gives none."""
    billed: int = 0
    """Likewise, with the reply's tokens and any thinking."""
    model: str = ""
    """The model that answered, if the reply names it."""


def reply_of(body: str) -> Reply:
    """A reply that says that the service failed is refused, like one that is no chat completion."""
    try:
        completion = json.loads(body)
        usage = completion.get("usage") or {}
        read, written, total = (int(usage.get(f"{kind}_tokens") or 0) for kind in ("prompt", "completion", "total"))
        answer = _answer(completion["choices"][0])
        return Reply(answer, read, max(total, read + written), str(completion.get("model") or ""))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise RegnbError(f"its reply is not a chat completion: {' '.join(body.split())}") from None


def miss_of(refusal: str) -> Miss | None:
    """For a refusal that concerns one request, and leaves hope for the others."""
    return next((miss for miss, words in REFUSALS.items() if re.search(words, refusal, re.IGNORECASE)), None)


def _answer(choice: dict[str, Any]) -> str | Miss:
    """What the model wrote after any thinking."""
    finish = (choice.get("finish_reason") or "").partition(":")[0]  # Gemini adds a cause
    if finish == "error":
        raise ServiceError("its reply ended in an error.")
    if miss := {"content_filter": Miss.FILTERED, "length": Miss.CUT}.get(finish):
        return miss
    content = choice["message"].get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part.get("type", "text") in ("text", "output_text"))
    return mended(THOUGHT.sub("", content).strip())
