"""The `regnb` command: it parses arguments, calls the library and prints."""

import argparse
import json
import sys
from collections.abc import Sequence

from regnb.cli import corpora, experiments, games, play, reading, scores, study
from regnb.cli.parsing import Report
from regnb.errors import RegnbError
from regnb.progress import report_progress


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="regnb", description="Referring expression generation in dialogue.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (scores, games, reading, play, corpora, experiments, study):
        module.add_commands(commands)
    return parser


def readable(report: Report) -> str:
    lines = []
    for name, value in report.items():
        if isinstance(value, dict):
            lines += [f"{name:<12} {len(value)}", *(f"  {item}: {cause}" for item, cause in value.items())]
        else:
            shown = f"{value:.3f}" if isinstance(value, float) else value
            lines.append(f"{name:<12} {'-' if shown is None else shown}")
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(play.with_step(sys.argv[1:] if arguments is None else arguments))
    report_progress()
    try:
        report = args.run(args)
    except RegnbError as error:
        print(f"regnb: {error}", file=sys.stderr)
        return 1
    if args.json:
        print(json.dumps(report))
    elif isinstance(report, dict):  # a command that reports a table has printed it
        print(readable(report))
    return 1 if "failed" in report and report["failed"] else 0
