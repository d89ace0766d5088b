"""What the commands share."""

import argparse
from collections.abc import Callable
from typing import Any

from regnb.settings import NAMES, Settings

Report = dict[str, Any]

CORPUS = "agos, photobook, sample or the path of a table"
PARTNER = ("speaker", "listener", "experience", "weights")
READER = "openai:MODEL, or a new folder to write the questions to, for a blind read that gives found_and_fine"
HELP = {
    "speaker": f"a chat model with vision, or openai:MODEL (default: {Settings.speaker}; the partner has its own)",
    "experience": "earlier games or marked dialogues, for the partner to learn from",
    "weights": "a folder from `regnb train partner`",
}


def add_settings(sub: argparse.ArgumentParser, *names: str) -> None:
    for name in names:
        sub.add_argument(f"--{name.replace('_', '-')}", help=HELP.get(name, f"default: {getattr(Settings, name)!r}"))


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """A speaker that the user names is the partner's too, even if it is the others' default."""
    given = {name: value for name, value in vars(args).items() if name in NAMES and value is not None}
    return given | ({"partner_speaker": given["speaker"]} if given.get("speaker", "partner") != "partner" else {})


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
