"""Who has which questionnaire, and their answers."""

import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from regnb.pages.visits.store import BROWSERS, SITTINGS, STUDY, WITHDRAWN, Visit, Visits
from regnb.study.answers import Answer, Sitting
from regnb.study.folder import Study
from regnb.study.plan import Questionnaire

DATABASE = "answers.sqlite"
_FIRST = (
    STUDY,
    SITTINGS.format(task="questionnaire"),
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


@dataclass(frozen=True)
class Progress(Visit):
    questionnaire: Questionnaire


class Store(Visits[Progress]):
    MIGRATIONS = _FIRST, _SECOND, (BROWSERS, WITHDRAWN)
    ERASING = "DELETE FROM wordings WHERE sitting = ?", "DELETE FROM answers WHERE sitting = ?"

    def __init__(self, study: Study, clock: Callable[[], float] = time.time) -> None:
        self._study = study
        super().__init__(study.folder / DATABASE, study.plan.secret, clock)

    def answer(self, progress: Progress, picture: str, wording: str | None = None) -> None:
        """Answer the next step. Of two answers to one step, the first stands."""
        step = progress.questionnaire.steps[progress.answered]
        row = progress.answered, picture, step.check and picture != step.target, self.clock(), progress.sitting
        with self._transaction() as database:
            # The sitting may have been withdrawn meanwhile.
            insert = "INSERT OR IGNORE INTO answers SELECT id, ?, ?, ?, ? FROM sittings WHERE id = ?"
            if database.execute(insert, row).rowcount and wording:
                database.execute("INSERT INTO wordings VALUES (?, ?, ?)", [progress.sitting, row[0], wording])

    def sittings(self) -> list[Sitting]:
        with self._transaction():
            return [self._sitting(visit) for visit in reversed(self.visits())]

    def _sitting(self, visit: Visit) -> Sitting:
        rows = self._rows(
            "SELECT step, picture, answered - lag(answered, 1, started) OVER (ORDER BY step), wording "
            "FROM answers NATURAL LEFT JOIN wordings JOIN sittings ON id = sitting WHERE sitting = ? ORDER BY step",
            [visit.sitting],
        )
        answers = {step: Answer(picture, round(seconds, 2), wording) for step, picture, seconds, wording in rows}
        way_in = visit.study_id, visit.session_id, f"sitting-{visit.token}"
        return Sitting(str(visit.sitting), visit.task, visit.person, visit.platform, answers, *way_in)

    def _visit(self, *fields: Any) -> Progress:
        sitting, _, code, *_ = fields
        [[answered]] = self._rows("SELECT count(*) FROM answers WHERE sitting = ?", [sitting])
        questionnaire = self._study.questionnaires[code]
        standing = answered, answered == len(questionnaire.steps), questionnaire
        return Progress(*fields + standing)

    def _neediest(self, person: str, patience: float) -> str | None:
        """The questionnaire with the fewest usable sittings, among the image sets that are new to this person."""
        held: Counter[str] = Counter()
        finished: Counter[str] = Counter()
        by_system: Counter[str] = Counter()
        for code, answered, failed, latest in self._rows(
            "SELECT questionnaire, count(step), max(failed_check), coalesce(max(answered), started) "
            "FROM sittings LEFT JOIN answers ON sitting = id GROUP BY id"
        ):
            questionnaire = self._study.questionnaires[code]
            done = answered == len(questionnaire.steps)
            if not failed and (done or self.clock() - latest < patience):
                held[code] += 1
                finished[code] += done
                by_system[questionnaire.system] += 1
        taken = self._rows("SELECT questionnaire FROM sittings WHERE person = ? AND person != ''", [person])
        seen = {self._study.questionnaires[code].set for [code] in taken}
        fresh = [q for q in self._study.questionnaires.values() if q.set not in seen]
        random.shuffle(fresh)
        # Among equals, one that is only being worked on comes first, as that person may yet leave.
        return min(fresh, key=lambda q: (held[q.code], finished[q.code], by_system[q.system])).code if fresh else None
