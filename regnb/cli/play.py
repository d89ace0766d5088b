"""`regnb play`, and its steps."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from regnb.cli.games import FLAGS
from regnb.cli.parsing import PARTNER, Report, command
from regnb.cli.study import add_address, add_names
from regnb.errors import RegnbError, needs_extra
from regnb.settings import ROUNDS, Settings, changed

MOST = {"rounds": 100, "boards": 100, "places": 1000}
SETTINGS = [name for name in (*PARTNER, *FLAGS) if name != "experience"]  # which takes several here


def play(args: argparse.Namespace) -> Report:
    with needs_extra("study"):
        from regnb.play.app import serve
    from regnb.play import Rules, listing, open_plan
    from regnb.play.dealing import read_source
    from regnb.play.lobby import Hosting
    from regnb.records.cache import digest

    for name, most in MOST.items():
        if not 1 <= getattr(args, name) <= most:
            raise RegnbError(f"--{name} is {getattr(args, name)}; it must be from 1 to {most}.")
    if args.participants and not args.output:
        raise RegnbError("--participants needs --output: a folder for the consent text and the games.")
    settings = changed(Settings(), **{name: vars(args)[name] for name in SETTINGS if vars(args)[name] is not None})
    experience = [str(path.resolve()) if (path := Path(e).expanduser()).exists() else e for e in args.experience]
    hosting = Hosting(args.player or ["partner"], args.places, experience, args.learn, settings=settings)
    given, size = read_source(args.photos, args.pictures, args.board_size)
    design = {name: vars(args)[name] for name in ("role", "rounds", "boards", "participants")}
    rules = Rules(pictures=listing(given), board_size=size, **design)
    name = digest(rules.model_dump(), hosting.players, experience, args.learn)[:8]
    plan = open_plan(Path(args.output or f"outputs/play/{name}").expanduser(), rules, given)
    with redirect_stdout(sys.stderr):  # a user's player may print
        serve(plan, given, hosting, args.host, args.port, args.address)
    return {"games": str(plan.folder)}


def export(args: argparse.Namespace) -> Report:
    from regnb.play import read_plan
    from regnb.play.export import export_games

    return export_games(read_plan(args.games))


def withdraw(args: argparse.Namespace) -> Report:
    from regnb.play import export, read_plan

    return export.withdraw(read_plan(args.games), args.reference)


def links(args: argparse.Namespace) -> Report:
    from regnb.pages.visits.links import personal_links
    from regnb.play import read_plan

    return {"links": personal_links(read_plan(args.games).secret, args.address, args.names)}


STEPS = {
    export: "Write a folder's games as tables.",
    withdraw: "Delete one participant from the games and their export, for good.",
    links: "Print personal links to the games, which work in any browser.",
}


def with_step(arguments: Sequence[str]) -> list[str]:
    """`play export` is one command, since argparse cannot take either a step or a folder in one place."""
    step = " ".join(arguments[:2])
    return [step, *arguments[2:]] if step in (f"play {run.__name__}" for run in STEPS) else list(arguments)


def add_commands(commands: Any) -> None:
    sub = command(commands, play, "Play with the partner in a browser, or let participants play.")
    sub.epilog = "See also: regnb play export, regnb play withdraw and regnb play links."
    sub.add_argument("photos", help="a folder of pictures, sample, photobook:dev, or a table whose contexts are boards")
    sub.add_argument("--pictures", metavar="DIR", help="a table's pictures (default: the folder `pictures` beside it)")
    sub.add_argument("--output", metavar="DIR", help="where the games are kept (default: under outputs/play)")
    sub.add_argument("--participants", action="store_true", help="add consent, three questions and a completion code")
    players = "one or more of partner, openai:MODEL and module:object (default: partner)"
    sub.add_argument("--player", nargs="+", action="extend", help=players)
    roles = ["director", "matcher", "both"]
    sub.add_argument("--role", default="both", choices=roles, help="the person's (default: both, in turn by round)")
    sub.add_argument("--rounds", type=int, default=ROUNDS, help="default: %(default)s")
    sub.add_argument("--boards", type=int, default=1, metavar="N", help="how many a person plays (default: 1)")
    sub.add_argument("--board-size", type=int, metavar="N", help="default: 4, or all of a folder of up to 9")
    known = "saved games or marked tables that the partner knows"
    sub.add_argument("--experience", nargs="+", action="extend", default=[], metavar="TABLE", help=known)
    sub.add_argument("--learn", action="store_true", help="finished games become experience for later ones")
    sub.add_argument("--places", type=int, default=10, metavar="N", help="games at once (default: %(default)s)")
    add_address(sub)
    for name in SETTINGS:
        sub.add_argument(f"--{name.replace('_', '-')}", help=f"default: {getattr(Settings, name)!r}")

    steps = {run: command(commands, run, summary, under="play ") for run, summary in STEPS.items()}
    for sub in steps.values():
        sub.add_argument("games", help="the folder that was given as --output")
    steps[withdraw].add_argument("reference", help="the one that they were shown, or their `participant` in the export")
    add_names(steps[links])
