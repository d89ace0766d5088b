"""Tables for spreadsheet programs and for papers."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from regnb.corpus.separated import FORMULA

LATEX = {character: "\\" + character for character in "&%$#_{}"} | {"[": "{[}", "*": "{*}", "−": "$-$"}
LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
# pdfLaTeX stops at any other character, unless the paper loads more packages.
SETTABLE = re.compile("(?![«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų])[ -~¡-ž–—‘’“”…•€→←]")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The table without its index, in which no text can be taken for a formula."""
    return table.map(_inert).rename(columns=_inert).to_csv(index=False, float_format="%.6g").encode()


def latex_bytes(table: pd.DataFrame) -> bytes:
    """A `tabular` with the table's index, which needs only booktabs. A cell's lines are set one under another."""
    levels = table.index.nlevels
    lines = [rf"\begin{{tabular}}{{{'l' * levels}{'r' * len(table.columns)}}}", r"\toprule"]
    lines += [_row([*table.index.names, *table.columns], levels, "b"), r"\midrule"]
    for label, *cells in table.itertuples(name=None):
        lines.append(_row([*(label if levels > 1 else [label]), *cells], levels, "t"))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""]).encode()


def _inert(cell: object) -> object:
    return FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def _row(cells: Iterable[object], labels: int, edge: str) -> str:
    """The first `labels` cells stand on the left. Cells of several lines are level at their top or bottom `edge`."""
    set_cells = []
    for place, cell in enumerate(cells):
        lines = [_escaped(line) for line in _text(cell).splitlines()]
        stack = rf"\begin{{tabular}}[{edge}]{{@{{}}{'l' if place < labels else 'r'}@{{}}}}"
        set_cells.append(stack + r"\\".join(lines) + r"\end{tabular}" if len(lines) > 1 else "".join(lines))
    return " & ".join(set_cells) + r" \\"


def _text(cell: object) -> str:
    if isinstance(cell, tuple):  # a heading of several levels
        return "\n".join(map(_text, cell))
    if pd.isna(cell) is True:
        return ""
    return f"{cell:.3f}".replace("-", "−") if pd.api.types.is_float(cell) else str(cell)


def _escaped(text: str) -> str:
    characters = unicodedata.normalize("NFC", " ".join(text.split()))
    escaped = "".join(LATEX.get(c, c if SETTABLE.match(c) else f"(U+{ord(c):04X})") for c in characters)
    return re.sub("-(?=-)", "-{}", escaped)
