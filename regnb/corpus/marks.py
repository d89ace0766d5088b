"""Mentions marked in a message: `[the husky](dog3)`, `[both](dog3|dog4)`, `[it](dog3 "the husky")`."""

import re
from bisect import bisect
from collections.abc import Container
from typing import NamedTuple

from regnb.errors import RegnbError

# Spreadsheets curl quotation marks as people type.
DESCRIPTION = re.compile(r'\s+["“](.*?)["”]\s*\)', re.DOTALL)
# What is left of a mark that lacks a bracket, or has the wrong kind. Chat has stray brackets too, so an id must follow.
_ID = r"\s*([^][(){}|\"“]{1,100}?)(?:\s*[])}|）]|\s[\"“]|$)"
BROKEN = [re.compile(before + _ID) for before in (r"\[[^][]{0,200}\(", r"\][(\[{（]?", r"[)}][(\[]")]
UNOPENED = re.compile(r"\w\]\([^()]+\)")


class Mark(NamedTuple):
    start: int
    end: int
    ids: tuple[str, ...]
    description: str | None


def read_marks(marked: str, known: Container[str] = ()) -> tuple[str, list[Mark]]:
    """The message without its marks, and where each mention lies in it. Marks may nest.

    The `known` picture ids tell a broken mark from text.
    """
    kept: list[tuple[int, str]] = []  # the characters that may be text, with their places in `marked`
    opened: list[int] = []
    links = []
    place = 0
    while place < len(marked):
        if opened and marked.startswith("](", place):
            ids, description, after = _read_link(marked, place + 2)
            links.append((opened.pop(), place, ids, description))
            place = after
            continue
        if marked[place] == "[":
            opened.append(place)
        elif marked[place] == "]" and opened:
            opened.pop()
        kept.append((place, marked[place]))
        place += 1

    brackets = {link[0] for link in links}
    kept = [(place, character) for place, character in kept if place not in brackets]
    places = [place for place, _ in kept]
    marks = [Mark(bisect(places, start), bisect(places, end), ids, text) for start, end, ids, text in sorted(links)]
    text = "".join(character for _, character in kept)
    if broken := UNOPENED.search(text) or _broken(text, known):
        shown = text[max(0, broken.end() - 40) : broken.end()]
        raise RegnbError(f"the mark ending {shown!r} lacks a bracket; write it as [words](id)")
    return text, marks


def _broken(text: str, known: Container[str]) -> re.Match[str] | None:
    found = (match for pattern in BROKEN for match in pattern.finditer(text))
    # "[sic] 3" and ":] 3" are chat: without an opening bracket, only a closing one makes the id part of a mark.
    return next((m for m in found if m[1] in known and (m[0][-1] == ")" or set(m[0]) & set("([{（"))), None)


def _read_link(marked: str, start: int) -> tuple[tuple[str, ...], str | None, int]:
    """Read from just inside a mark's `(` to the `)` that closes it, and say where the text goes on."""
    depth = 0
    for place in range(start, len(marked)):
        described = DESCRIPTION.match(marked, place) if depth == 0 else None
        if described or (depth == 0 and marked[place] == ")"):
            ids = tuple(dict.fromkeys(name.strip() for name in marked[start:place].split("|")))
            if described and "](" in described[1]:
                raise RegnbError(f"the mark at {marked[max(0, start - 20) : start + 20]!r} leaves its description open")
            if not all(ids):
                raise RegnbError(f"the mark ending {marked[max(0, start - 20) : place + 1]!r} lacks a picture id")
            return (ids, described[1].strip() or None, described.end()) if described else (ids, None, place + 1)
        depth += {"(": 1, ")": -1}.get(marked[place], 0)
    raise RegnbError(f"the mark at {marked[max(0, start - 20) : start + 20]!r} has no closing parenthesis")
