"""A table's column names, and those that were probably meant to be others."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from regnb.corpus.files import tidy
from regnb.errors import RegnbError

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
