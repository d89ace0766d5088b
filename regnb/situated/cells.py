"""The cells of a log's tables, as numbers, times and choices."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from regnb.corpus.names import whole
from regnb.corpus.sheets import read_sheet
from regnb.corpus.table import MAX_PROBLEMS
from regnb.errors import RegnbError

NUMERIC = ("time", "found", "word", "x", "y", "z", "heading", "pitch")
CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+")
THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


class Sheet:
    def __init__(
        self, path: Path, required: Sequence[str], optional: Sequence[str], beside: Iterable[Sequence[str]]
    ) -> None:
        self.path, self.rows = path, list(read_sheet(path, required, optional=optional, beside=beside))
        if not self.rows:
            raise RegnbError(f"{path}: there are no rows under the header {', '.join(required)}.")
        self.filled = {name for _, cells in self.rows for name, cell in cells.items() if cell}
        numbers = (cells.get(name, "") for _, cells in self.rows for name in NUMERIC)
        self.decimal_comma = any(DECIMAL_COMMA.fullmatch(cell) and not THOUSANDS.fullmatch(cell) for cell in numbers)

    def each(self, read: Callable[["Row"], None]) -> None:
        """Read every row, and then report all their problems at once."""
        problems = []
        for number, cells in self.rows:
            try:
                read(Row(self, cells))
            except RegnbError as error:
                problems.append(f"{self.path}, row {number}: {error}.")
            if len(problems) == MAX_PROBLEMS:
                problems.append(f"Stopped after {MAX_PROBLEMS} problems.")
                break
        if problems:
            raise RegnbError("\n".join(problems))


class Row:
    def __init__(self, sheet: Sheet, cells: dict[str, str]) -> None:
        self._sheet, self._cells = sheet, cells

    def __getitem__(self, name: str) -> str:
        return self._cells.get(name, "")

    def text(self, name: str) -> str:
        if not self[name]:
            raise RegnbError(f"the {name} cell is empty")
        return self[name]

    def choice(self, name: str, meanings: Mapping[str, str]) -> str:
        if (cell := whole(self[name].lower())) not in meanings:
            raise RegnbError(f"{name} is {self[name]!r}; write one of {', '.join(filter(None, meanings))}")
        return meanings[cell]

    def number(self, name: str, expected: str = "a number") -> float:
        cell = self.text(name)
        if self._sheet.decimal_comma and "." in cell:
            raise RegnbError(f"{name} is {cell!r}, but other numbers have a decimal comma; use one decimal mark")
        if not self._sheet.decimal_comma and THOUSANDS.fullmatch(cell):
            raise RegnbError(f"{name} is {cell!r}, whose comma may mark decimals or thousands; use a point or no mark")
        try:
            value = float(cell.replace(",", ".").replace("−", "-").removesuffix("°"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise RegnbError(f"{name} is {cell!r}, which is not {expected}")
        return value

    def number_or_zero(self, name: str) -> float:
        """For a column that a table may do without. A gap in one that it has is a mistake."""
        return self.number(name) if name in self._sheet.filled else 0.0

    def name_or_blank(self, name: str) -> str:
        """Likewise, for a name in which case does not matter."""
        return whole(self.text(name).lower()) if name in self._sheet.filled else ""

    def time(self, name: str) -> float:
        if clock := CLOCK.fullmatch(self[name]):
            return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
        return self.number(name, "a number of seconds or hours:minutes:seconds")
