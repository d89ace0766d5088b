"""The blind read: a reader who does not know whose words they are picks a picture, and rates the words."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Protocol

import pandas as pd

from regnb.evaluation.reader.folder import FolderReader
from regnb.evaluation.reader.questions import Question
from regnb.evaluation.reader.service import ServedReader
from regnb.settings import Settings, is_served, service_of


class Reader(Protocol):
    def read(self, table: pd.DataFrame, questions: Mapping[Hashable, Question]) -> pd.DataFrame:
        """The table with any answers that there are so far. The questions go by the labels of its rows."""
        ...


def reader_of(name: str | Path, settings: Settings) -> Reader:
    """`openai:MODEL`, or else a new folder. Call it before the work, since it refuses what cannot be used."""
    if is_served(name):
        return ServedReader(**service_of(settings, str(name)))
    return FolderReader(Path(name).expanduser())
