"""Each sitting's games, their actions, and its ratings of the player."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from regnb.games.game import Action, Game
from regnb.pages.visits.store import BROWSERS, SITTINGS, STUDY, WITHDRAWN, Visit, Visits
from regnb.play import Plan

DATABASE = "games.sqlite"
# The player name by which experience knows words to be a person's.
PERSON = "person"
RATINGS = {
    "understood": "My partner and I understood each other.",
    "adapted": "My partner adapted to me as we went on.",
    "natural": "My partner played as a person would.",
}
_FIRST = (
    *(STUDY, SITTINGS.format(task="role"), BROWSERS, WITHDRAWN),
    # Games name each other by id, so the id of a withdrawn one must not come back.
    """CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT, sitting INTEGER NOT NULL REFERENCES sittings, board TEXT NOT NULL,
        player TEXT NOT NULL, name TEXT NOT NULL, seed INTEGER NOT NULL, experience TEXT NOT NULL,
        learned TEXT NOT NULL, started REAL NOT NULL, latest REAL NOT NULL, finished INTEGER NOT NULL)""",
    "CREATE INDEX games_by_sitting ON games (sitting)",
    """CREATE TABLE actions (
        game INTEGER NOT NULL REFERENCES games, step INTEGER NOT NULL, trial INTEGER NOT NULL, side TEXT NOT NULL,
        text TEXT NOT NULL, pick TEXT, failure TEXT NOT NULL, seconds REAL NOT NULL, time REAL NOT NULL,
        PRIMARY KEY (game, step)) WITHOUT ROWID""",
    """CREATE TABLE ratings (
        sitting INTEGER NOT NULL REFERENCES sittings, question TEXT NOT NULL, rating INTEGER NOT NULL,
        time REAL NOT NULL, PRIMARY KEY (sitting, question)) WITHOUT ROWID""",
)


class Entry(NamedTuple):
    """A game in the store."""

    id: int
    sitting: int
    board: str
    player: str
    """As it was asked for."""
    name: str
    """The player's in the export, which is without any service's address."""
    seed: int
    experience: Sequence[str]
    learned: Sequence[int]
    """The earlier games of this folder that the player had as experience too."""
    started: float
    latest: float
    finished: bool


@dataclass(frozen=True)
class Sitting(Visit):
    played: bool
    """Whether all its games are over. A participant has then still to rate the player."""


class Store(Visits[Sitting]):
    MIGRATIONS = (_FIRST,)
    ERASING = (
        "DELETE FROM actions WHERE game IN (SELECT id FROM games WHERE sitting = ?)",
        "DELETE FROM games WHERE sitting = ?",
        "DELETE FROM ratings WHERE sitting = ?",
    )

    def __init__(self, plan: Plan, clock: Callable[[], float] = time.time) -> None:
        self.plan = plan
        super().__init__(plan.folder / DATABASE, plan.secret, clock)

    def has_seen_all(self, person: str) -> bool:
        """A person takes part once, as they would bring the first game's names into the second."""
        return bool(person and self._rows("SELECT id FROM sittings WHERE person = ?", [person]))

    def entries(self, sitting: int | None = None) -> list[Entry]:
        """Of one sitting or of all, the oldest first."""
        which, values = ("true", []) if sitting is None else ("sitting = ?", [sitting])
        rows = map(Entry._make, self._rows(f"SELECT * FROM games WHERE {which} ORDER BY id", values))
        return [row._replace(experience=_listed(row.experience), learned=_listed(row.learned)) for row in rows]

    def game(self, entry: Entry) -> Game:
        query = "SELECT trial, side, text, pick, failure, seconds FROM actions WHERE game = ? ORDER BY step"
        actions, rules = [Action(*row) for row in self._rows(query, [entry.id])], self.plan.rules
        board = self.plan.boards[entry.board]
        return Game(board, rules.rounds, entry.seed, swapping=rules.role == "both", actions=actions)

    def players(self, entry: Entry) -> dict[str, str]:
        """Each side's name."""
        return dict(zip(self.plan.rules.sides, (PERSON, entry.name), strict=True))

    def times(self, entry: Entry) -> list[float]:
        return [when for [when] in self._rows("SELECT time FROM actions WHERE game = ? ORDER BY step", [entry.id])]

    def begin(
        self, sitting: int, board: str, player: str, name: str, seed: int, experience: Sequence[str], learn: bool
    ) -> None:
        with self._transaction() as database:
            learned = [entry.id for entry in self.entries() if entry.finished] if learn else []
            row = board, player, name, seed, json.dumps(experience), json.dumps(learned), self.clock(), self.clock()
            # Here and below, the sitting may have been withdrawn meanwhile.
            insert = "INSERT INTO games SELECT NULL, id, ?, ?, ?, ?, ?, ?, ?, ?, false FROM sittings WHERE id = ?"
            database.execute(insert, [*row, sitting])

    def add(self, entry: Entry, game: Game, now: float) -> None:
        """The game's last action."""
        with self._transaction() as database:
            row = len(game.actions) - 1, *game.actions[-1], now, entry.id
            database.execute("INSERT INTO actions SELECT id, ?, ?, ?, ?, ?, ?, ?, ? FROM games WHERE id = ?", row)
            database.execute("UPDATE games SET latest = ?, finished = ? WHERE id = ?", [now, not game.turn, entry.id])

    def rate(self, sitting: int, ratings: Mapping[str, int]) -> None:
        """Of two sets of ratings, the first stands."""
        rows = [(question, rating, self.clock(), sitting) for question, rating in ratings.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO ratings SELECT id, ?, ?, ? FROM sittings WHERE id = ?", rows)

    def ratings(self, sitting: int) -> dict[str, int]:
        return dict(self._rows("SELECT question, rating FROM ratings WHERE sitting = ?", [sitting]))

    def _neediest(self, person: str, patience: float) -> str | None:
        return None if self.has_seen_all(person) else self.plan.rules.role

    def _visit(self, *fields: Any) -> Sitting:
        sitting, rules = fields[0], self.plan.rules
        [[games]] = self._rows("SELECT count(*) FROM games WHERE sitting = ? AND finished", [sitting])
        moves = "SELECT count(*) FROM games JOIN actions ON game = id WHERE sitting = ? AND side = ?"
        [[answered]] = self._rows(moves, [sitting, rules.sides[0]])
        played = games == rules.boards
        finished = played and (not rules.participants or bool(self.ratings(sitting)))
        standing = answered, finished, played
        return Sitting(*fields + standing)


def _listed(stored: Any) -> list[Any]:
    return json.loads(stored)
