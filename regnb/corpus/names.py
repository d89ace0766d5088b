"""Names of columns, dialogues and pictures, as people and their programs spell them."""

import logging
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches

from regnb.corpus.files import tidy
from regnb.corpus.marks import unescaped
from regnb.errors import RegnbError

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


# Ordinary names of other columns, which happen to be a letter away from one of ours.
UNRELATED = {"content", "contact", "contest", "sent", "seat", "sound", "found", "round", "ground", "world", "ask"}

logger = logging.getLogger("regnb")


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", tidy(cell).lower())


def read_header(cells: Sequence[str], required: Sequence[str], optional: Sequence[str], where: str) -> list[str]:
    names = list(map(column_name, cells))
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise RegnbError(f"{where}: two columns are called {twice[0]!r}.")
    absent = [name for name in optional if name not in names]
    for name, typed in zip(names, cells, strict=True):
        for meant in absent if name not in (*required, *optional, *UNRELATED) else ():
            if sorted(name) == sorted(meant) or SequenceMatcher(None, name, meant).ratio() > 0.83:
                raise RegnbError(
                    f"{where}: is the column {typed!r} meant to be {meant!r}? Call it that, or something less like it."
                )
            if len(meant) > 1 and meant in name.split("_"):
                logger.warning("%s: the column %r is passed over. To have it read, call it %r.", where, typed, meant)
    return names
