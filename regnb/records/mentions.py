"""Between a table and a corpus: the mentions of its rows, and the columns that a step needs."""

from collections.abc import Sequence

import pandas as pd

from regnb.corpus import Mention
from regnb.corpus.marks import write_id
from regnb.errors import RegnbError
from regnb.records.arguments import as_mentions, as_table
from regnb.settings import name_of


def look_up(mentions: Sequence[Mention], table: pd.DataFrame) -> list[Mention]:
    """The mention of each row. An id only counts rows, so a row that has a fingerprint must match that too."""
    by_id = {mention.id: mention for mention in as_mentions(mentions)}
    try:
        owners = [by_id[name] for name in table["mention"]]
    except KeyError as error:
        raise RegnbError(f"The table has a row for {error.args[0]!r}, which is not among the mentions.") from None
    for mention, fingerprint in zip(owners, table.get("fingerprint", ()), strict=False):
        if isinstance(fingerprint, str) and fingerprint.lower() != mention.fingerprint:
            raise RegnbError(
                f"The corpus has changed since the table was made: mention {mention.id} has another fingerprint. "
                "Use the corpus as it was, or make the table again."
            )
    return owners


def made_by(table: pd.DataFrame, **models: object) -> pd.DataFrame:
    """Note on a new table which models really ran, so that a notebook saves them with it."""
    names = {role: name_of(model) for role, model in models.items() if model is not None}
    table.attrs = table.attrs | {"models": table.attrs.get("models", {}) | names}
    return table


def to_fill_in(mentions: Sequence[Mention], window: int) -> pd.DataFrame:
    """A row for each mention with what a system may know there, and an empty `expression`."""
    return pd.DataFrame(
        {"mention": m.id, "expression": "", "history": m.transcript(window), "target": m.target.id}
        | {"pictures": "|".join(write_id(picture.id) for picture in m.context), "target_file": str(m.target.path or "")}
        | {"dialogue": m.dialogue.id, "set": m.dialogue.set, "fingerprint": m.fingerprint}
        for m in mentions
    )


_STEPS = {
    "Start from `generate`": ("decoding", "rank", "logprob"),
    "Call `describe` first": ("description",),
    "Call `describe` and then `listen` first": ("logits", "target"),
    "Call `score` first, or use `evaluate`": ("words", "set"),
    "Name the system in it, or choose among candidates with `select`": ("system",),
}
REMEDIES = {column: remedy for remedy, columns in _STEPS.items() for column in columns}


def with_columns(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The table, if it has these columns. A blank expression, which pandas reads as NaN, becomes empty text."""
    table = as_table(table)
    for name in columns:
        if name not in table:
            remedy = REMEDIES.get(name, f"Its columns are: {', '.join(map(str, table.columns)) or 'none'}")
            raise RegnbError(f"The table has no column {name!r}. {remedy}.")
    if "expression" in columns and not all(isinstance(text, str) for text in table["expression"]):
        table = table.assign(expression=table["expression"].astype(object).fillna("").map(str))
    if "description" in columns and (blank := table["description"].isna()).any():
        if (lacking := blank & (table.get("expression", "") != "")).any():
            raise RegnbError(f"Mention {table['mention'][lacking].iloc[0]} has no description. Call `describe` first.")
        table = table.assign(description=table["description"].astype(object).fillna(""))
    return table
