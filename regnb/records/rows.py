"""Chosen expressions written back beside the rows of the user's table."""

import codecs
from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd

from regnb.corpus import Corpus
from regnb.corpus.files import tidy
from regnb.corpus.sheets import find_header
from regnb.corpus.table import REQUIRED
from regnb.errors import RegnbError
from regnb.records.atomic import write_files
from regnb.records.mentions import look_up
from regnb.records.sheets import csv_bytes


def export_choices(choices: pd.DataFrame, corpus: Corpus, path: str | Path) -> None:
    """Write the corpus's table as CSV, with a column for each system. A row's expressions are separated by `|`."""
    path = Path(path).expanduser()
    if corpus.path and path.exists() and path.samefile(corpus.path):
        raise RegnbError(f"{path} is the corpus itself. Export to another file.")
    write_files({path: choices_beside_rows(choices, corpus)})


def choices_beside_rows(choices: pd.DataFrame, corpus: Corpus) -> bytes:
    if corpus.path is None:
        raise RegnbError(f"{corpus.name} was not read from a table, so it has no rows to export.")
    order = {mention.id: place for place, mention in enumerate(corpus.mentions)}
    look_up(corpus.mentions, choices)
    said = defaultdict(list)
    for choice in choices.sort_values("mention", key=lambda ids: ids.map(order)).itertuples():
        said[choice.mention.rpartition(":")[0], choice.system].append(choice.expression)

    header, rows = find_header(corpus.path, REQUIRED)
    column = [name.strip().lower() for name in header].index("dialogue")
    systems, counts, table = list(choices["system"].unique()), Counter[str](), []
    for _, cells in rows:
        if any(cell.strip() for cell in cells):
            counts[dialogue := tidy(cells[column])] += 1
            chosen = [" | ".join(said[f"{dialogue}:{counts[dialogue]}", system]) for system in systems]
            table.append((cells + [""] * len(header))[: len(header)] + chosen)
    exported = pd.DataFrame(table, columns=[*header, *(f"regnb {system}" for system in systems)])
    return codecs.BOM_UTF8 + csv_bytes(exported)  # without the mark, Excel garbles accents
