"""Files as version 1 wrote them, from a made-up dialogue. They must open in every later release."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import regnb
from regnb.cli import main
from regnb.study import Study, screen
from regnb.study.app import create_app
from regnb.study.store import Store

STORED = Path(__file__).parents[1] / "stored" / "study-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored", ignore=shutil.ignore_patterns("answers.jsonl"))


def test_the_study_and_its_database_export_the_stored_table(folder):
    assert main(["study", "export", str(folder)]) == 0
    stored = regnb.read_results(STORED / "answers.jsonl")
    assert regnb.read_results(folder / "answers.jsonl")[stored.columns].equals(stored)
    assert list(screen(stored).drop_duplicates("sitting")["verdict"]) == ["kept", "kept", "unfinished"]


def test_an_unfinished_sitting_goes_on(folder):
    with closing(Store(study := Study(folder))) as store:
        page = create_app(study, store).test_client().get("/?PROLIFIC_PID=p2&SESSION_ID=s2", follow_redirects=True)
    assert "Page 2 of 3" in page.text


def test_a_study_without_answers_exports_an_empty_table(study):
    assert main(["study", "export", str(study.folder)]) == 0
    with pytest.raises(regnb.RegnbError, match="no answers yet"):
        screen(regnb.read_results(study.folder / "answers.jsonl"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"version":1', '"version":2', "Upgrade regnb"), ('"steps"', '"pages"', "damaged"), ("{", "", "damaged")],
)
def test_a_newer_or_damaged_study(folder, old, new, message):
    (folder / "study.json").write_bytes((STORED / "study.json").read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(regnb.RegnbError, match=message):
        Study(folder)


def test_a_newer_foreign_or_damaged_database(folder, study):
    shutil.copy(folder / "answers.sqlite", study.folder)
    with pytest.raises(regnb.RegnbError, match="another study"):
        Store(study)
    with closing(sqlite3.connect(folder / "answers.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(regnb.RegnbError, match="Upgrade regnb"):
        Store(Study(folder))
    (folder / "answers.sqlite").write_text("something else" * 100)
    with pytest.raises(regnb.RegnbError, match="not a database"):
        Store(Study(folder))
