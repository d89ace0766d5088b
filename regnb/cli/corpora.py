"""`regnb check`, `regnb fetch` and `regnb mark`."""

import logging
from pathlib import Path
from typing import Any, Literal

from regnb.cli.parsing import CorpusName, Experience, Pictures, PlayerFlags, Players, Report
from regnb.corpus import load_corpus
from regnb.corpus.cautions import cautions
from regnb.settings import Settings, changed


def check(corpus: CorpusName, /, *, pictures: Pictures = None) -> Report:
    """Read a corpus and count what it holds."""
    data = load_corpus(corpus, pictures)
    data.check_pictures()
    for caution in cautions(data):
        logging.getLogger("regnb").warning("%s", caution)
    return data.counts()


def fetch(corpus: Literal["agos", "photobook", "mdc"], /) -> Report:
    """Download a corpus into $REGNB_DATA."""
    from regnb.corpus.download import fetch_agos, fetch_photobook
    from regnb.situated.download import fetch_mdc

    fetchers: dict[str, Any] = {"agos": fetch_agos, "photobook": fetch_photobook, "mdc": fetch_mdc}
    return fetchers[corpus]()


def mark(
    table: Path,
    /,
    *,
    output: Path,
    pictures: Pictures = None,
    experience: Experience = (),
    flags: Players = PlayerFlags(),
) -> Report:
    """Mark the mentions in a raw transcript, with the pictures they mean.

    Args:
        table: A table with the columns dialogue, speaker and text.
        output: The marked table, as CSV.
    """
    from regnb.evaluation.building import build_partner
    from regnb.partner.marking import mark_table  # loads torch

    folder = Path(pictures).expanduser() if pictures else None
    partner = build_partner(changed(Settings(), experience=experience, **flags.given()))
    counts = mark_table(table.expanduser(), folder, output.expanduser(), partner.parts, partner.experience)
    return {"table": str(output), **counts}
