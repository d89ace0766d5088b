"""Rows of a spreadsheet as people save it, every cell as text."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

from regnb.corpus.files import read_text, tidy
from regnb.errors import RegnbError

MAX_BYTES = 200_000_000
HEADER_WITHIN = 20


def read_sheet(path: Path, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the header, with the number that a spreadsheet program shows for it.

    The header is the first row that has the `required` names, which also tells the separator.
    """
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise RegnbError(f"{path}: the file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    for rows in _readings(path):
        for _, cells in islice(rows, HEADER_WITHIN):
            header = [cell.strip().lower() for cell in cells]
            if set(required) <= set(header):
                return _named(path, header, rows)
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
    else:
        text = read_text(path)
        yield from (_split(path, text, separator) for separator in ",;\t")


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
    path: Path, header: list[str], rows: Iterator[tuple[int, list[str]]]
) -> Iterator[tuple[int, dict[str, str]]]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise RegnbError(f"{path}: two columns are called {twice[0]!r}.")
    for row, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise RegnbError(f"{path}, row {row}: more cells than columns. Quote text that holds the separator.")
        if any(cell.strip() for cell in cells):
            yield row, {name: tidy(cell) for name, cell in zip(header, cells, strict=False)}
