"""A client for OpenAI's interface: its failures as messages, and its tokens held to a budget."""

import os
import re
import threading
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from regnb.errors import OverBudget, RegnbError, ServiceError, needs_extra
from regnb.models.chat import Chat
from regnb.records.secrets import without_secrets

OPENAI = "https://api.openai.com/v1"
RETRIES = 6
GO_ON = "Run again to go on."
KEYS = "OPENAI_API_KEY goes only to OpenAI and to OPENAI_BASE_URL. Give another address its key as ADDRESS#VARIABLE."
# The client retries every other status, so these will be the same next time.
REFUSED = set(range(400, 500)) - {408, 409, 429}
DELAY = re.compile(r"(?:retryDelay\W+|(?:retry|try again) (?:in|after) )([0-9]{1,9})(?:\.[0-9]+)? ?s", re.IGNORECASE)


class Connection:
    """`address` is fit to be shown and stored. Messages hide the key, a password and any other `secrets`."""

    def __init__(self, base_url: str | None, secrets: Sequence[str] = ()) -> None:
        usual = os.environ.get("OPENAI_BASE_URL") or OPENAI
        if not _is_address(given := base_url or usual):
            raise RegnbError("The service's address must be of the form http://HOST:PORT/v1 or https://HOST/v1.")
        self.address, parts = without_secrets(given).rstrip("/"), urlsplit(given)
        trusted = self.address in (OPENAI, without_secrets(usual).rstrip("/"))
        key = _key(parts.fragment, trusted)
        if self.address == OPENAI and not key:
            raise RegnbError("Set OPENAI_API_KEY, or OPENAI_BASE_URL for a service that needs no key.")
        login, query = (unquote(parts.username or ""), unquote(parts.password or "")), dict(parse_qsl(parts.query))
        self._secrets = [key, login[1], b64encode(":".join(login).encode()).decode(), *query.values(), *secrets]
        with needs_extra("openai"):
            import openai

        http = openai.DefaultHttpxClient(auth=login if any(login) else None, event_hooks={"response": [_lift_delay]})
        self.client: Any = openai.OpenAI(
            base_url=self.address,
            api_key=key or "no-key-needed",
            default_headers={} if trusted else dict.fromkeys(["OpenAI-Organization", "OpenAI-Project"], ""),
            default_query=query,
            max_retries=RETRIES,
            http_client=http,
        )

    @contextmanager
    def calling(self, advice: str = "") -> Iterator[None]:
        import openai

        try:
            yield
        except openai.OpenAIError as error:
            raise self.failure(str(error), advice or _advice(getattr(error, "status_code", None))) from None

    def failure(self, cause: str, advice: str) -> ServiceError:
        # A service may quote a key in its refusal, and a notebook keeps its tracebacks.
        for secret in sorted(filter(None, self._secrets), key=len, reverse=True):
            cause = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", cause)
        return ServiceError(f"The service at {self.address} failed: {cause[:500]} {advice}")


def refusal(error: Exception) -> str:
    """What the service found wrong with the request itself, if that is why it failed."""
    return f"{error} {getattr(error, 'code', '')}" if getattr(error, "status_code", None) in (400, 422) else ""


def _key(variable: str, trusted: bool) -> str:
    if variable and not os.environ.get(variable):  # it goes unnamed, as it may be the key itself
        raise RegnbError("What follows the # in a service's address must name a variable that is set to its key.")
    return os.environ.get(variable or "OPENAI_API_KEY", "") if variable or trusted else ""


def _advice(status: int | None) -> str:
    if status in (401, 403):
        return f"Check the key. {KEYS}"
    return "Check the model's name, the address, the key and the options." if status in REFUSED else GO_ON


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
