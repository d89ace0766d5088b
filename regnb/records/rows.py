"""Chosen expressions written back beside the rows of the user's table."""

import codecs
import re
from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd

from regnb.corpus import Corpus
from regnb.corpus.files import tidy
from regnb.corpus.headers import column_name
from regnb.corpus.names import whole
from regnb.corpus.sheets import read_lines
from regnb.corpus.table import REQUIRED
from regnb.errors import RegnbError
from regnb.records.atomic import write_own
from regnb.records.columns import with_columns
from regnb.records.mentions import look_up
from regnb.records.sheets import csv_bytes

SIGN = re.compile(rb'.*[,;\t]"?regnb (?!chance\b)\S')


def export_choices(choices: pd.DataFrame, corpus: Corpus, path: str | Path, *, overwrite: bool = False) -> None:
    """Write the corpus's table as CSV, with a column for each system. A row's expressions are separated by `|`.

    Without `overwrite`, only an earlier export is replaced.
    """
    path = Path(path).expanduser()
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
