"""`regnb mark`."""

import argparse
from pathlib import Path
from typing import Any

from regnb.cli.parsing import PARTNER, Report, add_settings, command, given_settings
from regnb.corpus import Corpus
from regnb.settings import Settings, changed


def mark(args: argparse.Namespace) -> Report:
    from regnb.evaluation.stages import Stages
    from regnb.partner.marking import mark_table  # loads torch

    pictures = Path(args.pictures).expanduser() if args.pictures else None
    partner = Stages(changed(Settings(), **given_settings(args)), Corpus("", (), ())).partner()
    counts = mark_table(args.table.expanduser(), pictures, args.output.expanduser(), partner.parts, partner.experience)
    return {"table": str(args.output), **counts}


def add_commands(commands: Any) -> None:
    sub = command(commands, mark, "Mark the mentions in a raw transcript, with the pictures they mean.", pictures=True)
    sub.add_argument("table", type=Path, help="a table with the columns dialogue, speaker and text")
    sub.add_argument("--output", type=Path, required=True, metavar="FILE", help="the marked table, as CSV")
    sub.add_argument("--device", default=Settings.device, help="auto, cpu, mps, cuda or cuda:N")
    add_settings(sub, *PARTNER)
