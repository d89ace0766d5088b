"""Games between programs: each director plays each board with one matcher."""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.errors import OverBudget, RegnbError
from regnb.evaluation.reader import reader_of
from regnb.evaluation.reader.questions import about_trials
from regnb.games.boards import Boards, load_boards
from regnb.games.game import SIDES, Action, Game, Seat
from regnb.games.players import RECORDED, Entrant, entrant
from regnb.games.record import FILES, report_files, trials_of
from regnb.progress import progress
from regnb.records.cache import Cache, digest
from regnb.records.folder import Folder
from regnb.settings import ROUNDS, Settings, changed, used

MAX_ROUNDS = 100

logger = logging.getLogger("regnb")


def play_games(
    directors: Any,
    matcher: Any,
    boards: Boards = None,
    *,
    pictures: str | Path | None = None,
    rounds: int = ROUNDS,
    output: str | Path | None = None,
    reader: str | Path | None = None,
    read_rounds: Sequence[int] = (),
    **settings: Any,
) -> pd.DataFrame:
    """A row for each trial. `directors` is a player, a list of them or a mapping from names; all meet the same orders.

    `boards` is "photobook:dev", "photobook:test" or a corpus. Without it, the folder `pictures` is one board.
    `settings` are those of `Settings`, such as `seed`. The tables, a figure and a page go into `output`.
    `reader` is `openai:MODEL` or a folder, for a blind read of the directors' words in `read_rounds`, or in all.
    """
    if not 1 <= rounds <= MAX_ROUNDS:
        raise RegnbError(f"rounds is {rounds}; it must be from 1 to {MAX_ROUNDS}.")
    chosen = changed(Settings(), **settings)
    if not all(1 <= number <= rounds for number in read_rounds):
        raise RegnbError(f"The rounds to read must be from 1 to {rounds}.")
    reading = reader_of(reader, chosen) if reader else None
    directing, matching = _directors(directors, chosen), entrant(matcher, "matcher", chosen)
    dealt = load_boards(boards, pictures, chains=any(director.signature == RECORDED for director in directing))
    games = []
    for director in directing:
        own = [Game(board, rounds, chosen.seed, director.signature == RECORDED) for board in dealt]
        if not any(game.trials for game in own):
            raise RegnbError(f"{RECORDED} has no words for these pictures. Give boards from a marked table.")
        games += [(game, (director, matching)) for game in own if game.trials]

    run = {"directors": [d.signature for d in directing], "matcher": matching.signature, "rounds": rounds}
    roles = ["partner", "listener"] * any(player.signature.startswith("partner,") for player in (*directing, matching))
    run |= {name: value for name, value in used(chosen, roles).items() if name in settings}
    folder = None if output is None else Folder(output, [run, [_identity(game) for game, _ in games]])
    if (
        folder
        and isinstance(boards, str | Path)
        and Path(boards).resolve() in [folder.path.resolve() / f for f in FILES]
    ):
        raise RegnbError(f"{boards} holds the boards, and games write a file of that name. Choose another output.")
    if folder:
        folder.check(FILES)
    if boards == "photobook:dev" and roles and not chosen.weights:
        logger.warning("The partner's shipped weights have seen PhotoBook's dev part, so these games flatter it.")
    keys = [
        digest("Game", _identity(game), [(p.name, p.signature) for p in pair], repr(chosen)) for game, pair in games
    ]
    with progress("Games", sum(len(game.trials) for game, _ in games)) as bar:
        for (game, pair), key in zip(games, keys, strict=True):
            _play(game, pair, key, bar.update)

    tables = [
        trials_of(game, f"game{number}", dict(zip(SIDES, (player.name for player in pair), strict=True)))
        for number, (game, pair) in enumerate(games, 1)
    ]
    trials = pd.concat(tables, ignore_index=True)
    if failures := [cause for cause in trials["failure"] if cause]:
        message = "%d of %d trials were lost because a player failed or named no picture. The first: %s"
        logger.warning(message, len(failures), len(trials), failures[0])
    shown = [picture for board in dealt for picture in board.pictures]
    if reading:
        trials = reading.read(trials, about_trials(trials, shown, read_rounds))
    if folder:
        folder.write(report_files(trials, shown, run), keep=True)
    for key in keys:
        Cache().drop(key)
    return trials


def _directors(listed: Any, chosen: Settings) -> list[Entrant]:
    if isinstance(listed, Mapping):
        return [entrant(player, "director", chosen)._replace(name=str(name)) for name, player in listed.items()]
    found = [entrant(each, "director", chosen) for each in (listed if isinstance(listed, list | tuple) else [listed])]
    if not found or len({director.name for director in found}) < len(found):
        raise RegnbError("List each director once, and at least one.")
    return found


def _identity(game: Game) -> str:
    board = game.board
    return digest(board.name, [(p.id, p, board.chains.get(p)) for p in board.pictures], game.rounds, game.seed)


def _play(game: Game, pair: tuple[Entrant, Entrant], key: str, advance: Any) -> None:
    """A finished game stays in the cache until its whole run has ended, so that a killed run goes on after it."""
    if stored := Cache().read(key):
        game.actions = [Action(*fields) for fields in json.loads(stored)]
        advance(game.place)
        return
    seats = {side: Seat(game, side, player.on(game.board)) for side, player in zip(SIDES, pair, strict=True)}
    while side := game.turn:
        try:
            game.act(seats[side].reply())
        except OverBudget:
            raise
        except Exception as error:  # a user's player may fail in any way
            game.fail(str(error) if isinstance(error, RegnbError) else f"{type(error).__name__}: {error}")
        advance(int(game.actions[-1].ends_trial))
    for seat in seats.values():
        with suppress(Exception):  # after the last outcome there is no trial left to lose
            seat.follow()
    Cache().write({key: json.dumps(game.actions).encode()})
