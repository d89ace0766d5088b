"""Names as people and their programs spell them."""

import re
from collections.abc import Container, Iterable
from difflib import get_close_matches

from regnb.corpus.marks import unescaped

FLOATED = re.compile(r"(0|-?[1-9][0-9]*)\.0")
MAX_HINTS = 50


def whole(name: str) -> str:
    """pandas writes 1 as 1.0 in a column that has a gap. Every other name stays as typed."""
    return name[:-2] if FLOATED.fullmatch(name) else name


def among(name: str, known: Container[str]) -> str:
    """The name as `known` spells it, where the two differ only by that .0."""
    spellings = [plain := whole(name), *([f"{plain}.0"] if FLOATED.fullmatch(f"{plain}.0") else [])]
    return name if name in known else next((spelling for spelling in spellings if spelling in known), name)


def split_ids(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, map(unescaped, cell.split("|")))))


class Hints:
    """Suggests an id for an unknown one. Looking for the nearest is slow, so only the first few get that."""

    def __init__(self) -> None:
        self._given: dict[object, str | None] = {}

    def nearest(self, name: str, known: Iterable[str], scope: str = "") -> str | None:
        if (scope, name) not in self._given and len(self._given) < MAX_HINTS:
            lowered = {each.lower(): each for each in sorted(known)}
            self._given[scope, name] = next(map(lowered.get, get_close_matches(name.lower(), lowered, n=1)), None)
        return self._given.get((scope, name))
