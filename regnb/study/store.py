"""Who has which questionnaire, and their answers, in SQLite."""

import hashlib
import random
import secrets
import sqlite3
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from regnb.errors import RegnbError
from regnb.study.answers import Answer, Sitting
from regnb.study.folder import Study
from regnb.study.plan import Questionnaire, alias

DATABASE = "answers.sqlite"
_FIRST = (
    "CREATE TABLE study (id TEXT NOT NULL)",
    """CREATE TABLE sittings (
        id INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, questionnaire TEXT NOT NULL,
        person TEXT NOT NULL, platform TEXT NOT NULL, study_id TEXT NOT NULL, session_id TEXT NOT NULL,
        browser TEXT NOT NULL, started REAL NOT NULL)""",
    """CREATE TABLE answers (
        sitting INTEGER NOT NULL REFERENCES sittings, step INTEGER NOT NULL, picture TEXT NOT NULL,
        failed_check INTEGER NOT NULL, answered REAL NOT NULL, PRIMARY KEY (sitting, step)) WITHOUT ROWID""",
)
# A table of its own, so that a server of version 1 that is still running can go on adding answers.
_SECOND = (
    """CREATE TABLE wordings (
        sitting INTEGER NOT NULL, step INTEGER NOT NULL, wording TEXT NOT NULL, PRIMARY KEY (sitting, step),
        FOREIGN KEY (sitting, step) REFERENCES answers) WITHOUT ROWID""",
)
_THIRD = (
    # The browsers that a sitting has been opened in, beside the one in which it began.
    """CREATE TABLE browsers (
        browser TEXT NOT NULL, sitting INTEGER NOT NULL REFERENCES sittings,
        PRIMARY KEY (browser, sitting)) WITHOUT ROWID""",
    # A sitting's reference comes from its id, which must therefore never go to anyone else.
    "CREATE TABLE withdrawn (id INTEGER PRIMARY KEY)",
)
MIGRATIONS = (_FIRST, _SECOND, _THIRD)
VERSION = len(MIGRATIONS)
_IN_BROWSER = "(browser = :browser OR id IN (SELECT sitting FROM browsers WHERE browser = :browser))"


@dataclass(frozen=True)
class Visitor:
    browser: str
    """A random value in a cookie."""
    person: str = ""
    platform: str = "web"
    study_id: str = ""
    session_id: str = ""
    after: int = 0
    """The last sitting in this browser that the visitor said is someone else's."""
    proven: bool = False
    """Whether they came by their personal link."""


@dataclass(frozen=True)
class Progress:
    sitting: int
    questionnaire: Questionnaire
    platform: str
    answered: int
    token: str
    person: str
    minutes: int
    """Since it began."""

    @property
    def finished(self) -> bool:
        return self.answered == len(self.questionnaire.steps)


class Store:
    """Safe to share between threads. Whatever a method writes is on disk when it returns."""

    def __init__(self, study: Study, clock: Callable[[], float] = time.time) -> None:
        self._study, self._clock, self._lock = study, clock, threading.Lock()
        path, identity = study.folder / DATABASE, alias(study.plan.secret, "study")
        try:
            self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            with self._transaction() as database:
                [version] = database.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise RegnbError(f"{path} has format version {version}. Upgrade regnb to read it.")
                for number, statements in enumerate(MIGRATIONS[version:], start=version + 1):
                    for statement in (*statements, f"PRAGMA user_version = {number}"):
                        database.execute(statement)
                if version == 0:
                    database.execute("INSERT INTO study VALUES (?)", [identity])
                if database.execute("SELECT id FROM study").fetchone() != (identity,):
                    raise RegnbError(f"{path} holds the answers to another study.")
        except sqlite3.Error as error:
            raise RegnbError(f"{path}: {error}.") from error

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def find(self, visitor: Visitor) -> str | None:
        """The token of the visitor's sitting. Without an id, nothing says which is theirs."""
        with self._lock:
            return self._find(visitor)

    def earlier(self, visitor: Visitor) -> list[Progress]:
        """The sittings under the visitor's id or, without one, in their browser, the newest first.

        They may not be the visitor's to open.
        """
        which = "person = :person" if visitor.person else _IN_BROWSER
        with self._lock:
            rows = self._database.execute(
                f"SELECT token FROM sittings WHERE {which} ORDER BY id DESC", asdict(visitor)
            ).fetchall()
        return [progress for [token] in rows if (progress := self.progress(token))]

    def admit(self, progress: Progress, browser: str) -> None:
        """Let a browser that has opened a sitting find it again."""
        with self._transaction() as database:
            database.execute(
                f"INSERT INTO browsers SELECT :browser, id FROM sittings WHERE id = :id AND NOT {_IN_BROWSER}",
                {"browser": browser, "id": progress.sitting},
            )

    def has_seen_all(self, person: str) -> bool:
        with self._lock:
            return not self._fresh(person)

    def start(self, visitor: Visitor, patience: float, form: str = "") -> str | None:
        """The token of the visitor's sitting, begun now if need be.

        It is None if they have seen every image set, or have no id and must first say whether a sitting is theirs.
        A sitting that has been idle for `patience` seconds no longer holds its questionnaire.
        `form` is a random value in the consent form, by which a double click starts one sitting.
        """
        token = hashlib.sha256(form.encode()).hexdigest()[:32] if form and not visitor.person else secrets.token_hex(16)
        values = asdict(visitor) | {"token": token, "now": self._clock()}
        with self._transaction() as database:
            if found := self._find(visitor):
                return found
            if not visitor.person and (
                other := database.execute(
                    "SELECT token = :token AND id NOT IN (SELECT sitting FROM answers) FROM sittings "
                    f"WHERE token = :token OR id > :after AND {_IN_BROWSER} ORDER BY id DESC",
                    values,
                ).fetchone()
            ):
                return token if other[0] else None
            if not (code := self._neediest(visitor.person, patience)):
                return None
            database.execute(
                "INSERT INTO sittings "
                "SELECT max(id) + 1, :token, :code, :person, :platform, :study_id, :session_id, :browser, :now "
                "FROM (SELECT id FROM sittings UNION ALL SELECT id FROM withdrawn)",
                values | {"code": code},
            )
            return token

    def progress(self, token: str) -> Progress | None:
        with self._lock:
            row = self._database.execute(
                "SELECT id, questionnaire, platform, (SELECT count(*) FROM answers WHERE sitting = id), token, person, "
                "CAST((? - started) / 60 AS INTEGER) FROM sittings WHERE token = ?",
                [self._clock(), token],
            ).fetchone()
        return Progress(row[0], self._study.questionnaires[row[1]], *row[2:]) if row else None

    def answer(self, progress: Progress, picture: str, wording: str | None = None) -> None:
        """Answer the next step. Of two answers to one step, the first stands."""
        step = progress.questionnaire.steps[progress.answered]
        row = progress.answered, picture, step.check and picture != step.target, self._clock(), progress.sitting
        with self._transaction() as database:
            # The sitting may have been withdrawn meanwhile.
            insert = "INSERT OR IGNORE INTO answers SELECT id, ?, ?, ?, ? FROM sittings WHERE id = ?"
            if database.execute(insert, row).rowcount and wording:
                database.execute("INSERT INTO wordings VALUES (?, ?, ?)", [progress.sitting, row[0], wording])

    def withdraw(self, sittings: Sequence[Sitting]) -> None:
        """Delete all but their numbers, from the file's unused space and its log too."""
        ids = [[int(sitting.id)] for sitting in sittings]
        try:
            with self._transaction() as database:
                for table in ("wordings", "answers", "browsers"):
                    database.executemany(f"DELETE FROM {table} WHERE sitting = ?", ids)
                database.executemany("DELETE FROM sittings WHERE id = ?", ids)
                database.executemany("INSERT OR IGNORE INTO withdrawn VALUES (?)", ids)
            with self._lock:
                self._database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.Error as error:
            raise RegnbError(f"{self._study.folder / DATABASE}: {error}.") from error

    def sittings(self) -> list[Sitting]:
        with self._transaction() as database:
            rows = database.execute(
                "SELECT id, questionnaire, person, platform, study_id, session_id, token, started "
                "FROM sittings ORDER BY id"
            ).fetchall()
            given = database.execute(
                "SELECT sitting, step, picture, answered, wording FROM answers NATURAL LEFT JOIN wordings ORDER BY 1, 2"
            ).fetchall()
        latest = {row[0]: row[-1] for row in rows}
        answers: dict[int, dict[int, Answer]] = defaultdict(dict)
        for sitting, step, picture, answered, wording in given:
            answers[sitting][step] = Answer(picture, round(answered - latest[sitting], 2), wording)
            latest[sitting] = answered
        return [
            Sitting(str(number), code, person, platform, answers[number], study_id, session_id, f"sitting-{token}")
            for number, code, person, platform, study_id, session_id, token, _ in rows
        ]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database as database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def _find(self, visitor: Visitor) -> str | None:
        # A person's id is no secret, so going on also takes their personal link, the session id or the browser.
        rows = self._database.execute(
            "SELECT token, questionnaire, (SELECT count(*) FROM answers WHERE sitting = id), "
            "  :session_id != '' AND session_id = :session_id AS same_session "
            f"FROM sittings WHERE person = :person AND person != '' AND (:proven OR same_session OR {_IN_BROWSER}) "
            "ORDER BY same_session DESC, id DESC",
            asdict(visitor),
        ).fetchall()
        for token, code, answered, same_session in rows:
            # A new session id asks for a new questionnaire, once the last is finished and if there is one.
            asks_anew = visitor.session_id and not same_session
            if not (asks_anew and answered == len(self._study.questionnaires[code].steps)):
                return token
        return rows[0][0] if rows and not self._fresh(visitor.person) else None

    def _fresh(self, person: str) -> list[Questionnaire]:
        """The questionnaires on image sets that are new to this person."""
        taken = self._database.execute("SELECT questionnaire FROM sittings WHERE person = ? AND person != ''", [person])
        seen = {self._study.questionnaires[code].set for [code] in taken}
        return [questionnaire for questionnaire in self._study.questionnaires.values() if questionnaire.set not in seen]

    def _neediest(self, person: str, patience: float) -> str | None:
        """The questionnaire with the fewest usable sittings, among the image sets that are new to this person."""
        held: Counter[str] = Counter()
        finished: Counter[str] = Counter()
        by_system: Counter[str] = Counter()
        for code, answered, failed, latest in self._database.execute(
            "SELECT questionnaire, count(step), max(failed_check), coalesce(max(answered), started) "
            "FROM sittings LEFT JOIN answers ON sitting = id GROUP BY id"
        ):
            questionnaire = self._study.questionnaires[code]
            done = answered == len(questionnaire.steps)
            if not failed and (done or self._clock() - latest < patience):
                held[code] += 1
                finished[code] += done
                by_system[questionnaire.system] += 1
        fresh = self._fresh(person)
        random.shuffle(fresh)
        # Among equals, one that is only being worked on comes first, as that person may yet leave.
        return min(fresh, key=lambda q: (held[q.code], finished[q.code], by_system[q.system])).code if fresh else None
