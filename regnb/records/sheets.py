"""Tables for spreadsheet programs."""

import re

import pandas as pd

# A spreadsheet runs a cell that starts like this. An apostrophe in front keeps it text.
FORMULA = re.compile(r"^(?=\s*[=+\-@])")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The table without its index, in which no text can be taken for a formula."""
    return table.map(_inert).rename(columns=_inert).to_csv(index=False, float_format="%.6g").encode()


def as_typed(cell: str) -> str:
    """A cell of ours without the apostrophe that keeps it text."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell


def latex_bytes(table: pd.DataFrame) -> bytes:
    return table.to_latex(float_format="%.3f", na_rep="", escape=True).encode()


def _inert(cell: object) -> object:
    return FORMULA.sub("'", cell) if isinstance(cell, str) else cell
