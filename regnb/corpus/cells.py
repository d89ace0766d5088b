"""Text in a cell of a CSV file: written so that a spreadsheet keeps it as text, and read back unchanged."""

import re

from regnb.corpus.files import tidy

UNCOMPUTED = "#FORMULA!"
"""Stands for a workbook's formula that has no stored result."""
FAULTS = {UNCOMPUTED: "a formula that was never computed"} | {
    code: f"the spreadsheet error {code}"
    for code in ("#DIV/0!", "#ERROR!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!", "#CALC!")
}
# A spreadsheet runs a cell that starts like this, unless it is a number or a lone sign.
FORMULA = re.compile(r"\s*[=+\-@]")
HARMLESS = re.compile(r"[+-][0-9.,]*([0-9][eE][+-]?[0-9]+)?%?")
# What a text file would lose goes by its code, as in a workbook: _x000D_. So does the start of such a code in the text.
CODE = re.compile("_x(0000|000A|000D|005F|FEFF|D[89A-F][0-9A-F]{2})_")
CODED = re.compile("[\0\r\ufeff\ud800-\udfff]|_(?=x(0000|000A|000D|005F|FEFF|D[89A-F][0-9A-F]{2}))")


class Fault(str):
    """A spreadsheet's own error, as against someone's words that look like one."""


def write_cell(cell: object) -> object:
    """An apostrophe in front keeps text from being a formula or an error."""
    if not isinstance(cell, str) or isinstance(cell, Fault):
        return cell
    guard = "'" if _is_active(cell) and not HARMLESS.fullmatch(cell) else ""
    return guard + CODED.sub(lambda found: f"_x{ord(found[0]):04X}_", cell)


def read_cell(cell: str) -> str:
    if "#" in cell and tidy(cell) in FAULTS:
        return Fault(cell)
    text = CODE.sub(lambda found: chr(int(found[1], 16)), cell)
    return unguarded(text)


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_active(text) else text


def _is_active(text: str) -> bool:
    """Also after apostrophes, so that text which starts with one keeps it."""
    bare = text.lstrip("'")
    return bool(FORMULA.match(bare)) or tidy(bare) in FAULTS
