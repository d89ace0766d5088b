"""One participant goes, and everyone else stays."""

import shutil
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import regnb
from regnb.pages.visits.store import Visitor
from regnb.study import Study
from regnb.study.export import export_answers
from regnb.study.limesurvey import question_code
from regnb.study.store import Store
from regnb.study.withdrawal import withdraw

FILES = ANSWERS, SHEET, PRIVATE = "answers.jsonl", "answers.csv", "participants-private.csv"


@pytest.fixture(params=["study-1", "study-2"])
def exported(request, tmp_path):
    return Study(shutil.copytree(Path(__file__).parents[1] / "stored" / request.param, tmp_path / "stored"))


def payroll(study):
    return pd.read_csv(study.folder / PRIVATE, index_col="id")


def contents(study):
    return {name: (study.folder / name).read_bytes() for name in FILES}


@pytest.mark.parametrize("column", ["sitting", "participant"])
def test_what_is_left_is_what_an_export_would_write(exported, column):
    export_answers(exported)
    before, leaver = regnb.read_results(exported.folder / ANSWERS), payroll(exported).loc["p1"]
    withdraw(exported, f" {leaver[column].upper()}.")
    after, edited = regnb.read_results(exported.folder / ANSWERS), contents(exported)
    assert after.equals(before[before["sitting"] != leaver["sitting"]].reset_index(drop=True))
    assert after.attrs == before.attrs and list(payroll(exported).index) == ["p0", "p2"]
    export_answers(exported)
    assert contents(exported) == edited


def test_a_payroll_that_a_spreadsheet_saved_keeps_its_own_column(exported):
    table = payroll(exported).assign(paid=["007", "no", "'=a, b"])
    table.to_csv(exported.folder / PRIVATE, sep=";", encoding="utf-8-sig")
    withdraw(exported, table["sitting"]["p1"])
    assert payroll(exported)["paid"].to_dict() == {"p0": "007", "p2": "'=a, b"}


def test_a_reference_never_passes_to_the_next_person(exported):
    reference = payroll(exported)["sitting"]["p2"]
    with closing(Store(exported)) as store:
        in_flight = store.progress(store.find(Visitor("", "p2", session_id="s2")))
        withdraw(exported, reference)
        store.answer(in_flight, in_flight.questionnaire.steps[1].target, "fine")
        store.start(Visitor("", "next"), 60)
    assert export_answers(exported)["started"] == 3 and payroll(exported)["answered"]["next"] == 0
    before = contents(exported)
    for unknown in (reference, "", "p0"):
        with pytest.raises(regnb.RegnbError, match="has no participant or sitting"):
            withdraw(exported, unknown)
    assert contents(exported) == before


def test_all_of_a_persons_sittings_go_wherever_they_were_taken(study, store, tmp_path, caplog):
    for session in "12":
        store.start(Visitor(session, "ann", session_id=session), 60)
    questionnaire = study.plan.questionnaires[0]
    cells = {question_code(questionnaire, number): "p1" for number in range(len(questionnaire.steps))}
    pd.DataFrame({"id": [1, 2], "PID": ["ann", "bo"], "consent": "yes"} | cells).to_csv(tmp_path / "survey.csv")
    export_answers(study, [tmp_path / "survey.csv"])
    assert withdraw(study, payroll(study)["sitting"].iloc[-1])["sittings"] == 3 and "LimeSurvey" in caplog.text
    assert store.sittings() == [] and list(payroll(study).index) == ["bo"]
    withdraw(study, payroll(study)["sitting"]["bo"])
    assert export_answers(study)["started"] == 0
