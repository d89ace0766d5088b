"""`regnb play`, and its steps."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Literal

from regnb.cli.parsing import (
    SEVERAL,
    Address,
    Experience,
    Host,
    Names,
    Pictures,
    PlayerFlags,
    Players,
    Reference,
    Report,
)
from regnb.errors import RegnbError, needs_extra
from regnb.settings import ROUNDS, Settings, changed


def play(
    photos: str,
    /,
    *,
    pictures: Pictures = None,
    output: str | None = None,
    participants: bool = False,
    player: Annotated[tuple[str, ...], SEVERAL] = ("partner",),
    role: Literal["director", "matcher", "both"] = "both",
    rounds: int = ROUNDS,
    boards: int = 1,
    board_size: int | None = None,
    experience: Experience = (),
    learn: bool = False,
    places: int = 10,
    host: Host = "127.0.0.1",
    port: int = 8000,
    address: Address = None,
    flags: Players = PlayerFlags(),
) -> Report:
    """Play with the partner in a browser, or let participants play.

    Args:
        photos: A folder of pictures, sample, photobook:dev, or a table whose contexts are boards.
        output: Where the games are kept, if not under outputs/play.
        participants: Add consent, three questions and a completion code.
        player: One or more of partner (the default), openai:MODEL and module:object.
        role: The person's. Both are taken in turn, by round.
        boards: How many a person plays.
        board_size: By default 4, or all of a folder of up to 9.
        learn: Finished games become experience for later ones.
        places: How many games may run at once.
    """
    with needs_extra("study"):
        from regnb.play.app import serve
    from regnb.play import Rules, listing, open_plan
    from regnb.play.dealing import read_source
    from regnb.play.lobby import Hosting
    from regnb.records.cache import digest

    for flag, count, most in ("rounds", rounds, 100), ("boards", boards, 100), ("places", places, 1000):
        if not 1 <= count <= most:
            raise RegnbError(f"--{flag} is {count}; it must be from 1 to {most}.")
    if participants and not output:
        raise RegnbError("--participants needs --output: a folder for the consent text and the games.")
    known = [str(path.resolve()) if (path := Path(name).expanduser()).exists() else name for name in experience]
    hosting = Hosting(list(player), places, known, learn, settings=changed(Settings(), **flags.given()))
    given, size = read_source(photos, pictures, board_size)
    rules = Rules(
        pictures=listing(given), board_size=size, role=role, rounds=rounds, boards=boards, participants=participants
    )
    name = digest(rules.model_dump(), hosting.players, known, learn)[:8]
    plan = open_plan(Path(output or f"outputs/play/{name}").expanduser(), rules, given)
    with redirect_stdout(sys.stderr):  # a user's player may print
        serve(plan, given, hosting, host, port, address)
    return {"games": str(plan.folder)}


def export(games: str, /) -> Report:
    """Write a folder's games as tables."""
    from regnb.play import read_plan
    from regnb.play.export import export_games

    return export_games(read_plan(games))


def withdraw(games: str, reference: Reference, /) -> Report:
    """Delete one participant from a folder's games and their export, for good."""
    from regnb.play import export, read_plan

    return export.withdraw(read_plan(games), reference)


def links(games: str, names: Names, /, *, address: str) -> Report:
    """Print personal links to a folder's games, which work in any browser."""
    from regnb.pages.visits.links import personal_links
    from regnb.play import read_plan

    return {"links": personal_links(read_plan(games).secret, address, names)}
