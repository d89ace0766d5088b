"""What the public functions accept in place of a table or of mentions, and what they say otherwise."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.errors import RegnbError
from regnb.records.tables import read_results


def as_table(table: Any) -> pd.DataFrame:
    if isinstance(table, str | PathLike):
        return read_results(Path(table))
    if isinstance(table, list) and table and all(isinstance(row, Mapping) for row in table):
        return pd.DataFrame(table)
    if not isinstance(table, pd.DataFrame):
        raise RegnbError(f"The table is a {type(table).__name__}. Give a pandas DataFrame.")
    return table


def as_mentions(mentions: Any) -> Sequence[Mention]:
    if isinstance(mentions, Corpus):
        return mentions.targets
    listed = list(mentions) if isinstance(mentions, Iterable) else [mentions]
    if not all(isinstance(mention, Mention) for mention in listed):
        raise RegnbError(f"mentions is a {type(mentions).__name__}. Give mentions, such as `corpus.targets`.")
    return listed
