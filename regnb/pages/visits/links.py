"""The links that bring people to a study, and who they say that someone is."""

import hmac
import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlencode

from regnb.corpus.files import tidy
from regnb.errors import RegnbError
from regnb.pages.visits.store import Visitor, alias

ID = re.compile(r"[\w.@+-]{0,100}")
ASK = "Please tell the person who sent it to you."


def checked_address(address: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#][^\s?#]*", address):
        raise RegnbError(f"{address!r} is not the study's address, which is like https://example.org/study/.")
    return address


def personal_links(secret: str, address: str, names: Sequence[str]) -> dict[str, str]:
    """A link for each name that opens that person's sitting in any browser. Nothing is stored."""
    start = f"{checked_address(address).rstrip('/')}/?"
    people = {name: tidy(name).lower() for name in names}
    if faulty := [name for name, person in people.items() if not (person and ID.fullmatch(person))]:
        raise RegnbError(f"{faulty[0]!r} cannot be a name, which has up to 100 letters, digits and _.@+-.")
    return {
        tidy(name): start + urlencode({"participant": person, "personal": _key(secret, person)})
        for name, person in people.items()
    }


def read_link(secret: str, query: str, browser: str) -> Visitor:
    """Whoever opens the link with this query. An error's message is for them."""
    # Only forms write a space as +. In a typed link, it is part of an address or a telephone number.
    given = {name.lower(): tidy(value).lower() for name, value in parse_qsl(query.replace("+", "%2B"))}
    ids = {name: given.get(name, "") for name in ("prolific_pid", "participant", "study_id", "session_id")}
    if faulty := [name for name, value in ids.items() if not ID.fullmatch(value)]:
        raise RegnbError(f"The {faulty[0].upper()} in this link is not an id. {ASK}")
    platform = "prolific" if ids["prolific_pid"] else "web"
    person = ids["prolific_pid"] or ids["participant"]
    if (key := given.get("personal", "")) and not hmac.compare_digest(key.encode(), _key(secret, person).encode()):
        raise RegnbError(f"This personal link was cut short or changed. {ASK}")
    return Visitor(browser, person, platform, ids["study_id"], ids["session_id"], proven=bool(key))


def read_reference(typed: str) -> str:
    """A pseudonym, as it comes when copied from the end of a sentence."""
    return tidy(typed).lower().rstrip(".")


def _key(secret: str, person: str) -> str:
    return alias(secret, "link", person)
