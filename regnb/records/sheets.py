"""Tables for spreadsheet programs and for papers, and chosen expressions beside the rows of the user's own."""

import codecs
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from regnb.corpus import Corpus, load_corpus
from regnb.corpus.cells import write_cell
from regnb.corpus.files import tidy
from regnb.corpus.names import column_name, whole
from regnb.corpus.rows import looks_fused
from regnb.corpus.sheets import read_lines
from regnb.corpus.table import REQUIRED
from regnb.errors import RegnbError
from regnb.records.atomic import write_own
from regnb.records.mentions import look_up, with_columns

LATEX = {character: "\\" + character for character in "&%$#_{}"} | {"[": "{[}", "*": "{*}", "−": "$-$"}
LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
# pdfLaTeX stops at any other character, unless the paper loads more packages.
SETTABLE = re.compile("(?![«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų])[ -~¡-ž–—‘’“”…•€→←]")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """The table without its index, in which no text can be taken for a formula."""
    cells = table.map(write_cell).rename(columns=write_cell)
    rows = cells.to_csv(index=False, float_format="%.6g", lineterminator="\r\n").split("\r\n")
    # A cell's second line must not pass for a row of its own.
    rows = [row.replace("\n", "_x000A_") if looks_fused(row, ",", len(table.columns)) else row for row in rows]
    return "\n".join(rows).encode()


def latex_bytes(table: pd.DataFrame) -> bytes:
    """A `tabular` with the table's index, which needs only booktabs. A cell's lines are set one under another."""
    levels = table.index.nlevels
    lines = [rf"\begin{{tabular}}{{{'l' * levels}{'r' * len(table.columns)}}}", r"\toprule"]
    lines += [_row([*table.index.names, *table.columns], levels, "b"), r"\midrule"]
    for label, *cells in table.itertuples(name=None):
        lines.append(_row([*(label if levels > 1 else [label]), *cells], levels, "t"))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""]).encode()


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


SIGN = re.compile(rb'.*[,;\t]"?regnb (?!chance\b)\S')


def export_choices(choices: pd.DataFrame, corpus: Corpus, path: str | Path, *, overwrite: bool = False) -> None:
    """Write the corpus's table as CSV, with a column for each system. A row's expressions are separated by `|`.

    Without `overwrite`, only an earlier export is replaced.
    """
    corpus, path = load_corpus(corpus), Path(path).expanduser()
    if corpus.path and path.exists() and path.samefile(corpus.path):
        raise RegnbError(f"{path} is the corpus itself. Export to another file.")
    write_own(path, choices_beside_rows(choices, corpus), SIGN.match, overwrite)


def choices_beside_rows(choices: pd.DataFrame, corpus: Corpus) -> bytes:
    if corpus.path is None:
        raise RegnbError(f"{corpus.name} was not read from a table's file, so it has no rows to export.")
    choices = with_columns(choices, "mention", "system", "expression")
    order = {mention.id: place for place, mention in enumerate(corpus.mentions)}
    look_up(corpus.mentions, choices)
    said = defaultdict(list)
    for choice in choices.sort_values("mention", key=lambda ids: ids.map(order)).itertuples():
        said[choice.mention.rpartition(":")[0], choice.system].append(choice.expression)

    typed, headings = as_typed(corpus.path)
    systems, counts, chosen = list(choices["system"].unique()), Counter[str](), []
    names = {whole(dialogue.id): dialogue.id for dialogue in corpus.dialogues}
    for cell in typed["dialogue"]:
        counts[dialogue := names.get(whole(tidy(cell)), "")] += 1
        chosen.append([" | ".join(said[f"{dialogue}:{counts[dialogue]}", system]) for system in systems])
    return with_added(typed, headings, pd.DataFrame(chosen, columns=[f"regnb {system}" for system in systems]))


def with_added(typed: pd.DataFrame, headings: list[str], added: pd.DataFrame) -> bytes:
    """The user's table as CSV with columns of ours, which replace those of the same name from an earlier time."""
    kept = ~typed.columns.isin(list(map(column_name, added.columns)))
    table = pd.concat([typed.set_axis(headings, axis=1).loc[:, kept], added], axis=1)
    return codecs.BOM_UTF8 + csv_bytes(table)  # without the mark, Excel garbles accents


def as_typed(path: Path) -> tuple[pd.DataFrame, list[str]]:
    """The table's cells and headings. Its sheets may have their columns in different orders."""
    rows, headings = [], dict[str | int, str]()
    for _, header, cells, _ in read_lines(path, REQUIRED):
        named = {column_name(name) or place: name for place, name in enumerate(header)}
        named |= dict.fromkeys(range(len(header), len(cells)), "")
        headings |= {key: name for key, name in named.items() if key not in headings}
        rows.append(dict(zip(named, cells, strict=False)))
    return pd.DataFrame(rows, columns=list(headings), dtype=object).fillna(""), list(headings.values())
