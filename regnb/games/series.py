"""Games between programs: each director plays each board with one matcher."""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.evaluation.reader import reader_of
from regnb.evaluation.reader.questions import about_trials
from regnb.games.boards import MAX_ROUNDS, Boards, load_boards
from regnb.games.game import SIDES, Action, Board, Game, PlayerFailed, Seat
from regnb.games.players import RECORDED, Entrant, entrant
from regnb.games.record import FILES, report_files, trials_of
from regnb.models.replies import Unanswered
from regnb.progress import progress
from regnb.records.cache import Cache, digest
from regnb.records.folder import Folder
from regnb.settings import ROUNDS, Settings, changed, used

if TYPE_CHECKING:
    from regnb.partner.measures import Replaying

PICTURES = "pictures"

Pair = tuple[Entrant, Entrant]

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
    partner = next((player.partner for player in (*directing, matching) if player.partner), None)
    replayed = any(director.signature == RECORDED for director in directing)
    dealt = load_boards(boards, pictures, chains=replayed or bool(partner))
    shown = {picture for board in dealt for picture in board.pictures}
    if partner:
        _refuse_learned(partner, dealt, replayed)
        partner.experience.report(shown)
    games = [(game, (director, matching)) for director in directing for game in _games(director, dealt, rounds, chosen)]

    run = {"directors": [d.signature for d in directing], "matcher": matching.signature, "rounds": rounds}
    roles = ["partner", "listener"] if partner else []
    run |= {name: value for name, value in used(chosen, roles).items() if name in settings}
    folder = None if output is None else Folder(output, [run, [_identity(game) for game, _ in games]])
    if folder:
        _check_output(folder, boards, shown)
    keys = [
        digest("Whole game", _identity(game), [(p.name, p.signature) for p in pair], repr(chosen))
        for game, pair in games
    ]
    with progress("Games", sum(len(game.trials) for game, _ in games)) as bar:
        for (game, pair), key in zip(games, keys, strict=True):
            _play(game, pair, key, bar.update)

    trials = _table(games)
    if reading:
        trials = reading.read(trials, about_trials(trials, shown, read_rounds))
    if folder:
        run["models"] = {player.name: player.models for player in (*directing, matching) if player.models}
        files = report_files(trials, shown, run) | {f"{PICTURES}/{p.id}.png": p.plain() for p in shown}
        for game, _ in games:
            game.check_pictures()
        folder.write(files, keep=True)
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


def _refuse_learned(partner: "Replaying", boards: Sequence[Board], replayed: bool) -> None:
    """Experience of the same pictures is fair, unless the very words that it holds are played again."""
    from regnb.partner.models.cards import refuse_seen

    dialogues = {dialogue for board in boards for dialogue in board.dialogues}
    if replayed:
        partner.experience.refuse(dialogues)
    if not partner.allow_seen:
        refuse_seen(dialogues, partner.parts.folder)


def _games(director: Entrant, boards: Sequence[Board], rounds: int, chosen: Settings) -> list[Game]:
    games = [Game(board, rounds, chosen.seed, director.signature == RECORDED) for board in boards]
    if not any(game.trials for game in games):
        raise RegnbError(f"{RECORDED} has no words for these pictures. Give boards from a marked table.")
    return [game for game in games if game.trials]


def _check_output(folder: Folder, boards: Boards, shown: set[Picture]) -> None:
    """Writing sets aside what is in its way, which must be neither the boards nor the user's pictures."""
    home = folder.path.resolve()
    if isinstance(boards, str | Path) and Path(boards).expanduser().resolve() in [home / name for name in FILES]:
        raise RegnbError(f"{boards} holds the boards, and games write a file of that name. Choose another output.")
    sources = {Path(str(picture.path)).parent.resolve() for picture in shown}
    if (home / PICTURES).resolve() in sources or folder.others_in(PICTURES):
        raise RegnbError(
            f"{folder.path / PICTURES} holds your own pictures, where games put copies. Choose another output."
        )
    folder.check([*FILES, f"{PICTURES}/copy.png"])


def _identity(game: Game) -> str:
    board = game.board
    return digest(board.name, [(p.id, p, board.chains.get(p)) for p in board.pictures], game.rounds, game.seed)


def _play(game: Game, pair: Pair, key: str, advance: Any) -> None:
    """A game without a failure stays in the cache until its run has ended, so that a stopped run goes on after it."""
    if stored := Cache().read(key):
        game.actions = [Action(*fields) for fields in json.loads(stored)]
        advance(game.place)
        return
    game.check_pictures()
    seats = {side: Seat(game, side, player.on(game.board)) for side, player in zip(SIDES, pair, strict=True)}
    while side := game.turn:
        try:
            game.actions.append(seats[side].move())
        except (PlayerFailed, Unanswered) as error:
            game.actions.append(game.failure(f"{pair[SIDES.index(side)].name}: {error}"))
        advance(int(game.actions[-1].ends_trial))
    for seat in seats.values():
        with suppress(PlayerFailed):  # after the last outcome there is no trial left to lose
            seat.follow()
    game.check_pictures()
    failures = [action.failure for action in game.actions if action.failure]
    if len(failures) == len(game.trials) > 1:
        raise RegnbError(f"Every trial on {game.board.name} failed. Mend this, and run again to go on: {failures[0]}")
    if not failures:
        Cache().write({key: json.dumps(game.actions).encode()})


def _table(games: Sequence[tuple[Game, Pair]]) -> pd.DataFrame:
    tables = [
        trials_of(game, f"game{number}", dict(zip(SIDES, (player.name for player in pair), strict=True)))
        for number, (game, pair) in enumerate(games, 1)
    ]
    trials = pd.concat(tables, ignore_index=True)
    if failures := [cause for cause in trials["failure"] if cause]:
        if len(failures) == len(trials):
            raise RegnbError(f"Every trial failed. The first: {failures[0]}")
        logger.warning(
            "%d of %d trials failed, and are in no figure. The first: %s", len(failures), len(trials), failures[0]
        )
    if unpicked := sum(trials["pick"] == "") - len(failures):
        logger.warning("%d of %d trials ended with no picture named, and are misses.", unpicked, len(trials))
    return trials
