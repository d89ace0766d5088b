"""A system's chosen expressions, from the authors' JSON Lines format or from a table of ours."""

from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd
from pydantic import BaseModel

from regnb.corpus import Corpus, Mention
from regnb.corpus.files import read_json_lines
from regnb.errors import RegnbError
from regnb.records.tables import FORMAT, parse_row, read_results

COLUMNS = ["mention", "system", "expression", "description", "finished"]


class _Candidate(BaseModel):
    referring_expression: str
    referent_description: str | None = None


class _Released(BaseModel):
    interaction_id: str
    round_number: int
    message_number: int
    candidates: list[_Candidate] = []
    selected_candidate: str


def read_output(path: str | Path, corpus: Corpus) -> pd.DataFrame:
    """One row for each mention and system, ready for `score`. `description` is missing where the file has none."""
    path = Path(path)
    records = list(read_json_lines(path))
    if not records:
        raise RegnbError(f"{path}: the file is empty.")
    if records[0][1].get("format") == FORMAT:
        return _ours(path, [row for row, _ in records[1:]], corpus)
    return _released(path, records, corpus)


def _ours(path: Path, rows: list[int], corpus: Corpus) -> pd.DataFrame:
    table = read_results(path)
    if absent := [name for name in ("mention", "system", "expression") if name not in table]:
        raise RegnbError(f"{path} has no column {absent[0]!r}. Score a table of choices, such as choices.jsonl.")
    known = {mention.id for mention in corpus.targets}
    for row, name, repeated in zip(rows, table["mention"], table.duplicated(["mention", "system"]), strict=True):
        if name not in known:
            raise RegnbError(f"{path}, row {row}: {corpus.name} has no scored mention {name!r}.")
        if repeated:
            raise RegnbError(f"{path}, row {row}: mention {name!r} comes twice for one system.")
    table = table.reindex(columns=COLUMNS).astype({"expression": object, "finished": object})
    return table.fillna({"expression": "", "finished": True}).astype({"expression": str, "finished": bool})


def _released(path: Path, records: list[tuple[int, dict]], corpus: Corpus) -> pd.DataFrame:
    """These rows name only a message, and follow the order of its scored mentions."""
    by_message = defaultdict(list)
    for mention in corpus.targets:
        by_message[_message_key(mention)].append(mention)
    used: Counter[tuple[str, str, int]] = Counter()
    last_rows, choices = {}, []
    for row, record in records:
        entry = parse_row(_Released, record, path, row)
        key = entry.interaction_id, str(entry.round_number), entry.message_number
        if used[key] == len(by_message[key]):
            raise RegnbError(f"{path}, row {row}: {_name(key)} has {used[key]} scored mentions, too few for this row.")
        chosen = (
            c.referent_description for c in entry.candidates if c.referring_expression == entry.selected_candidate
        )
        choices.append((by_message[key][used[key]].id, path.stem, entry.selected_candidate, next(chosen, None), True))
        used[key] += 1
        last_rows[key] = row
    for key, row in last_rows.items():
        if used[key] < len(by_message[key]):
            raise RegnbError(
                f"{path}, row {row}: {_name(key)} has {len(by_message[key])} scored mentions but {used[key]} rows, "
                "so they cannot be paired."
            )
    return pd.DataFrame(choices, columns=COLUMNS)


def _message_key(mention: Mention) -> tuple[str, str, int]:
    """Messages are numbered within their round."""
    so_far = mention.dialogue.messages[: mention.position + 1]
    return mention.dialogue.id, mention.message.round, sum(m.round == mention.message.round for m in so_far)


def _name(key: tuple[str, str, int]) -> str:
    return "interaction {}, round {}, message {}".format(*key)
