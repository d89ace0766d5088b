"""Each sitting's games, their actions, and its ratings of the player."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from regnb.errors import RegnbError
from regnb.games.game import Action, Game, Trial
from regnb.pages.visits.store import BROWSERS, SITTINGS, STUDY, WITHDRAWN, Visit, Visits
from regnb.play import Plan

DATABASE = "games.sqlite"
# The player name by which experience knows words to be a person's.
PERSON = "person"
MODELS = "speaker", "listener", "weights", "model"
THEN = ", then "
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
# What was played, which version 1 worked out again each time.
_SECOND = (
    "ALTER TABLE games ADD trials TEXT",
    "ALTER TABLE games ADD views TEXT",
    "ALTER TABLE games ADD models TEXT NOT NULL DEFAULT '{}'",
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
    models: dict[str, str]
    """What the player was made of, by `MODELS`."""
    experience: Sequence[str]
    started: float
    latest: float
    finished: bool


@dataclass(frozen=True)
class Sitting(Visit):
    played: bool
    """Whether all its games are over. A participant has then still to rate the player."""


class Store(Visits[Sitting]):
    MIGRATIONS = _FIRST, _SECOND
    ERASING = (
        "DELETE FROM actions WHERE game IN (SELECT id FROM games WHERE sitting = ?)",
        "DELETE FROM games WHERE sitting = ?",
        "DELETE FROM ratings WHERE sitting = ?",
    )

    def __init__(self, plan: Plan, clock: Callable[[], float] = time.time) -> None:
        self.plan = plan
        super().__init__(plan.folder / DATABASE, plan.secret, clock)

    def entries(self, sitting: int | None = None) -> list[Entry]:
        """Of one sitting or of all, the oldest first."""
        which, values = ("true", []) if sitting is None else ("sitting = ?", [sitting])
        rows = self._rows(f"SELECT {', '.join(Entry._fields)} FROM games WHERE {which} ORDER BY id", values)
        return [Entry._make([*row[:5], *map(json.loads, row[5:7]), *row[7:]]) for row in rows]

    def learned(self, entry: Entry) -> list[int]:
        """The earlier games of this folder that the player had as experience too."""
        return self._stored(entry, "learned")

    def game(self, entry: Entry) -> Game:
        """With its trials and each side's view as they were played."""
        query = "SELECT trial, side, text, pick, failure, seconds FROM actions WHERE game = ? ORDER BY step"
        actions, board = [Action(*row) for row in self._rows(query, [entry.id])], self.plan.boards[entry.board]
        game, pictures = Game(board, self.plan.rules.rounds, actions=actions), {p.id: p for p in board.pictures}
        game.trials = [Trial(number, pictures[id], director) for number, id, director in self._stored(entry, "trials")]
        views = self._stored(entry, "views")
        game.views = {side: {number: pictures[id] for number, id in view.items()} for side, view in views.items()}
        return game

    def times(self, entry: Entry) -> list[float]:
        return [when for [when] in self._rows("SELECT time FROM actions WHERE game = ? ORDER BY step", [entry.id])]

    def begin(
        self, sitting: int, board: str, seed: int, player: Mapping[str, Any], experience: Sequence[str], learn: bool
    ) -> None:
        """`player` has the `player`, `name` and `models` of an `Entry`."""
        rules = self.plan.rules
        game = Game(self.plan.boards[board], rules.rounds, seed, swapping=rules.role == "both")
        with self._transaction() as database:
            learned = [id for [id] in self._rows("SELECT id FROM games WHERE finished")] if learn else []
            row = {**player, "sitting": sitting, "board": board, "seed": seed, "now": self.clock(), **_orders(game)}
            lists = {"experience": experience, "learned": learned, "models": player["models"]}
            # Here and below, the sitting may have been withdrawn meanwhile.
            database.execute(
                "INSERT INTO games SELECT NULL, id, :board, :player, :name, :seed, :experience, :learned, :now, :now, "
                "false, :trials, :views, :models FROM sittings WHERE id = :sitting",
                row | {name: json.dumps(value) for name, value in lists.items()},
            )

    def note_models(self, entry: Entry, models: Mapping[str, str]) -> None:
        """After a restart, a game may go on with other models than it began with."""
        noted = dict(entry.models)
        for role, model in models.items():
            if (before := noted.get(role, "unknown")).rpartition(THEN)[2] != model:
                noted[role] = f"{before}{THEN}{model}"
        if noted != entry.models:
            with self._transaction() as database:
                database.execute("UPDATE games SET models = ? WHERE id = ?", [json.dumps(noted), entry.id])

    def keep_orders(self, id: int, game: Game) -> None:
        """For a game of version 1."""
        update = "UPDATE games SET trials = :trials, views = :views WHERE id = :id"
        with self._transaction() as database:
            database.execute(update, _orders(game) | {"id": id})

    def add(self, entry: Entry, game: Game, action: Action, now: float) -> None:
        """The game's next action."""
        row = len(game.actions), *action, now, entry.id
        finished = action.ends_trial and action.trial + 1 == len(game.trials)
        with self._transaction() as database:
            database.execute("INSERT INTO actions SELECT id, ?, ?, ?, ?, ?, ?, ?, ? FROM games WHERE id = ?", row)
            database.execute("UPDATE games SET latest = ?, finished = ? WHERE id = ?", [now, finished, entry.id])

    def rate(self, sitting: int, ratings: Mapping[str, int]) -> None:
        """Of two sets of ratings, the first stands."""
        rows = [(question, rating, self.clock(), sitting) for question, rating in ratings.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO ratings SELECT id, ?, ?, ? FROM sittings WHERE id = ?", rows)

    def ratings(self, sitting: int) -> dict[str, int]:
        return dict(self._rows("SELECT question, rating FROM ratings WHERE sitting = ?", [sitting]))

    def _stored(self, entry: Entry, column: str) -> Any:
        if not (rows := self._rows(f"SELECT {column} FROM games WHERE id = ?", [entry.id])):
            raise RegnbError("This game has been withdrawn.")
        if rows[0][0] is None:
            raise RegnbError(f"{self.path} is older than the play.json beside it. Restore the whole folder.")
        return json.loads(rows[0][0])

    def _neediest(self, person: str, patience: float) -> str | None:
        """A person takes part once, as they would bring the first game's names into the second."""
        has_played = person and self._rows("SELECT id FROM sittings WHERE person = ?", [person])
        return None if has_played else self.plan.rules.role

    def _visit(self, *fields: Any) -> Sitting:
        sitting, rules = fields[0], self.plan.rules
        [[games]] = self._rows("SELECT count(*) FROM games WHERE sitting = ? AND finished", [sitting])
        moves = "SELECT count(*) FROM games JOIN actions ON game = id WHERE sitting = ? AND side = ?"
        [[answered]] = self._rows(moves, [sitting, rules.sides[0]])
        played = games == rules.boards
        finished = played and (not rules.participants or bool(self.ratings(sitting)))
        standing = answered, finished, played
        return Sitting(*fields + standing)


def _orders(game: Game) -> dict[str, Any]:
    trials = [(trial.round, trial.target.id, trial.director) for trial in game.trials]
    views = {side: {number: picture.id for number, picture in view.items()} for side, view in game.views.items()}
    return {"trials": json.dumps(trials), "views": json.dumps(views)}
