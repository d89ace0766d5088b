"""Who has come, in SQLite. Each app adds the tables for what people do once they are there."""

import hashlib
import hmac
import secrets
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from regnb.errors import RegnbError
from regnb.pages.visits.privacy import keep_private

STUDY = "CREATE TABLE study (id TEXT NOT NULL)"
SITTINGS = """CREATE TABLE sittings (
        id INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, {task} TEXT NOT NULL,
        person TEXT NOT NULL, platform TEXT NOT NULL, study_id TEXT NOT NULL, session_id TEXT NOT NULL,
        browser TEXT NOT NULL, started REAL NOT NULL)"""
# The browsers that a sitting has been opened in, beside the one in which it began.
BROWSERS = """CREATE TABLE browsers (
        browser TEXT NOT NULL, sitting INTEGER NOT NULL REFERENCES sittings,
        PRIMARY KEY (browser, sitting)) WITHOUT ROWID"""
# A sitting's reference comes from its id, which must therefore never go to anyone else.
WITHDRAWN = "CREATE TABLE withdrawn (id INTEGER PRIMARY KEY)"
_IN_BROWSER = "(browser = :browser OR id IN (SELECT sitting FROM browsers WHERE browser = :browser))"


def alias(secret: str, *names: str) -> str:
    """A stand-in for a name, from which nobody without the study's secret can tell the name."""
    return hmac.digest(secret.encode(), repr(names).encode(), "sha256").hex()[:12]


def pseudonyms(secret: str, person: str, platform: str, task: str, sitting: str) -> dict[str, str]:
    own = alias(secret, "sitting", platform, task, sitting)
    # The letters in front keep spreadsheets from reading 12e345 as a number.
    return {"participant": f"p{alias(secret, 'person', person or own)}", "sitting": f"s{own}"}


@dataclass(frozen=True)
class Visitor:
    browser: str
    """A random value in a cookie."""
    person: str = ""
    platform: str = "web"
    study_id: str = ""
    session_id: str = ""
    proven: bool = False
    """Whether they came by their personal link."""


@dataclass(frozen=True)
class Visit:
    """A sitting, and how far it has come."""

    sitting: int
    token: str
    task: str
    person: str
    platform: str
    study_id: str
    session_id: str
    answered: int
    finished: bool


AnyVisit = TypeVar("AnyVisit", bound=Visit)


class Visits(ABC, Generic[AnyVisit]):
    """Safe to share between threads. Whatever a method writes is on disk when it returns."""

    MIGRATIONS: Sequence[Sequence[str]]
    """The statements that lead to each version."""
    ERASING: Sequence[str]
    """The statements that delete a sitting from the app's own tables."""

    def __init__(self, path: Path, secret: str, clock: Callable[[], float]) -> None:
        self.path, self.secret, self.clock, self._lock = path, secret, clock, threading.RLock()
        try:
            self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            keep_private(path.parent)
            # A write-ahead log would be quicker, but it needs shared memory, which a network disk lacks.
            self._database.executescript("PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA")
            with self._transaction() as database:
                [version] = database.execute("PRAGMA user_version").fetchone()
                if version > len(self.MIGRATIONS):
                    raise RegnbError(f"{path} has format version {version}. Upgrade regnb to read it.")
                for number, statements in enumerate(self.MIGRATIONS[version:], start=version + 1):
                    for statement in (*statements, f"PRAGMA user_version = {number}"):
                        database.execute(statement)
                if version == 0:
                    database.execute("INSERT INTO study VALUES (?)", [alias(secret, "study")])
                if database.execute("SELECT id FROM study").fetchone() != (alias(secret, "study"),):
                    raise RegnbError(f"{path} holds the answers to another study.")
        except sqlite3.Error as error:
            raise RegnbError(f"{path}: {error}.") from error

    @abstractmethod
    def _neediest(self, person: str, patience: float) -> str | None:
        """The task for a new sitting, or None if none is left for this person."""

    @abstractmethod
    def _visit(self, *fields: Any) -> AnyVisit:
        """From the fields of a `Visit` up to `session_id`."""

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def has_seen_all(self, person: str) -> bool:
        return self._neediest(person, patience=0) is None

    def progress(self, token: str) -> AnyVisit | None:
        return next(iter(self.visits("token = :token", token=token)), None)

    def visits(self, condition: str = "true", **values: Any) -> list[AnyVisit]:
        """The newest first."""
        with self._lock:
            rows = self._rows(f"SELECT * FROM sittings WHERE {condition} ORDER BY id DESC", values)
            return [self._visit(*fields) for *fields, _browser, _started in rows]

    def pseudonyms(self, visit: Visit) -> dict[str, str]:
        return pseudonyms(self.secret, visit.person, visit.platform, visit.task, str(visit.sitting))

    def latest(self, visitor: Visitor) -> AnyVisit | None:
        """The last sitting under the visitor's id, which may not be theirs to open.

        Without an id, it is their browser's last, if that has no id either. The earlier ones are other people's.
        """
        visits = self.visits("person = :person" if visitor.person else _IN_BROWSER, **asdict(visitor))
        return visits[0] if visits and visits[0].person == visitor.person else None

    def find(self, visitor: Visitor) -> str | None:
        """The token of the visitor's sitting. Without an id, nothing says which is theirs."""
        # A person's id is no secret, so going on also takes their personal link, the session id or the browser.
        proof = f":proven OR :session_id != '' AND session_id = :session_id OR {_IN_BROWSER}"
        own = self.visits(f"person = :person AND person != '' AND ({proof})", **asdict(visitor))
        if visitor.session_id:
            # A new session id asks for a new task, once the last is finished and if there is one.
            going_on = [v for v in own if v.session_id == visitor.session_id] or [v for v in own if not v.finished]
            own = going_on or (own if own and self.has_seen_all(visitor.person) else [])
        return own[0].token if own else None

    def admit(self, visit: Visit, browser: str) -> None:
        """Let a browser that has opened a sitting find it again."""
        with self._transaction() as database:
            database.execute(
                f"INSERT INTO browsers SELECT :browser, id FROM sittings WHERE id = :id AND NOT {_IN_BROWSER}",
                {"browser": browser, "id": visit.sitting},
            )

    def start(self, visitor: Visitor, patience: float, form: str = "") -> str | None:
        """The token of the visitor's sitting, begun now if need be.

        It is None if no task is left for them, or their form has begun somebody's sitting already.
        A sitting that has been idle for `patience` seconds no longer holds its task.
        `form` is a random value in the consent form, by which a double click starts one sitting.
        """
        token = hashlib.sha256(form.encode()).hexdigest()[:32] if form and not visitor.person else secrets.token_hex(16)
        values = asdict(visitor) | {"token": token, "now": self.clock()}
        with self._transaction() as database:
            if found := self.find(visitor):
                return found
            if begun := self.progress(token):
                return None if begun.answered else token
            if not (task := self._neediest(visitor.person, patience)):
                return None
            database.execute(
                "INSERT INTO sittings SELECT coalesce(max(id), 0) + 1, "
                ":token, :task, :person, :platform, :study_id, :session_id, :browser, :now "
                "FROM (SELECT id FROM sittings UNION ALL SELECT id FROM withdrawn)",
                values | {"task": task},
            )
            return token

    def withdraw(self, sittings: Iterable[int]) -> None:
        """Delete all but their numbers, from the file's unused space too."""
        ids = [[sitting] for sitting in sittings]
        shared = "DELETE FROM browsers WHERE sitting = ?", "DELETE FROM sittings WHERE id = ?"
        try:
            with self._transaction() as database:
                for statement in (*self.ERASING, *shared, "INSERT OR IGNORE INTO withdrawn VALUES (?)"):
                    database.executemany(statement, ids)
            with self._lock:
                self._database.execute("VACUUM")
        except sqlite3.Error as error:
            raise RegnbError(f"{self.path}: {error}.") from error

    def _rows(self, query: str, values: Any = ()) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database as database:
            database.execute("BEGIN IMMEDIATE")
            yield database
