"""The `regnb` command. Each function here is a command, and cyclopts makes its flags from the signature."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout

from cyclopts import App, CycloptsError, Parameter

from regnb.cli import corpora, experiments, games, play, reading, scores, study
from regnb.cli.parsing import Report
from regnb.errors import RegnbError
from regnb.progress import report_progress

app = App(
    name="regnb",
    help="Referring expression generation in dialogue.",
    help_epilogue="With --json, a command prints only JSON on standard output.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.command(App(name="play", default_command=play.play))
app.command(App(name="study", help="Run a human evaluation."))
COMMANDS: list[tuple[App, list[Callable[..., object]]]] = [
    (app, [scores.compare, scores.mentions, scores.score, games.games, reading.read]),
    (app, [corpora.check, corpora.fetch, corpora.mark, experiments.train, experiments.notebooks, experiments.sweep]),
    (app["play"], [play.export, play.withdraw, play.links]),
    (app["study"], [study.build, study.serve, study.links, study.limesurvey, study.export, study.withdraw]),
]
for parent, commands in COMMANDS:
    for command in commands:
        parent.command(command)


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
    words = sys.argv[1:] if arguments is None else arguments
    as_json = "--json" in words
    report_progress()
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):  # where tables and users' own prints go
            report = app([word for word in words if word != "--json"], exit_on_error=False, print_error=False)
    except (RegnbError, CycloptsError) as error:
        print(f"regnb: {error}", file=sys.stderr)
        return 1 if isinstance(error, RegnbError) else 2
    if as_json:
        print(json.dumps(report))
    elif isinstance(report, dict):  # a command that reports a table has printed it
        print(readable(report))
    return 1 if isinstance(report, dict) and report.get("failed") else 0
