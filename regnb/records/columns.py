"""The columns that a step needs, and which earlier step adds each."""

import pandas as pd

from regnb.errors import RegnbError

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
