"""`regnb games`."""

import json
from pathlib import Path
from typing import Annotated

import regnb
from regnb.cli.parsing import SEVERAL, Experience, PlayerFlags, Players, Reader, Report
from regnb.cli.reading import print_reader, print_rounds
from regnb.settings import ROUNDS, Settings


def games(
    *,
    director: Annotated[tuple[str, ...], SEVERAL] = ("partner",),
    matcher: str = Settings.judge,
    pictures: str | None = None,
    boards: str | None = None,
    rounds: int = ROUNDS,
    output: Path = Path("outputs/games"),
    reader: Reader = None,
    read_rounds: Annotated[tuple[int, ...], SEVERAL] = (),
    experience: Experience = (),
    allow_seen: bool = False,
    flags: Players = PlayerFlags(),
) -> list[Report]:
    """Let a director and a matcher play whole games.

    Args:
        director: One or more of partner (the default), recorded, openai:MODEL and module:object.
        matcher: A judge's name, partner, openai:MODEL or module:object.
        pictures: A folder that is one board, or the pictures of --boards.
        boards: photobook:dev, photobook:test, or a table whose contexts are the boards.
        read_rounds: The rounds that the reader reads, if not all.
        allow_seen: Play on boards that the partner learned from.
    """
    from regnb.games import by_round

    options = {"pictures": pictures, "rounds": rounds, "output": output, "reader": reader, "read_rounds": read_rounds}
    settings = {"experience": experience, "allow_seen": allow_seen, **flags.given()}
    table = by_round(regnb.play_games(director, matcher, boards, **options, **settings))
    print_rounds(table)
    print(f"\nThe intervals, the games and their replay are in {output}.")
    print_reader(reader)
    return json.loads(table.to_json(orient="records"))
