"""A system's chosen expressions, from any table, from the authors' JSON Lines format or from a result table."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict

from regnb.corpus import Corpus, Dialogue, load_corpus
from regnb.corpus.cautions import MISSING
from regnb.corpus.files import read_json_lines
from regnb.corpus.names import whole
from regnb.corpus.sheets import OTHER_WORKBOOKS, WORKBOOKS, read_sheet
from regnb.errors import RegnbError
from regnb.records.mentions import look_up
from regnb.records.tables import FORMAT, parse_row, read_results

COLUMNS = ["mention", "system", "expression", "description", "finished", "fingerprint"]
SHEETS = (".csv", ".tsv", ".txt", *WORKBOOKS, *OTHER_WORKBOOKS)


class _Candidate(BaseModel):
    referring_expression: str
    referent_description: str | None = None


class _Released(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    interaction_id: str
    round_number: int
    message_number: int
    candidates: list[_Candidate] = []
    selected_candidate: str


def read_output(path: str | Path, corpus: Corpus) -> pd.DataFrame:
    """One row for each mention and system, ready for `score`. `description` is missing where the file has none."""
    corpus = load_corpus(corpus)
    table = read_expressions(Path(path).expanduser(), corpus)
    known = {mention.id for mention in corpus.targets}
    for row, name, repeated in zip(
        table["row"], table["mention"], table.duplicated(["mention", "system"]), strict=True
    ):
        if name not in known:
            raise RegnbError(f"{path}, row {row}: {corpus.name} has no scored mention {name!r}.")
        if repeated:
            raise RegnbError(f"{path}, row {row}: mention {name!r} comes twice for one system.")
    look_up(corpus.targets, table)
    return table.drop(columns="row")


def read_expressions(path: Path, corpus: Corpus) -> pd.DataFrame:
    """The file's expressions with the `row` of each, whichever mentions they claim to be for."""
    records = list(read_json_lines(path)) if path.suffix.lower() not in SHEETS else []
    first = records[0][1] if records else {}
    if first.get("format") == FORMAT:
        table = _ours(path, [row for row, _ in records[1:]])
    else:
        table = _released(path, records, corpus) if "interaction_id" in first else _sheet(path, corpus)
    if table.empty:
        raise RegnbError(f"{path}: the file holds no expressions.")
    table = table.reindex(columns=[*COLUMNS, "row"]).astype(dict.fromkeys(["system", "expression", "finished"], object))
    if len(odd := table[table["expression"].isin(MISSING)]):
        message = "%s, row %s: %r is scored as a word (%d rows in all). If there is no expression, empty the cell."
        logging.getLogger("regnb").warning(message, path, odd["row"].iloc[0], odd["expression"].iloc[0], len(odd))
    table = table.fillna({"system": path.stem, "expression": "", "finished": True})
    return table.astype({"expression": str, "finished": bool})


def _ours(path: Path, rows: list[int]) -> pd.DataFrame:
    table = read_results(path)
    if absent := [name for name in ("mention", "system", "expression") if name not in table]:
        raise RegnbError(f"{path} has no column {absent[0]!r}. Score a table of choices, such as choices.jsonl.")
    return table.assign(row=rows)


def _sheet(path: Path, corpus: Corpus) -> pd.DataFrame:
    rows = [
        {name: cells.get(name) or None for name in COLUMNS if name != "finished"} | {"row": str(row)}
        for row, cells in read_sheet(path, ("mention", "expression"), optional=("system", "description"))
    ]
    named = any(cells["system"] for cells in rows)
    # A spreadsheet takes the id 1:2:1 for a time, and saves it as 01:02:01 or 1:02:01.
    ids = {mention.id for mention in corpus.mentions}
    for cells in rows:
        if absent := [name for name in ("mention", "system")[: 1 + named] if not cells[name]]:
            raise RegnbError(f"{path}, row {cells['row']}: the {absent[0]} cell is empty.")
        if cells["mention"] not in ids and (time := re.fullmatch(r"0?(\d+):0?(\d+):0?(\d+)", str(cells["mention"]))):
            cells["mention"] = ":".join(time.groups())
    return pd.DataFrame(rows)


def _released(path: Path, records: list[tuple[int, dict]], corpus: Corpus) -> pd.DataFrame:
    """These rows name only a message, and follow the order of its scored mentions."""
    by_message = defaultdict(list)
    numbers = {dialogue: _numbers_in_rounds(dialogue) for dialogue in corpus.dialogues}
    for m in corpus.targets:
        by_message[whole(m.dialogue.id), m.message.round, numbers[m.dialogue][m.position]].append(m)
    used: Counter[tuple[str, str, int]] = Counter()
    last_rows, choices = {}, []
    for row, record in records:
        entry = parse_row(_Released, record, path, row)
        key = whole(entry.interaction_id), str(entry.round_number), entry.message_number
        if used[key] == len(by_message[key]):
            raise RegnbError(f"{path}, row {row}: {_name(key)} has {used[key]} scored mentions, too few for this row.")
        chosen = (
            c.referent_description for c in entry.candidates if c.referring_expression == entry.selected_candidate
        )
        choices.append((by_message[key][used[key]].id, entry.selected_candidate, next(chosen, None), row))
        used[key] += 1
        last_rows[key] = row
    for key, row in last_rows.items():
        if used[key] < len(by_message[key]):
            raise RegnbError(
                f"{path}, row {row}: {_name(key)} has {len(by_message[key])} scored mentions but {used[key]} rows, "
                "so they cannot be paired."
            )
    return pd.DataFrame(choices, columns=["mention", "expression", "description", "row"])


def _numbers_in_rounds(dialogue: Dialogue) -> list[int]:
    counters: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    return [next(counters[message.round]) for message in dialogue.messages]


def _name(key: tuple[str, str, int]) -> str:
    return "interaction {}, round {}, message {}".format(*key)
