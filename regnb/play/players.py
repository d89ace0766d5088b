"""The players that people meet. Importing this takes seconds, so it happens behind the first page."""

import logging
import secrets
from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from regnb.corpus import Picture
from regnb.errors import RegnbError, ServiceError, cause_of
from regnb.evaluation.building import build_listener
from regnb.games.game import SIDES, Board, Game, NewPlayer, Seat
from regnb.games.players import RECORDED, Entrant, entrant
from regnb.games.record import trials_of
from regnb.models.connection import PICTURE_TOKENS
from regnb.play.store import PERSON, Entry, Store
from regnb.settings import Settings, changed, is_served

if TYPE_CHECKING:
    from regnb.partner.memory.experience import Experience

TRIAL_TOKENS = 100  # about what one trial adds to a served player's chat

logger = logging.getLogger("regnb")


class _Learned(NamedTuple):
    base: "Experience"
    games: frozenset[int]
    experience: "Experience"


class Players:
    """`names` has a name without any address for each of those that were asked for."""

    def __init__(self, store: Store, players: Sequence[str], experience: Sequence[str], settings: Settings) -> None:
        self._store, self._experience, self._settings = store, experience, settings
        self._entrants: dict[tuple[str, ...], Entrant] = {}
        self._learned = deque[_Learned](maxlen=8)  # several, since games do not start in the order that they began in
        if RECORDED in players:
            raise RegnbError(f"{RECORDED} plays only in `regnb games`, as it cannot answer a person.")
        self.names = {player: self._entrant(player, experience).name for player in players}
        if len(set(self.names.values())) < len(players):
            raise RegnbError("Two players have the same name, so the export could not tell them apart.")

    def check_boards(self) -> None:
        """Say how many pictures the experience covers, and refuse a budget that is too small for a game."""
        boards, budget = self._store.plan.boards.values(), self._settings.service_budget
        if "partner" in self.names and (partner := self._entrant("partner", self._experience).partner):
            partner.experience.report(picture for board in boards for picture in board.pictures)
        size = max(len(board.pictures) for board in boards)
        requests = size * self._store.plan.rules.rounds
        needed = sum(size * PICTURE_TOKENS + number * TRIAL_TOKENS for number in range(1, requests + 1))
        if needed > budget and any(map(is_served, self.names)):
            raise RegnbError(f"A game sends about {needed:,} tokens or more, and --service-budget is {budget:,}.")

    def described(self, player: str) -> dict[str, Any]:
        """For the store."""
        own = self._entrant(player, self._experience)
        return {"player": player, "name": own.name, "models": own.models}

    def of(self, entry: Entry) -> NewPlayer:
        """A game's player, with the experience that it began with, but for games that have been withdrawn."""
        own, board = self._entrant(entry.player, entry.experience), self._store.plan.boards[entry.board]
        self._store.note_models(entry, own.models)
        if not own.partner:
            return own.on(board)
        known: Any = {"experience": self._plus_learned(own.partner.experience, entry).on(board.pictures)}
        return partial(own.on(board), **known)

    def spare(self, player: str, board: Board | None = None) -> Any:
        """One that plays no game."""
        board = board or next(iter(self._store.plan.boards.values()))
        return Seat(Game(board, rounds=1), SIDES[0], self._entrant(player, self._experience).on(board)).player

    def answers(self, player: str) -> bool:
        """Whether its service is there. The number keeps the answer from coming out of the cache."""
        try:
            self.spare(player).reply(f"Any picture will do. {secrets.randbelow(10**9)}")
        except Exception as error:
            logger.error("%s failed: %s", self.names[player], cause_of(error))
            return not isinstance(error, ServiceError)
        return True

    def embed(self, pictures: Sequence[Picture]) -> np.ndarray:
        """By a listener of its own, whose weights go when it is done."""
        return build_listener(self._settings).embed_pictures(pictures)

    def _entrant(self, player: str, experience: Sequence[str]) -> Entrant:
        """A served one is new each time, so that each game has a budget of its own."""
        role = "matcher" if self._store.plan.rules.role == "director" else "director"
        if is_served(player):
            return entrant(player, role, self._settings)
        if (key := (player, *experience)) not in self._entrants:
            self._entrants[key] = entrant(player, role, changed(self._settings, experience=tuple(experience)))
        return self._entrants[key]

    def _plus_learned(self, base: "Experience", entry: Entry) -> "Experience":
        """Only the games that have finished since an earlier newcomer are read."""
        from regnb.partner.memory.experience import uses_in_trials  # loads torch

        store, wanted = self._store, set(self._store.learned(entry))
        games = {other.id: other for other in store.entries() if other.id in wanted}
        usable = [own for own in list(self._learned) if own.base is base and own.games <= games.keys()]
        nearest = max(usable, key=lambda own: len(own.games), default=_Learned(base, frozenset(), base))
        fresh = [other for id, other in games.items() if id not in nearest.games]
        pictures = {picture.id: picture for other in fresh for picture in store.plan.boards[other.board].pictures}
        experience = nearest.experience.plus(uses_in_trials(trials(store, fresh), pictures))
        self._learned.append(_Learned(base, frozenset(games), experience))
        return experience


def trials(store: Store, entries: Iterable[Entry]) -> pd.DataFrame:
    """The trials of these games that have ended."""
    tables = []
    for entry in entries:
        players = dict(zip(store.plan.rules.sides, (PERSON, entry.name), strict=True))
        tables.append(trials_of(store.game(entry), f"game{entry.id}", players))
    return pd.concat([table for table in tables if len(table)] or [pd.DataFrame()], ignore_index=True)
