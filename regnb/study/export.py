"""A study's answers, written as tables, unless that would lose any of the last export's."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.corpus.sheets import read_sheet
from regnb.errors import RegnbError
from regnb.pages.visits.privacy import PRIVATE, keep_private
from regnb.records.atomic import Private, write_files
from regnb.records.sheets import csv_bytes
from regnb.records.tables import read_results, write_results
from regnb.study.answers import Sitting, answers_table, pseudonyms
from regnb.study.folder import Study
from regnb.study.limesurvey_answers import NAMESAKE, read_responses
from regnb.study.store import DATABASE, Store

WHO = ["participant", "sitting"]
REMEDY = (
    "Nothing was changed. Restore answers.sqlite, and give every LimeSurvey file again with --limesurvey. "
    "To export without them, move the last export's three files elsewhere."
)


def refuse_losses(study: Study, sittings: Sequence[Sitting], path: Path, new: pd.DataFrame, key: Sequence[str]) -> None:
    """Raise unless each column of the file at `path`, and each row by its sitting and `key`, is also in `new`."""
    if not path.exists():
        return
    try:
        old = read_results(path) if path.suffix == ".jsonl" else pd.DataFrame(row for _, row in read_sheet(path, WHO))
    except RegnbError as error:
        raise RegnbError(f"{error} An export replaces only an export, so move that file elsewhere.") from error
    if added := [name for name in old if name not in new]:
        raise RegnbError(f"{path} has a column {added[0]!r} of your own, which would be lost. Move the file elsewhere.")
    # Which of LimeSurvey's namesakes comes first depends on the order of the files.
    first = {_who(study, s): _who(study, replace(s, id=s.id.partition(NAMESAKE)[0])) for s in sittings}

    def count(table: pd.DataFrame) -> Counter[tuple[object, ...]]:
        rows = table.reindex(columns=[*WHO, *key]).map(str).itertuples(index=False)
        return Counter((first.get(row[:2], row[:2]), *row[2:]) for row in rows)

    if lost := (count(old) - count(new)).total():
        raise RegnbError(f"{path} holds {lost} {'answers' if key else 'sittings'} that this export lacks. {REMEDY}")


def _who(study: Study, sitting: Sitting) -> tuple[str, ...]:
    return tuple(pseudonyms(study, sitting).values())


ANSWERS = "answers.jsonl"
PAYROLL = [
    *("id", "study_id", "session_id", "participant", "sitting", "questionnaire"),
    *("answered", "finished", "failed_checks", "minutes", "link"),
]


def export_answers(study: Study, limesurvey: Sequence[Path] = ()) -> dict[str, Any]:
    """Write the answers under pseudonyms and, apart from them, the ids that paying people takes.

    An export that would lose anything of the last one is refused.
    """
    sittings = read_responses(study, limesurvey)
    if (study.folder / DATABASE).exists():
        with closing(Store(study)) as store:
            sittings += store.sittings()
    table = answers_table(study, sittings)
    payroll = pd.DataFrame([_payment(study, sitting) for sitting in sittings], columns=PAYROLL)

    path = study.folder / ANSWERS
    refuse_losses(study, sittings, path, table, ["step", "choice"])
    refuse_losses(study, sittings, path.with_suffix(".csv"), table, ["step"])  # a spreadsheet may have retyped the rest
    refuse_losses(study, sittings, study.folder / PRIVATE, payroll, [])
    settings = {"corpus": study.plan.corpus, "history": study.plan.history}
    write_results(table, path, origin="a study's participants", settings=settings)
    write_files({path.with_suffix(".csv"): csv_bytes(table), study.folder / PRIVATE: Private(csv_bytes(payroll))})
    keep_private(study.folder)
    timed = payroll["minutes"][payroll["finished"].astype(bool)].dropna()
    counts = {"started": len(payroll), "finished": int(payroll["finished"].sum()), "answers": len(table)}
    return {"table": str(path)} | counts | {"minutes": float(timed.median()) if len(timed) else None}


def _payment(study: Study, sitting: Sitting) -> dict[str, Any]:
    steps, answers = study.questionnaires[sitting.questionnaire].steps, sitting.answers
    seconds = [answer.seconds for answer in answers.values() if answer.seconds is not None]
    return pseudonyms(study, sitting) | {
        "id": sitting.person,
        "study_id": sitting.study_id,
        "session_id": sitting.session_id,
        "questionnaire": sitting.questionnaire,
        "answered": len(answers),
        "finished": len(answers) == len(steps),
        "failed_checks": sum(steps[n].check and answer.picture != steps[n].target for n, answer in answers.items()),
        "minutes": round(sum(seconds) / 60, 1) if seconds else None,
        "link": sitting.link,
    }
