"""What must not be stored or shown of a service's address and options."""

import json
import re
from collections.abc import Mapping
from typing import Any

ADDRESS = re.compile(r"(https?://)(?:\S*@)?([^\s?#]*)\S*")
SECRET = re.compile(r"header|query|auth|secret|passw|credential|cookie|(key|token)$", re.IGNORECASE)


def without_secrets(value: Any) -> Any:
    """A name, an address or settings. Addresses lose their password and query, and options their headers and keys."""
    if isinstance(value, Mapping):
        return {
            name: (_options if name == "service_options" else without_secrets)(each) for name, each in value.items()
        }
    if isinstance(value, list | tuple):
        return list(map(without_secrets, value))
    return ADDRESS.sub(r"\1\2", value) if isinstance(value, str) else value


def public_options(options: Any) -> Any:
    """Without the headers and keys, at any depth."""
    if not isinstance(options, Mapping):
        return without_secrets(options)
    return {name: public_options(value) for name, value in options.items() if not SECRET.search(str(name))}


def secrets_in(options: Mapping[str, Any], hidden: bool = False) -> list[str]:
    """The texts that `public_options` leaves out, since a service may quote them."""
    found = []
    for name, value in options.items():
        secret = hidden or bool(SECRET.search(str(name)))
        if isinstance(value, Mapping):
            found += secrets_in(value, secret)
        elif secret:
            found.append(str(value).removeprefix("Bearer "))
    return found


def _options(typed: Any) -> Any:
    """A mapping, or its JSON."""
    try:
        return json.dumps(public_options(json.loads(typed))) if isinstance(typed, str) else public_options(typed)
    except (ValueError, RecursionError):
        return ""
