"""Rows of a spreadsheet as people save it, every cell as text."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

from regnb.corpus.files import read_json_lines, read_text, tidy
from regnb.errors import RegnbError

MAX_BYTES = 200_000_000
HEADER_WITHIN = 20


def read_sheet(
    path: Path, required: Sequence[str], problems: list[str] | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header, by lower-case column name, with the number that a spreadsheet shows for it.

    Given a list of `problems`, a row with too many cells is noted there and passed over.
    """
    header, rows = find_header(path, required)
    return _named(path, [cell.strip().lower() for cell in header], rows, problems)


def find_header(path: Path, required: Sequence[str]) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The first row that has the `required` names, which also tells the separator, and the rows under it."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise RegnbError(f"{path}: the file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    for rows in _readings(path):
        for _, cells in islice(rows, HEADER_WITHIN):
            if set(required) <= {cell.strip().lower() for cell in cells}:
                return cells, rows
    raise RegnbError(f"{path}: none of the first {HEADER_WITHIN} rows has the columns {', '.join(required)}.")


def _readings(path: Path) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """The ways to see the file as rows: each sheet of a workbook, or each separator of a text file."""
    if path.suffix.lower() == ".xlsx":
        import pandas as pd

        try:
            sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, na_filter=False, engine="openpyxl")
        except (OSError, KeyError, BadZipFile) as error:
            raise RegnbError(f"{path}: cannot be read as a workbook: {error}") from error
        yield from (enumerate(sheet.to_numpy().tolist(), start=1) for sheet in sheets.values())
    elif path.suffix.lower() == ".jsonl":
        records = [
            (row, {key.strip().lower(): v for key, v in record.items()}) for row, record in read_json_lines(path)
        ]
        header = list(dict.fromkeys(name for _, record in records for name in record))
        yield iter([(0, header), *((row, [_cell(record.get(name)) for name in header]) for row, record in records)])
    else:
        text = read_text(path)
        yield from (_split(path, text, separator) for separator in ",;\t")


def _cell(value: object) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)


def _split(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    # A quotation mark that is never closed swallows the rows after it, and with them this last one.
    last = ["end of file"]
    row, cells = 0, last
    try:
        for row, cells in enumerate(csv.reader(io.StringIO(f"{text}\n{last[0]}"), delimiter=separator), start=1):
            if cells and cells[-1].endswith(f"\n{last[0]}"):
                raise RegnbError(f"{path}, row {row}: a cell opens with a quotation mark that is never closed.")
            if cells != last:
                yield row, cells
    except csv.Error as error:
        raise RegnbError(f"{path}, row {row + 1}: {error}. Is a quotation mark left open?") from error


def _named(
    path: Path, header: list[str], rows: Iterator[tuple[int, list[str]]], problems: list[str] | None
) -> Iterator[tuple[int, dict[str, str]]]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise RegnbError(f"{path}: two columns are called {twice[0]!r}.")
    for row, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            problem = f"{path}, row {row}: more cells than columns. Quote text that holds the separator."
            if problems is None:
                raise RegnbError(problem)
            problems.append(problem)
        elif any(cell.strip() for cell in cells):
            yield row, {name: tidy(cell) for name, cell in zip(header, cells, strict=False)}
