"""The blind read: a reader who does not know whose words they are picks a picture, and rates the words."""

from pathlib import Path

from regnb.evaluation.reader.folder import FolderReader
from regnb.evaluation.reader.service import ServedReader
from regnb.settings import Settings, is_served, service_of


def reader_of(name: str | Path, settings: Settings) -> ServedReader | FolderReader:
    """`openai:MODEL`, or else a new folder. Call it before the work, since it refuses what cannot be used."""
    if is_served(name):
        return ServedReader(**service_of(settings, str(name)))
    return FolderReader(Path(name).expanduser())
