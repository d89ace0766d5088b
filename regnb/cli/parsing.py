"""What the commands share."""

import argparse
from collections.abc import Callable
from typing import Any

from regnb.settings import Settings

Report = dict[str, Any]

CORPUS = "agos, photobook, sample or the path of a table"


def command(
    commands: Any,
    run: Callable[[argparse.Namespace], Any],
    summary: str,
    *,
    pictures: bool = False,
    precision: str = "",
    under: str = "",
) -> argparse.ArgumentParser:
    """Add the command that has `run`'s name. One that is given a default `precision` runs models."""
    sub = commands.add_parser(under + run.__name__, help=summary, description=summary, allow_abbrev=False)
    sub.set_defaults(run=run)
    sub.add_argument("--json", action="store_true", help="print only JSON on standard output")
    if pictures:
        sub.add_argument("--pictures", metavar="DIR", help="default: the folder `pictures` beside the table")
    if precision:
        sub.add_argument("--device", default=Settings.device, help="auto, cpu, mps, cuda or cuda:N")
        sub.add_argument("--precision", default=precision, help="auto, float32, bfloat16 or nf4 (default: %(default)s)")
    return sub
