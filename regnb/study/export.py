"""A study's answers, written as tables."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.records.atomic import write_files
from regnb.records.sheets import csv_bytes
from regnb.records.tables import write_results
from regnb.study.answers import Sitting, answers_table, pseudonyms
from regnb.study.folder import Study
from regnb.study.limesurvey_answers import read_responses
from regnb.study.losses import refuse_losses
from regnb.study.store import DATABASE, Store

ANSWERS, PRIVATE = "answers.jsonl", "participants-private.csv"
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
    write_files({path.with_suffix(".csv"): csv_bytes(table), study.folder / PRIVATE: csv_bytes(payroll)})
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
