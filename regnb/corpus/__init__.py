"""Dialogues, mentions and pictures, from AGOS, PhotoBook, the embedded sample or the user's own table."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from regnb.corpus.agos import has_agos, read_agos
from regnb.corpus.forms import FORMS, form, is_bare
from regnb.corpus.model import WINDOW, Candidate, Corpus, Dialogue, Mention, Message, Reply
from regnb.corpus.photobook import has_photobook
from regnb.corpus.photobook.chains import other_games, read_chains
from regnb.corpus.photobook.games import read_photobook, read_photobook_output, read_rounds
from regnb.corpus.pictures import Picture
from regnb.corpus.table import read_table
from regnb.errors import RegnbError

if TYPE_CHECKING:  # `regnb check` starts sooner without it
    import pandas as pd

__all__ = [
    "FORMS",
    "SAMPLE",
    "WINDOW",
    "Candidate",
    "Corpus",
    "Dialogue",
    "Mention",
    "Message",
    "Picture",
    "Reply",
    "form",
    "is_bare",
    "load_corpus",
    "other_games",
    "read_agos",
    "read_chains",
    "read_photobook_output",
    "read_rounds",
]

SAMPLE = Path(__file__).parent / "sample" / "made-up-dialogues.csv"


def load_corpus(corpus: "str | Path | pd.DataFrame | Corpus", pictures: str | Path | None = None) -> Corpus:
    """Read `"agos"`, `"photobook"`, `"sample"` or a table, whose `pictures` default to the folder of that name."""
    folder = Path(pictures).expanduser() if pictures else None
    if isinstance(corpus, Corpus):
        return corpus
    if hasattr(corpus, "itertuples"):
        return read_table(corpus, folder)
    if not isinstance(corpus, str | PathLike):
        raise RegnbError(
            f'corpus is a {type(corpus).__name__}. Give a name such as "sample", a path or a pandas table.'
        )
    if corpus == "agos":
        return read_agos(folder)
    if corpus == "photobook":
        return read_photobook(folder)
    return read_table(SAMPLE if corpus == "sample" else Path(corpus).expanduser(), folder)


def is_absent(corpus: str) -> bool:
    """Whether this names a public corpus that has not been downloaded."""
    return (corpus == "agos" and not has_agos()) or (corpus == "photobook" and not has_photobook())
