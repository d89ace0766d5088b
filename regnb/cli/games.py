"""`regnb games`."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import regnb
from regnb.cli.parsing import PARTNER, READER, Report, add_settings, command, given_settings
from regnb.cli.reading import print_reader, print_rounds
from regnb.settings import ROUNDS, Settings

FLAGS = ("seed", "device", "service_url", "service_options", "service_budget")


def games(args: argparse.Namespace) -> list[Report]:
    from regnb.games import by_round

    given = given_settings(args)
    options = {"pictures": args.pictures, "rounds": args.rounds, "output": args.output}
    options |= {"reader": args.reader, "read_rounds": args.read_rounds}
    with redirect_stdout(sys.stderr):  # a user's player may print
        table = by_round(regnb.play_games(args.director or "partner", args.matcher, args.boards, **options, **given))
    if not args.json:
        print_rounds(table)
        print(f"\nThe intervals, the games and their replay are in {args.output}.")
        print_reader(args.reader)
    return json.loads(table.to_json(orient="records"))


def add_commands(commands: Any) -> None:
    sub = command(commands, games, "Let a director and a matcher play whole games.")
    players = "partner, openai:MODEL or module:object"
    directors = f"one or more of recorded, {players} (default: partner)"
    sub.add_argument("--director", nargs="+", action="extend", metavar="PLAYER", help=directors)
    matchers = f"a judge's name, {players} (default: %(default)s)"
    sub.add_argument("--matcher", default=Settings.judge, metavar="PLAYER", help=matchers)
    sub.add_argument("--pictures", metavar="DIR", help="a folder that is one board, or the pictures of --boards")
    sub.add_argument("--boards", help="photobook:dev, photobook:test, or a table whose contexts are the boards")
    sub.add_argument("--rounds", type=int, default=ROUNDS, help="default: %(default)s")
    sub.add_argument("--output", type=Path, default="outputs/games", metavar="DIR", help="default: %(default)s")
    sub.add_argument("--reader", help=READER)
    sub.add_argument("--read-rounds", type=int, nargs="+", default=(), metavar="N", help="default: all")
    sub.add_argument("--allow-seen", action="store_true", help="play on boards that the partner learned from")
    add_settings(sub, *PARTNER, *FLAGS)
