"""`regnb mark`."""

import argparse
from pathlib import Path
from typing import Any

from regnb.cli.parsing import Report, command
from regnb.settings import Settings


def mark(args: argparse.Namespace) -> Report:
    from regnb.partner.marking import mark_table  # loads torch
    from regnb.partner.parts import shared_parts

    pictures = Path(args.pictures).expanduser() if args.pictures else None
    counts = mark_table(args.table.expanduser(), pictures, args.output.expanduser(), shared_parts(args.device, None))
    return {"table": str(args.output), **counts}


def add_commands(commands: Any) -> None:
    sub = command(commands, mark, "Mark the mentions in a raw transcript, with the pictures they mean.", pictures=True)
    sub.add_argument("table", type=Path, help="a table with the columns dialogue, speaker and text")
    sub.add_argument("--output", type=Path, required=True, metavar="FILE", help="the marked table, as CSV")
    sub.add_argument("--device", default=Settings.device, help="auto, cpu, mps, cuda or cuda:N")
