"""A plain table of pictures and what to call them, for training the speaker."""

from collections.abc import Iterable
from pathlib import Path

from regnb.corpus import load_corpus
from regnb.corpus.model import Corpus, Dialogue, Mention, Message
from regnb.corpus.names import among
from regnb.corpus.pictures import read_pictures
from regnb.corpus.sheets import Place, read_sheet
from regnb.errors import RegnbError

COLUMNS = ("picture", "expression")


def read_lessons(table: str, pictures: str | None = None) -> Corpus:
    """A table with these `COLUMNS`, or else any corpus."""
    path = Path(table).expanduser()
    try:
        rows = read_sheet(path, COLUMNS)
    except RegnbError:
        return load_corpus(table, pictures)
    return _as_dialogues(path, rows, Path(pictures).expanduser() if pictures else path.parent / "pictures")


def _as_dialogues(path: Path, rows: Iterable[tuple[Place, dict[str, str]]], folder: Path) -> Corpus:
    """Each row becomes a dialogue of one message. A picture is given by its id or by its file's name."""
    pictures = read_pictures(folder)
    known = {picture.path.name: picture for picture in pictures.values() if picture.path} | pictures
    mentions = []
    for row, cells in rows:
        name, said = among(cells.get("picture", ""), known), cells.get("expression", "")
        if name not in known or not said:
            cause = f"there is no picture {name!r} in {folder}" if said else "the expression is empty"
            raise RegnbError(f"{path}, row {row}: {cause}.")
        dialogue = Dialogue(str(row), path.stem, (Message("A", said, context=(known[name],)),))
        mentions.append(Mention(dialogue, 0, 1, 0, len(said), (known[name],)))
    return Corpus(path.name, tuple(mention.dialogue for mention in mentions), tuple(mentions))
