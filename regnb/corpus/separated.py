"""Rows of text that is separated by commas, semicolons or tabs."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from regnb.errors import RegnbError

SEPARATORS = ",;\t"
# A spreadsheet runs a cell that starts like this. One more apostrophe in front keeps it text.
FORMULA = re.compile(r"^(?='*\s*[=+\-@])")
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
            if '"' in typed and (not well_formed.fullmatch(typed) or _fused(typed, separator, len(cells))):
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


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that keeps it from being a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _fused(typed: str, separator: str, width: int) -> bool:
    """Whether a quoted cell ends on a line that is a whole row itself. In prose, a space follows a comma."""
    first, *others = (len(re.findall(f"{separator}(?! )", line)) for line in typed.split("\n"))
    return bool(others) and first > 0 and others[-1] >= width - 1
