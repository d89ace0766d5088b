"""The players that people meet. Importing this takes seconds, so it happens behind the first page."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.evaluation.building import build_listener
from regnb.games.game import Board, Player
from regnb.games.players import RECORDED, Entrant, entrant
from regnb.games.record import as_corpus, trials_of
from regnb.play.store import PERSON, Entry, Store
from regnb.records.atomic import write_files
from regnb.records.sheets import csv_bytes
from regnb.settings import Settings, changed

LEARNED = ".learned-{}.csv"


class Players:
    """`names` has the name in the export for each of those that were asked for."""

    def __init__(self, store: Store, players: Sequence[str], settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._entrants: dict[tuple[str, ...], Entrant] = {}
        if RECORDED in players:
            raise RegnbError(f"{RECORDED} plays only in `regnb games`, as it cannot answer a person.")
        self.names = {player: self._kept(player, ()).name for player in players}
        if len(set(self.names.values())) < len(players):
            raise RegnbError("Two players have the same name, so the export could not tell them apart.")

    def new(self, player: str, experience: Sequence[str], board: Board, pictures: dict[str, Path]) -> Player:
        return self._kept(player, experience).on(board)(pictures)

    def of(self, entry: Entry, pictures: dict[str, Path]) -> Player:
        """A game's player, with the experience that it began with, but for games that have been withdrawn."""
        store, board = self._store, self._store.plan.boards[entry.board]
        if not (learned := [other for other in store.entries() if other.id in store.learned(entry)]):
            return self.new(entry.player, entry.experience, board, pictures)
        table = store.plan.folder / LEARNED.format(entry.id)  # beside the folder of pictures, as a corpus must be
        write_files({table: csv_bytes(as_corpus(trials(store, learned)))})
        try:
            return self._entrant(entry.player, (*entry.experience, str(table))).on(board)(pictures)
        finally:
            table.unlink(missing_ok=True)

    def embed(self, pictures: Sequence[Picture]) -> np.ndarray:
        """By a listener of its own, whose weights go when it is done."""
        return build_listener(self._settings).embed_pictures(pictures)

    def _kept(self, player: str, experience: Sequence[str]) -> Entrant:
        if (key := (player, *experience)) not in self._entrants:
            self._entrants[key] = self._entrant(player, experience)
        return self._entrants[key]

    def _entrant(self, player: str, experience: Sequence[str]) -> Entrant:
        settings = changed(self._settings, experience=tuple(experience)) if experience else self._settings
        return entrant(player, "matcher" if self._store.plan.rules.role == "director" else "director", settings)


def trials(store: Store, entries: Iterable[Entry]) -> pd.DataFrame:
    """The trials of these games that have ended."""
    tables = []
    for entry in entries:
        players = dict(zip(store.plan.rules.sides, (PERSON, entry.name), strict=True))
        tables.append(trials_of(store.game(entry), f"game{entry.id}", players))
    return pd.concat([table for table in tables if len(table)] or [pd.DataFrame()], ignore_index=True)
