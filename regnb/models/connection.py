"""A client for OpenAI's interface: its failures as messages, and its tokens held to a budget."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from regnb.errors import OverBudget, RegnbError, needs_extra
from regnb.models.chat import Chat

RETRIES = 6
GO_ON = "Run again to go on."
# The client retries every other status, so these will be the same next time.
REFUSED = set(range(400, 500)) - {408, 409, 429}
DELAY = re.compile(r"(?:retryDelay\W+|(?:retry|try again) (?:in|after) )([0-9]{1,9})(?:\.[0-9]+)? ?s", re.IGNORECASE)


def connect(base_url: str | None) -> Any:
    base_url, key = base_url or os.environ.get("OPENAI_BASE_URL") or None, os.environ.get("OPENAI_API_KEY")
    if not (base_url or key):
        raise RegnbError("Set OPENAI_API_KEY, or OPENAI_BASE_URL for a service that needs no key.")
    if base_url and not _is_address(base_url):
        raise RegnbError("The service's address must be of the form http://HOST:PORT/v1 or https://HOST/v1.")
    with needs_extra("openai"):
        import openai

    http = openai.DefaultHttpxClient(event_hooks={"response": [_lift_delay]})
    return openai.OpenAI(base_url=base_url, api_key=key or "no-key-needed", max_retries=RETRIES, http_client=http)


def refusal(error: Exception) -> str:
    """What the service found wrong with the request itself, if that is why it failed."""
    return f"{error} {getattr(error, 'code', '')}" if getattr(error, "status_code", None) in (400, 422) else ""


@contextmanager
def calling(client: Any, advice: str = "") -> Iterator[None]:
    import openai  # which `connect` has found

    try:
        yield
    except openai.OpenAIError as error:
        refused = getattr(error, "status_code", None) in REFUSED
        advice = advice or ("Check the model's name, the address, the key and the options." if refused else GO_ON)
        raise failure(client, str(error), advice) from None


def failure(client: Any, cause: str, advice: str) -> RegnbError:
    # A service may quote the key in its refusal, and a notebook keeps its tracebacks.
    cause = cause.replace(client.api_key, "[key]")[:500]
    return RegnbError(f"The service at {client.base_url.host} failed: {cause} {advice}")


def _lift_delay(response: Any) -> None:
    """Gemini names a rate limit's delay only in the body, and the client looks for it only in the headers."""
    if response.status_code == 429 and (delay := DELAY.search(response.read().decode(errors="replace"))):
        response.headers.setdefault("retry-after", str(int(delay[1]) + 1))


def _is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


PICTURE_TOKENS = 800


def tokens(chats: Sequence[Chat]) -> int:
    """English runs to about four characters a token, and each part adds a few."""
    parts = (part for chat in chats for said in chat for part in said.parts)
    return sum(len(part) // 4 + 4 if isinstance(part, str) else PICTURE_TOKENS for part in parts)


class Budget:
    """Some models bill ten times our estimate for a picture, so what replies report corrects later estimates."""

    def __init__(self, limit: int) -> None:
        self.limit, self.spent = limit, 0
        self._estimated = self._under_way = 0
        self._lock = threading.Lock()

    def check(self, estimate: int, advice: str = "Nothing was sent.") -> None:
        expected = round((self._under_way + estimate) * (self.spent / self._estimated if self._estimated else 1))
        if self.spent + expected > self.limit:
            used = f" on top of {self.spent:,} that are used" if self.spent else ""
            raise OverBudget(
                f"This would send about {expected:,} tokens{used}, and the budget is {self.limit:,}. {advice}"
            )

    def reserve(self, estimate: int) -> None:
        with self._lock:
            self.check(estimate, "The answers so far are kept. Raise service_budget, and run again to go on.")
            self._under_way += estimate

    def settle(self, estimate: int, billed: int) -> None:
        """A request that the service refused is billed 0."""
        with self._lock:
            self._under_way -= estimate
            self._estimated += estimate if billed else 0
            self.spent += billed
