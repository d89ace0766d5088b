"""Reading the reply of a chat service."""

import json
import re
from enum import Enum
from typing import Any, NamedTuple

from regnb.errors import RegnbError

# Some templates open the block in the prompt, so that the reply holds only its end.
THOUGHT = re.compile(r"\A.*</(think|thinking|thought)>|<(think|thinking|thought)>.*\Z", re.DOTALL)
ASKED_FOR = r"(expression|description|phrase|continuation|answer|reply|response)"
PREAMBLE = re.compile(
    rf"""\A
    ((sure(\ thing)?|certainly|of\ course|absolutely|okay)(!\s*|[.,]\s+)(.*\n\s*(?=.*:\**\s*\n))?)?
    ( .*:\**[ \r]*(\n|\Z)  # a line that leads up to the next
    | \**(here(\ is|['’]s)\ [^:\n]*{ASKED_FOR}[^:\n]*|(the\ )?(referring\ |noun\ )?{ASKED_FOR}(\ is)?)\**:(\*+\s)?
    )?
    \s*(```\w*\n)?""",
    re.IGNORECASE | re.VERBOSE,
)


class Miss(Enum):
    """Why a request has no answer, as the warning that counts such requests."""

    EMPTY = "%d replies were empty. They score as misses, and the next run asks again."
    FAILED = "%d replies ended in an error at the service. They score as misses, and the next run asks again."
    FILTERED = "%d requests were stopped by the service's content filter, and score as misses."
    CUT = "%d replies were cut short, and score as misses. Raise max_tokens in the options."
    TOO_LONG = (
        "%d requests do not fit the model's context, and score as misses. Raise the context's size at the service, "
        "or lower window, shots or max_tokens."
    )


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


def reply_of(body: str) -> Reply:
    try:
        completion = json.loads(body)
        usage = completion.get("usage") or {}
        read, written, total = (int(usage.get(f"{kind}_tokens") or 0) for kind in ("prompt", "completion", "total"))
        choices = completion["choices"]
        return Reply(_answer(choices[0]) if choices else Miss.EMPTY, read, max(total, read + written))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise RegnbError(f"its reply is not a chat completion: {' '.join(body.split())}") from None


def miss_of(refusal: str) -> Miss | None:
    """For a refusal that concerns one request, and leaves hope for the others."""
    return next((miss for miss, words in REFUSALS.items() if re.search(words, refusal, re.IGNORECASE)), None)


def first_line(answer: str) -> str:
    """After any preamble, such as "Sure! Here is the expression:"."""
    return PREAMBLE.sub("", answer).partition("\n")[0].strip()


def _answer(choice: dict[str, Any]) -> str | Miss:
    """What the model wrote after any thinking."""
    finish = (choice.get("finish_reason") or "").partition(":")[0]  # Gemini adds a cause
    if miss := {"content_filter": Miss.FILTERED, "length": Miss.CUT, "error": Miss.FAILED}.get(finish):
        return miss
    content = choice["message"].get("content") or ""
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part.get("type", "text") in ("text", "output_text"))
    answer = THOUGHT.sub("", content).strip()
    return answer if first_line(answer) else Miss.EMPTY
