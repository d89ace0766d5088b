"""Rows of a table as people save it and paste it together, every cell as text."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

from regnb.corpus.cells import FAULTS, Fault, read_cell, unguarded
from regnb.corpus.files import MAX_BYTES, SURROGATE, read_json_lines, read_text, tidy
from regnb.corpus.marks import ESCAPES
from regnb.corpus.names import column_name, read_header, whole
from regnb.corpus.rows import SEPARATORS, split_rows
from regnb.errors import RegnbError

HEADER_WITHIN = 20
FRAME = Path("DataFrame")
"""What messages call a pandas table."""
WORKBOOKS, OTHER_WORKBOOKS = (".xlsx", ".xlsm"), (".xls", ".xlsb", ".ods", ".numbers")
PROSE = ("dialogue", "speaker", "text", "task", "system", "expression", "description")
"""In other columns, a list is read as ids."""

logger = logging.getLogger("regnb")


@dataclass(frozen=True, slots=True)
class Place:
    """Where a row is. In a message it follows the word "row"."""

    number: int
    """As a spreadsheet shows it."""
    sheet: str = ""
    """Empty unless the workbook has several."""

    def __str__(self) -> str:
        return f"{self.number} of sheet {self.sheet!r}" if self.sheet else str(self.number)


class Line(NamedTuple):
    """A row as it was typed, with the header that it stands under."""

    place: Place
    header: list[str]
    cells: list[str]
    header_place: Place | None = None


class LacksColumns(RegnbError):
    """The table is not of the kind that was asked for."""


class _Nested(str):
    """A list or an object, as JSON."""


Rows = Iterable[tuple[int, list[str]]]


def read_sheet(
    path: Path,
    required: Sequence[str],
    problems: list[str] | None = None,
    *,
    optional: Sequence[str] = (),
    beside: Iterable[Sequence[str]] = (),
) -> Iterator[tuple[Place, dict[str, str]]]:
    """Each row that holds anything, by lower-case column name.

    Given a list of `problems`, a faulty row is noted there and passed over.
    `beside` has the required columns of other tables that a workbook may hold.
    """
    return _named(path, read_lines(path, required, beside), required, optional, problems)


def read_frame(
    frame: Any, required: Sequence[str], problems: list[str] | None, *, optional: Sequence[str]
) -> Iterator[tuple[Place, dict[str, str]]]:
    """Likewise for a pandas table, whose rows count from 0."""
    frame = frame.reset_index() if any(frame.index.names) and not {*frame.index.names} & {*frame} else frame
    header = list(map(str, frame.columns))
    if not _is_header(header, required):
        raise LacksColumns(f"{FRAME} needs the columns {', '.join(required)}, and has {', '.join(header)}.")
    rows = enumerate(frame.astype(object).where(frame.notna(), None).itertuples(index=False))
    lines = (Line(Place(row), header, [*map(unguarded, map(_cell, cells, header))]) for row, cells in rows)
    return _named(FRAME, (line for line in lines if any(map(tidy, line.cells))), required, optional, problems)


def read_lines(path: Path, required: Sequence[str], beside: Iterable[Sequence[str]] = ()) -> Iterator[Line]:
    """The rows under each header, which is any row that has the `required` names, on every sheet that has one."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise RegnbError(f"{path}: the file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if path.suffix.lower() in OTHER_WORKBOOKS:
        raise RegnbError(f"{path}: this kind of workbook cannot be read. Save it as .xlsx or CSV.")
    if path.suffix.lower() == ".jsonl":
        return _records(path, required)
    sheets = _sheets(path, required, beside) if path.suffix.lower() in WORKBOOKS else _text(path, required)
    if not sheets:
        raise LacksColumns(f"{path}: none of the first {HEADER_WITHIN} rows has the columns {', '.join(required)}.")
    return (line for name, rows in sheets.items() for line in _under_headers(name, rows, required))


def _text(path: Path, required: Sequence[str]) -> dict[str, Rows]:
    """The header also tells the separator."""
    text = read_text(path)
    top = "\n".join(text.split("\n", 10 * HEADER_WITHIN)[: 10 * HEADER_WITHIN])
    for separator in SEPARATORS:
        rows: list[tuple[int, list[str]]] = []
        with suppress(RegnbError):  # split at the wrong separator, sound rows may look broken
            rows += split_rows(path, top, separator)
        if _has_header(rows, required):
            if _has_row_names([cells for _, cells in rows if cells], quoted=text.startswith('"')):
                raise RegnbError(
                    f"{path}: each row has more cells than columns, as when R's write.table puts row names first. "
                    "Save it with row.names = FALSE, or give every column a name."
                )
            return {"": split_rows(path, text, separator)}
    return {}


def _has_row_names(rows: list[list[str]], quoted: bool) -> bool:
    """Whether each row starts with a name of its own that the header lacks, rather than ending in a separator."""
    names = {cells[0] for cells in rows[1:]}
    shifted = {len(cells) for cells in rows[1:]} == {len(rows[0]) + 1} and len(names) == len(rows) - 1
    return shifted and (quoted or (len(names) > 1 and all(map(str.isdigit, names))))


def _sheets(path: Path, required: Sequence[str], beside: Iterable[Sequence[str]]) -> dict[str, Rows]:
    from regnb.corpus.rows import read_workbook  # openpyxl is slow to import

    sheets = [sheet for sheet in read_workbook(path) if sheet.rows]
    headed = [sheet for sheet in sheets if _has_header(sheet.rows, required)]
    taken = [sheet for sheet in headed if not sheet.hidden] or headed
    for sheet in sheets:
        if taken and sheet not in taken and not any(_has_header(sheet.rows, other) for other in beside):
            cause = "is hidden" if sheet in headed else f"lacks the columns {', '.join(required)}"
            logger.warning("%s: the sheet %r is passed over, because it %s.", path, sheet.name, cause)
    return {sheet.name if len(sheets) > 1 else "": sheet.rows for sheet in taken}


def _records(path: Path, required: Sequence[str]) -> Iterator[Line]:
    lines, headers = [], dict[tuple[str, ...], list[str]]()
    for row, record in read_json_lines(path, numbers=str):
        header = headers.setdefault(tuple(record), list(record))
        lines.append(Line(Place(row), header, list(map(_cell, record.values(), header))))
        if half := SURROGATE.search("".join(lines[-1].cells)):
            raise RegnbError(f"{path}, row {row}: {half[0]!a} is half of a character, such as a cut emoji. Delete it.")
    if not _is_header([name for header in headers for name in header], required):
        raise LacksColumns(f"{path}: no row has the columns {', '.join(required)}.")
    return (line for line in lines if any(map(str.strip, line.cells)))


def _cell(value: Any, column: str) -> str:
    value = value.tolist() if getattr(value, "ndim", 0) else value
    if not isinstance(value, list | tuple | dict):
        return "" if value is None else str(value)
    if isinstance(value, dict) or column_name(column) in PROSE or {list, dict} & set(map(type, value)):
        return _Nested(json.dumps(value, ensure_ascii=False, default=str))
    return "|".join(_cell(each, column).replace("|", ESCAPES["|"]) for each in value)


def _is_header(cells: Sequence[str], required: Sequence[str]) -> bool:
    return required[0] in "".join(cells).lower() and set(required) <= set(map(column_name, cells))


def _has_header(rows: Rows, required: Sequence[str]) -> bool:
    return any(_is_header(cells, required) for _, cells in islice(rows, HEADER_WITHIN))


def _under_headers(sheet: str, rows: Rows, required: Sequence[str]) -> Iterator[Line]:
    header, top = list[str](), None
    for number, cells in dropwhile(lambda row: not _is_header(row[1], required), rows):
        if _is_header(cells, required):
            header, top = list(map(read_cell, cells)), Place(number, sheet)
        elif any(map(tidy, cells)):
            yield Line(Place(number, sheet), header, list(map(read_cell, cells)), top)


def _named(
    path: Path, lines: Iterator[Line], required: Sequence[str], optional: Sequence[str], problems: list[str] | None
) -> Iterator[tuple[Place, dict[str, str]]]:
    kind, known, seams = path.suffix.lower(), (*required, *optional), _Seams(path)
    headers: dict[tuple[str, ...], list[str]] = {}
    for line in lines:
        if (typed := tuple(line.header)) not in headers:
            headers[typed] = read_header(typed, required, optional, f"{path}, row {line.header_place or line.place}")
        cells = {name: tidy(cell) for name, cell in zip(headers[typed], line.cells, strict=False) if name}
        read = [(name, cell) for name, cell in zip(headers[typed], line.cells, strict=False) if name in known]
        causes = [cause for name, cell in read if (cause := _unfit(name, cell))]
        if kind not in WORKBOOKS and any(map(tidy, line.cells[len(typed) :])):
            causes.append("more cells than columns. Quote text that holds the separator")
        elif not any(cells.values()) and kind in WORKBOOKS:
            stray = next(filter(tidy, line.cells))
            causes.append(f"the cell that holds {stray[:40]!r} is under no column's name. Move it or delete it")
        if "dialogue" in required and kind != ".jsonl":
            causes += seams.cross(line, cells.get("dialogue", ""))
        if not causes:
            yield line.place, cells
        elif problems is None:
            raise RegnbError(f"{path}, row {line.place}: {causes[0]}.")
        else:
            problems += [f"{path}, row {line.place}: {cause}." for cause in causes]


def _unfit(name: str, cell: str) -> str:
    if isinstance(cell, Fault):
        return f"the {name} cell holds {FAULTS[tidy(cell)]}. Type it again, with an apostrophe before any =, + or -"
    return f"the {name} cell holds a list or an object. Make it one text" if isinstance(cell, _Nested) else ""


class _Seams:
    """Tables that were pasted together may each have a dialogue 1, and a copied sheet has every dialogue again."""

    def __init__(self, path: Path) -> None:
        self._path, self._previous = path, ""
        self._latest: dict[str, Line] = {}

    def cross(self, line: Line, dialogue: str) -> list[str]:
        key = whole(dialogue)
        latest, goes_on = self._latest.get(key, line), key == self._previous
        self._latest[key], self._previous = line, key
        if not key or latest.header is line.header:
            return []
        if goes_on and latest.place.sheet == line.place.sheet:  # as under a header at the top of each printed page
            logger.warning("%s, row %s: dialogue %r goes on under a second header.", self._path, line.place, dialogue)
            return []
        return [
            f"dialogue {dialogue!r} is also in row {latest.place}, under another header. "
            "If it is another dialogue, rename it; if not, put its rows under one header"
        ]
