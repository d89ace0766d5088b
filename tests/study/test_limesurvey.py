"""The files, held to the rules in LimeSurvey's manual and source. No LimeSurvey runs here."""

import csv
import html
import re
import zipfile

import pandas as pd
import pytest

import regnb
from regnb.cli import main
from regnb.study import build_study, screen


def survey(study, *options):
    assert main(["study", "limesurvey", str(study.folder), *options]) == 0
    path = study.folder / "limesurvey" / f"{study.plan.questionnaires[0].code}.txt"
    return pd.read_csv(path, sep="\t", dtype=str, na_filter=False, encoding="ascii")


def test_the_structure(study, configure):
    configure(study, completion_code="DONE7")
    rows = survey(study)
    assert re.fullmatch(r"S+(SL)+GQQA(GQA{2,4}){9}", "".join(rows["class"]))
    questions, answers = rows[rows["class"] == "Q"], rows[rows["class"] == "A"]
    assert questions["name"].is_unique and questions["name"].str.fullmatch("[A-Za-z][A-Za-z0-9]{0,19}").all()
    assert answers["name"].str.fullmatch("[A-Za-z0-9]{1,5}").all()
    assert rows[rows["class"] == "G"]["type/scale"].is_unique  # or the importer merges groups
    assert list(questions["answer_order"][2:]) == ["random", "random", ""] * 3 and set(questions["mandatory"][1:]) == {
        "Y"
    }
    settings = dict(zip(rows["name"], rows["text"], strict=True))
    assert (settings["allowprev"], settings["format"]) == ("N", "G") and settings["surveyls_url"].endswith("cc=DONE7")
    assert not re.search("greedy|rerank|made-up|house[1-4]", rows.to_csv())

    with zipfile.ZipFile(study.folder / "limesurvey/pictures.zip") as archive:
        linked = set(answers["text"].str.extract(r"src='/upload/surveys/\{SID\}/([^']+)'")[0].dropna())
        assert len(linked) == 4 and linked <= set(archive.namelist())


def test_pictures_can_lie_elsewhere(study):
    assert (
        "<img src='https://example.org/p/" in survey(study, "--pictures-url", "https://example.org/p")["text"].iloc[-1]
    )
    assert main(["study", "limesurvey", str(study.folder), "--pictures-url", "my pictures"]) == 1


def test_dialogue_stays_text(hostile, tmp_path, configure):
    study = build_study(regnb.human(hostile.targets), hostile, tmp_path / "study")
    configure(study, title="=1+{TOKEN}")
    rows = survey(study)
    assert not rows["text"].str.contains(r"^[=+\-@]|\\|<script|<img src=x").any()
    # LimeSurvey's HTML filter decodes entities, after which braces without a space inside are an expression.
    assert not rows["text"].map(html.unescape).str.contains(r"\{(?!SID\})\S").any()
    read = html.unescape(re.sub("<[^>]*>", "", rows[rows["class"] == "Q"]["text"].iloc[-1]))
    assert all(m.text.replace("{SAVEDID}", "{ SAVEDID }") in read for m in hostile.dialogues[0].messages)


@pytest.fixture
def responses(study):
    """An export's rows: someone who is always right, someone who stops early, and someone who never begins."""
    rows = survey(study)
    questions = list(rows[rows["class"] == "Q"]["name"])
    rows["question"] = rows["name"].where(rows["class"] == "Q").ffill()
    right = [
        rows[(rows["question"] == name) & rows["text"].str.contains(step.target)]["name"].item()
        for name, step in zip(questions[2:], study.plan.questionnaires[0].steps, strict=True)
    ]
    return [
        ["id", "submitdate", "lastpage", "startlanguage", "seed", *questions],
        ["1", "2026-01-02 10:00:00", "10", "en", "17", "5f0ann", "yes", *right],
        ["2", "", "3", "en", "18", "", "yes", *right[:2], *[""] * 7],
        ["3", "", "", "en", "19", "5f0bo", *[""] * 10],
    ]


@pytest.fixture
def export(study, tmp_path):
    def export(*tables, separator=","):
        paths = [tmp_path / f"results-survey{number}.csv" for number in range(len(tables))]
        for path, rows in zip(paths, tables, strict=True):
            with path.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([*rows, []])
        return main(["study", "export", str(study.folder), "--limesurvey", *map(str, paths)])

    return export


@pytest.mark.parametrize("separator", ",;\t")
def test_responses_come_back(study, responses, export, separator):
    assert export(responses, separator=separator) == 0
    answers = regnb.read_results(study.folder / "answers.jsonl")
    assert list(answers["finished"]) == [True] * 9 + [False] * 2 and answers["choice"].equals(answers["target"])
    assert list(answers["choice"][:2]) == ["house3", "house3"] and answers["participant"].nunique() == 2
    assert "5f0ann" not in (study.folder / "answers.jsonl").read_text()


def test_overlapping_and_retyped_exports_count_once(study, responses, export):
    earlier = [responses[0], responses[1][:9] + [""] * 7]
    retyped = [["My results"], [], *([cell.upper() for cell in row] for row in responses)]
    assert export(retyped, earlier) == 0
    assert len(regnb.read_results(study.folder / "answers.jsonl")) == 11


def test_someone_who_answers_twice_is_screened_out(study, responses, export):
    assert export([*responses[:2], ["4", *responses[1][1:]]]) == 0
    assert set(screen(regnb.read_results(study.folder / "answers.jsonl"))["verdict"]) == {"saw a set twice"}


@pytest.mark.parametrize(
    ("row", "column", "cell", "message"),
    [
        (0, 6, "Your consent", "question codes as headings"),
        (1, 6, "I agree to take part", "row 2: consent is 'i agree to take part', which is not an answer code"),
        (2, 7, "p9", "row 3: .*n1 is 'p9'"),
        (0, 8, "other", "no cell for question .*n2"),
    ],
)
def test_a_wrong_export_is_named_and_changes_nothing(study, responses, export, capsys, row, column, cell, message):
    export(responses)
    before = (study.folder / "answers.jsonl").read_bytes()
    responses[row][column] = cell
    assert export(responses) == 1 and re.search(message, capsys.readouterr().err)
    assert (study.folder / "answers.jsonl").read_bytes() == before


def test_another_studys_export(export, capsys):
    assert export([["id", "consent", "q0123456789abn1"], ["1", "yes", "p1"]]) == 1
    assert "no questionnaire in" in capsys.readouterr().err


def test_an_export_without_the_surveys_is_refused(study, responses, export, capsys):
    export(responses)
    assert main(["study", "export", str(study.folder)]) == 1 and "holds 11 answers" in capsys.readouterr().err
    assert len(regnb.read_results(study.folder / "answers.jsonl")) == 11


@pytest.mark.parametrize("column", [4, 7], ids=["another seed", "another answer"])
def test_two_surveys_that_share_ids_count_apart_in_either_order(study, responses, export, column):
    others = [responses[0], *([*row] for row in responses[1:3])]
    for row in others[1:]:
        row[column] = "99" if column == 4 else "p2" if row[7] == "p1" else "p1"
    for tables in ((responses, others), (others, responses, others)):
        assert export(*tables) == 0
        assert regnb.read_results(study.folder / "answers.jsonl")["sitting"].nunique() == 4


def test_ids_that_went_through_pandas_count_once(study, responses, export):
    floated = [responses[0], *([f"{row[0]}.0", *row[1:4], f"{row[4]}.0", *row[5:]] for row in responses[1:])]
    assert export(responses, floated) == 0 and len(regnb.read_results(study.folder / "answers.jsonl")) == 11


def test_new_texts_replace_a_survey_and_set_an_edited_one_aside(study, configure):
    survey(study)
    configure(study, title="Second", completion_url="https://example.org/done")
    rows = survey(study).set_index("name")["text"]
    assert (rows["surveyls_title"], rows["autoredirect"]) == ("Second", "N")  # the address does not carry the code
    *_, edited = surveys = sorted((study.folder / "limesurvey").glob("*.txt"))
    edited.write_text(mine := edited.read_text().replace("Second", "Mine"))
    configure(study, title="Third")
    survey(study)
    [aside] = study.folder.glob("limesurvey-earlier-*/*")
    assert (aside.name, aside.read_text()) == (edited.name, mine)
    assert all("Third" in path.read_text() for path in surveys)


def test_a_survey_past_the_limit_is_refused(study, monkeypatch, capsys):
    monkeypatch.setattr("regnb.study.limesurvey.MAX_LINES", 2)
    assert main(["study", "limesurvey", str(study.folder)]) == 1 and "limit of 2 lines" in capsys.readouterr().err
