"""Users' copies of released notebooks import these from here."""

from regnb.corpus.folds import spread
from regnb.settings import split_names

__all__ = ["split_names", "spread"]
