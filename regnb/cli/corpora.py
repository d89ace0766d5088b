"""`regnb check`, `regnb fetch` and `regnb mark`."""

import argparse
import logging
from pathlib import Path
from typing import Any

from regnb.cli.parsing import CORPUS, PARTNER, Report, add_settings, command, given_settings
from regnb.corpus import load_corpus
from regnb.corpus.cautions import cautions
from regnb.settings import Settings, changed

logger = logging.getLogger("regnb")


def check(args: argparse.Namespace) -> Report:
    corpus = load_corpus(args.corpus, args.pictures)
    corpus.check_pictures()
    for caution in cautions(corpus):
        logger.warning("%s", caution)
    return corpus.counts()


def fetch(args: argparse.Namespace) -> Report:
    from regnb.corpus.download import fetch_agos, fetch_photobook
    from regnb.situated.download import fetch_mdc

    fetchers: dict[str, Any] = {"agos": fetch_agos, "photobook": fetch_photobook, "mdc": fetch_mdc}
    download = fetchers[args.corpus]()
    return vars(download) | {"folder": str(download.folder)}


def mark(args: argparse.Namespace) -> Report:
    from regnb.evaluation.building import build_partner
    from regnb.partner.marking import mark_table  # loads torch

    pictures = Path(args.pictures).expanduser() if args.pictures else None
    partner = build_partner(changed(Settings(), **given_settings(args)))
    counts = mark_table(args.table.expanduser(), pictures, args.output.expanduser(), partner.parts, partner.experience)
    return {"table": str(args.output), **counts}


def add_commands(commands: Any) -> None:
    command(commands, check, "Read a corpus and count what it holds.", pictures=True).add_argument(
        "corpus", help=CORPUS
    )
    command(commands, fetch, "Download a corpus into $REGNB_DATA.").add_argument(
        "corpus", choices=["agos", "photobook", "mdc"]
    )
    sub = command(commands, mark, "Mark the mentions in a raw transcript, with the pictures they mean.", pictures=True)
    sub.add_argument("table", type=Path, help="a table with the columns dialogue, speaker and text")
    sub.add_argument("--output", type=Path, required=True, metavar="FILE", help="the marked table, as CSV")
    sub.add_argument("--device", default=Settings.device, help="auto, cpu, mps, cuda or cuda:N")
    add_settings(sub, *PARTNER)
