"""`regnb check` and `regnb fetch`."""

import argparse
import logging
from typing import Any

from regnb.cli.parsing import CORPUS, Report, command
from regnb.corpus import load_corpus
from regnb.corpus.cautions import cautions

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


def add_commands(commands: Any) -> None:
    command(commands, check, "Read a corpus and count what it holds.", pictures=True).add_argument(
        "corpus", help=CORPUS
    )
    command(commands, fetch, "Download a corpus into $REGNB_DATA.").add_argument(
        "corpus", choices=["agos", "photobook", "mdc"]
    )
