"""Folders of version 1 stored neither a game's orders nor its pictures' checksums.

They worked the orders out from the pictures' bytes. That is done here for the last time, if those have not changed.
"""

import logging
import random
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.games.game import SIDES, Board, Game, Trial
from regnb.play import PICTURES, Plan, checksum, listing
from regnb.play.store import DATABASE, Store
from regnb.records.atomic import writing

ORIGINALS = "pictures-private"
CHANGED = (
    "A picture of {board} in {folder} may have changed since the games were played, and this older folder needs the "
    "very same bytes to tell what each trial's target was. Nothing was changed. Copy the pictures in again from your "
    "originals, and start `regnb play` once as you did before. If you exported after the change, first move that "
    "export's files elsewhere."
)


class _Played(NamedTuple):
    game: Game
    picks: list[tuple[int, str]]
    """Each with its trial's place."""


def upgrade(plan: Plan, given: Sequence[Board]) -> None:
    """`given` has the user's own pictures, if they are at hand. If this is cut off, it can be done again."""
    copies, aside = plan.folder / PICTURES, plan.folder / ORIGINALS
    if plan.deal and not aside.exists():
        played = _read_games(plan)
        for board in {own.game.board.name for own in played.values() if own.picks}:
            if not _is_unchanged(plan, {id: own for id, own in played.items() if own.game.board.name == board}, given):
                raise RegnbError(CHANGED.format(board=board, folder=copies))
        with closing(Store(plan)) as store:
            for id, own in played.items():
                store.keep_orders(id, own.game)
        with writing(aside):
            copies.rename(aside)
        logging.getLogger("regnb").info("%s loses its metadata. The pictures as they were are in %s.", copies, aside)
    plan.keep([replace(board, pictures=_within(aside, board)) for board in plan.boards.values()])


def _within(folder: Path, board: Board) -> tuple[Picture, ...]:
    return tuple(Picture(picture.id, folder / Path(str(picture.path)).name) for picture in board.pictures)


def _read_games(plan: Plan) -> dict[int, _Played]:
    path, played = plan.folder / DATABASE, {}
    try:
        with closing(sqlite3.connect(path)) as database:
            for id, board, seed in database.execute("SELECT id, board, seed FROM games").fetchall():
                picks = database.execute("SELECT trial, pick FROM actions WHERE game = ? AND pick NOT NULL", [id])
                played[id] = _Played(_ordered(plan, plan.boards[board], seed), picks.fetchall())
    except sqlite3.Error as error:
        raise RegnbError(f"{path}: {error}.") from error
    return played


def _ordered(plan: Plan, board: Board, seed: int) -> Game:
    """By version 1's own shuffle, whatever `Game` has come to do."""
    pictures = sorted(board.pictures, key=checksum)
    contents = list(map(checksum, pictures))

    def shuffled(purpose: str) -> list[Picture]:
        return random.Random(f"{seed} {purpose} {contents}").sample(pictures, len(pictures))

    game = Game(board, plan.rules.rounds)
    game.trials = [
        Trial(number, target, SIDES[plan.rules.role == "both" and number % 2 == 0])
        for number in range(1, plan.rules.rounds + 1)
        for target in shuffled(f"round {number}")
    ]
    first, second = map(shuffled, SIDES)
    orders = first, second if second != first else [*first[1:], first[0]]
    game.views = {side: {str(n): p for n, p in enumerate(own, 1)} for side, own in zip(SIDES, orders, strict=True)}
    return game


def _is_unchanged(plan: Plan, played: dict[int, _Played], given: Sequence[Board]) -> bool:
    """Whether something speaks for one board's pictures, and nothing against them."""
    from scipy.stats import binom

    from regnb.records.tables import read_results

    export, board = plan.folder / "games.jsonl", next(iter(played.values())).game.board
    targets = {(f"game{id}", n): t.target.id for id, own in played.items() for n, t in enumerate(own.game.trials, 1)}
    rows = read_results(export).to_dict("records") if export.exists() else []
    agreeing = [targets[key] == row["target"] for row in rows if (key := (row["game"], row["trial"])) in targets]
    if not all(agreeing):
        return False
    if given and listing(given) == plan.rules.pictures:
        originals = {picture.id: picture for own in given for picture in own.pictures}
        return all(checksum(picture) == checksum(originals[picture.id]) for picture in board.pictures)
    # Another byte gives quite other targets, which the picks would meet only by chance.
    hits = [own.game.trials[place].target.id == pick for own in played.values() for place, pick in own.picks]
    beyond_chance = binom.sf(sum(hits) - 1, len(hits), 1 / len(board.pictures)) < 1e-4
    return bool(agreeing) or beyond_chance or listing(_as_given(plan)) == plan.rules.pictures


def _as_given(plan: Plan) -> list[Board]:
    """The boards as they were listed before the deal, unless that left a picture out."""
    boards = list(plan.boards.values())
    heap = sorted((picture for board in boards for picture in board.pictures), key=lambda p: Path(str(p.path)))
    return [Board("heap", tuple(heap))] if plan.rules.board_size else boards
