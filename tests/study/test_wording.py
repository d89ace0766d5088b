"""The second question, from the build to the headline figure."""

import re
from contextlib import closing

import pandas as pd
import pytest

import regnb
from regnb.study import build_study, outcomes, screen, simulate_answers, spread
from regnb.study.app import create_app
from regnb.study.export import export_answers
from regnb.study.limesurvey import write_surveys
from regnb.study.store import Store


@pytest.fixture
def study(choices, sample, tmp_path):
    return build_study(choices, sample, tmp_path / "study", check_every=2, wording=True)


def exported(study, *surveys):
    return regnb.read_results(export_answers(study, surveys)["table"])


def test_both_questions_by_keyboard(page, study, bench):
    said = []
    with bench.running(study.folder) as (_, address):
        page.goto(address)
        assert "Untrue of the picture" in page.locator("main").inner_text()
        page.get_by_role("button", name="I agree").click()
        for number, key in enumerate("fu-o", start=1):
            page.get_by_text(f"Page {number} of").wait_for()
            page.wait_for_load_state()  # the keys need the script, and an answer the pictures
            assert page.locator(".wording").count() == (key != "-")  # the third page is a check
            page.keyboard.press("1")
            if key != "-":
                page.keyboard.press("Enter")  # which must wait for the second answer
                page.keyboard.press(key)
                said.append(page.locator(".wording label:has(:checked)").inner_text().strip())
            with page.expect_navigation():
                page.keyboard.press("Enter")
    assert said == ["Fine", "Untrue of the picture", "Odd here"]
    assert list(exported(study)["wording"].fillna("")) == ["fine", "untrue", "", "odd"]


def test_a_pick_is_stored_with_its_wording_or_not_at_all_and_reveals_nothing(study):
    with closing(Store(study)) as store:
        client = create_app(study, store).test_client()
        sitting = client.post("/", data={"consent": "yes"}).location
        progress = store.progress(sitting.removeprefix("sitting-"))
        step, page = progress.questionnaire.steps[0], client.get(sitting).text
        step.target = next(name for name in step.pictures if name != step.target)
        assert client.get(sitting).text == page
        for form in ({}, {"wording": "good"}):
            assert client.post(sitting, data={"step": 1, "picture": step.target} | form).status_code == 400
        assert store.sittings()[0].answers == {}
        store.answer(progress, step.target, "odd")
        store.answer(progress, step.target, "fine")
        assert store.sittings()[0].answers[0].wording == "odd"


def test_limesurvey_asks_it_and_reads_it_back(study, tmp_path):
    questionnaire = study.plan.questionnaires[0]
    rows = pd.read_csv(write_surveys(study) / f"{questionnaire.code}.txt", sep="\t", dtype=str)
    assert re.fullmatch(r"S+(SL)+GQQA((GQA{2,4}QAAA){2}GQA{2,4}){3}", "".join(rows["class"]))
    code = dict(zip(rows["text"], rows["name"], strict=True))
    cells = dict.fromkeys(rows[rows["class"] == "Q"]["name"], "") | {"id": "1", "consent": "yes"}
    for number, label in ((1, "Fine"), (2, "Untrue of the picture")):
        step = questionnaire.steps[number - 1]
        cells[f"{questionnaire.code}n{number}"] = f"p{step.pictures.index(step.target) + 1}"
        cells[f"{questionnaire.code}w{number}"] = code[label]
    pd.DataFrame([cells]).to_csv(tmp_path / "results.csv", index=False)
    answers = exported(study, tmp_path / "results.csv")
    assert answers[["correct", "wording", "found_and_fine"]].to_numpy().tolist() == [[1, "fine", 1], [1, "untrue", 0]]


def test_a_verdict_on_the_wrong_picture_does_not_count():
    rows = [(1, "fine"), (1, "fine"), (1, "odd"), (0, "fine"), (0, "untrue"), (1, None)]
    answers = pd.DataFrame(rows, columns=["correct", "wording"]).assign(system="mine", check=[False] * 5 + [True])
    expected = {"found_and_fine": 0.4, "found": 0.6, "untrue": 0, "odd": 0.2, "answers": 5}
    assert outcomes(answers).loc["mine"].to_dict() == pytest.approx(expected)
    assert outcomes(answers.drop(columns="wording")).loc["mine"].to_dict() == {"found": 0.6, "answers": 5}


def test_simulated_people_answer_it(study):
    kept = screen(simulate_answers(study, people=20)).query("verdict == 'kept'")
    table = outcomes(kept)
    assert set(kept["wording"]) == {"fine", "untrue", "odd"} and spread(kept, "found_and_fine") > 0
    assert table["found_and_fine"].to_dict() == pytest.approx(kept.groupby("system")["found_and_fine"].mean().to_dict())


def test_where_each_has_their_own_pictures_a_question_shows_the_speakers(write_corpus, tmp_path):
    table = "dialogue,speaker,text,context,hearer_context\n1,Ann,got [a husky](dog3)?,dog3|dog4,dog4\n"
    corpus = regnb.load_corpus(write_corpus(table))
    assert [picture.id for picture in corpus.dialogues[0].messages[0].hearer_context] == ["dog4"]
    study = build_study(regnb.human(corpus.targets), corpus, tmp_path / "own")
    [step] = study.plan.questionnaires[0].steps
    assert {study.plan.pictures[name] for name in step.pictures} == {"dog3", "dog4"}
    assert step.prompt == "Which of A's pictures do the highlighted words refer to?"
