"""The system `best`, which reuses the names of the dialogue where the paper has a model write new ones."""

from regnb.best.memory import recall
from regnb.best.pool import rate

__all__ = ["rate", "recall"]
