"""The system `best`, which reuses the names of the dialogue where the paper has a model write new ones."""

from regnb.legacy.best.memory import recall
from regnb.legacy.best.pool import rate

__all__ = ["rate", "recall"]
