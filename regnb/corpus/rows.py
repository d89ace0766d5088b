"""Rows of text: from the sheets of an Excel workbook, or separated by commas, semicolons or tabs."""

import csv
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

import openpyxl
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from regnb.corpus.cells import UNCOMPUTED
from regnb.corpus.files import MAX_BYTES, mended
from regnb.errors import RegnbError


class Worksheet(NamedTuple):
    name: str
    hidden: bool
    rows: list[tuple[int, list[str]]]
    """Those that hold anything, with their numbers."""


def read_workbook(path: Path) -> list[Worksheet]:
    try:
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml")) > MAX_BYTES:
                raise ValueError(f"unpacked, it is larger than the limit of {MAX_BYTES // 10**6} MB")
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions that it would not save
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            return [Worksheet(s.title, s.sheet_state != "visible", list(_rows(s))) for s in book.worksheets]
    except Exception as error:  # openpyxl passes on whatever a damaged part raises
        raise RegnbError(f"{path}: cannot be read as a workbook: {error}") from error


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    merged, uncomputed = _layout(sheet)
    spanning: dict[int, tuple[int, str]] = {}  # by column: a merged cell's last row, and its text
    sheet.reset_dimensions()  # or one cell in a far corner pads every row
    for row, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if row not in uncomputed and values.count(None) == len(values):
            continue
        cells = {column: _text(value) for column, value in enumerate(values) if value is not None}
        cells |= dict.fromkeys(uncomputed.get(row, ()), UNCOMPUTED)
        spanning |= {column: (last, cells.get(column, "")) for column, last in merged.get(row, ())}
        cells |= {column: text for column, (last, text) in spanning.items() if row <= last}
        yield row, [cells.get(column, "") for column in range(max(cells) + 1)]


def _layout(sheet: Any) -> tuple[dict[int, list[tuple[int, int]]], dict[int, list[int]]]:
    """By row: the column and last row of each merged cell, and the columns of formulas without a stored result.

    openpyxl tells neither while it streams, and otherwise makes an object for every cell of a merged range.
    """
    merged, uncomputed = defaultdict(list), defaultdict(list)
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}mergeCell"):
                left, top, _, bottom = range_boundaries(element.attrib["ref"])
                merged[top].append((left - 1, bottom))
            elif element.tag.endswith("}row"):
                for cell in element.iterfind("{*}c[{*}f]"):
                    if not cell.findtext("{*}v") and cell.get("t") != "str":
                        row, column = coordinate_to_tuple(cell.attrib["r"])
                        uncomputed[row].append(column - 1)
                element.clear()
    return merged, uncomputed


def _text(value: object) -> str:
    if isinstance(value, str):  # Excel writes a carriage return as _x000D_, and may write an emoji as two halves
        return mended(unescape(value)).replace("\r\n", "\n")
    if isinstance(value, timedelta) and not value.microseconds:  # what Excel makes of 25:2:1
        return f"{value.days * 24 + value.seconds // 3600}:{value.seconds // 60 % 60:02}:{value.seconds % 60:02}"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


SEPARATORS = ",;\t"
REMEDY = 'Put the whole cell in quotation marks, and write each one inside it as "".'


def split_rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number. Python's reader forgives any quotation mark, so rows that have one are read again."""
    quoted = r'"(?:[^"]|"")*+" *'
    cell = f'(?:{quoted}|(?!")[^{separator}\n]*+)'
    well_formed = re.compile(f"{cell}(?:{separator}{cell})*+")
    lines = io.StringIO(text).readlines()
    reader, row, start = csv.reader(lines, delimiter=separator), 0, 0
    # R quotes all text, from the header on, and leaves a missing value bare.
    quotes_text = lines and re.fullmatch(f"{quoted}(?:{separator}{quoted})++\n?", lines[0])
    try:
        for row, cells in enumerate(reader, start=1):
            typed, start = "".join(lines[start : reader.line_num]).removesuffix("\n"), reader.line_num
            if '"' in typed and (not well_formed.fullmatch(typed) or looks_fused(typed, separator, len(cells))):
                pieces = typed.split(separator)
                left_open = any(piece.startswith('"') and piece.count('"') == 1 for piece in pieces)
                if left_open or "\n" in typed or len(pieces) != len(cells):
                    cause = "a cell opens with a quotation mark that is not closed at its end"
                    raise RegnbError(f"{path}, row {row}: {cause}. {REMEDY}")
                # The marks hide no separator or line end, so they are part of the text, as in: "blue" is nice
                cells = [read if re.fullmatch(quoted, raw) else raw for read, raw in zip(cells, pieces, strict=True)]
            elif quotes_text and "NA" in cells:
                raws = re.findall(f"{separator}({cell})", separator + typed)
                cells = ["" if raw == "NA" else read for read, raw in zip(cells, raws, strict=True)]
            yield row, cells
    except csv.Error as error:
        raise RegnbError(f"{path}, row {row + 1}: {error}. Is a quotation mark left open?") from error


def looks_fused(typed: str, separator: str, width: int) -> bool:
    """Whether a quoted cell ends on a line that is a whole row itself. In prose, a space follows a comma."""
    first, *others = (len(re.findall(f"{separator}(?! )", line)) for line in typed.split("\n"))
    return bool(others) and first > 0 and others[-1] >= width - 1
