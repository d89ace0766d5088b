"""The sheets of an Excel workbook, as rows of text."""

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

from regnb.corpus.files import MAX_BYTES, UNCOMPUTED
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
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\r\n", "\n")
    if isinstance(value, timedelta) and not value.microseconds:  # what Excel makes of 25:2:1
        return f"{value.days * 24 + value.seconds // 3600}:{value.seconds // 60 % 60:02}:{value.seconds % 60:02}"
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
