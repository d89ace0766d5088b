"""Files as each version wrote them, from a made-up dialogue. They must open in every later release."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import regnb
from regnb.cli import main
from regnb.pages.visits.store import Visitor
from regnb.study import Study, screen
from regnb.study.app import create_app
from regnb.study.store import Store

STORED = Path(__file__).parents[1] / "stored" / "study-1"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


@pytest.mark.parametrize("version", ["study-1", "study-2", "study-3"])
def test_the_study_and_its_database_export_the_stored_table(version, tmp_path):
    folder = shutil.copytree(STORED.with_name(version), tmp_path / version)
    stored = regnb.read_results(folder / "answers.jsonl")
    (folder / "answers.jsonl").unlink()
    assert main(["study", "export", str(folder)]) == 0
    assert regnb.read_results(folder / "answers.jsonl").equals(stored)
    assert list(screen(stored).drop_duplicates("sitting")["verdict"]) == ["kept", "kept", "unfinished"]


def test_an_unfinished_sitting_goes_on_in_the_migrated_database(folder):
    with closing(Store(study := Study(folder))) as store:
        client = create_app(study, store).test_client()
        page = client.get("/?PROLIFIC_PID=p2&SESSION_ID=s2", follow_redirects=True)
        assert "Page 2 of 3" in page.text and "Odd here" not in page.text
        client.post(page.request.path, data={"step": 2, "picture": "b3403daf72b2.jpg"})
        assert [len(sitting.answers) for sitting in store.sittings()] == [3, 3, 2]
    with closing(sqlite3.connect(folder / "answers.sqlite")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)


def test_a_second_browser_and_a_withdrawal_are_remembered(tmp_path):
    study = Study(shutil.copytree(STORED.with_name("study-3"), tmp_path / "study"))
    with closing(Store(study)) as store:
        assert store.progress(store.find(Visitor("b" * 32, "p2"))).answered == 1
        assert store.progress(store.start(Visitor("", "new"), 60)).sitting == 5


def test_a_study_without_answers_exports_an_empty_table(study):
    assert main(["study", "export", str(study.folder)]) == 0
    with pytest.raises(regnb.RegnbError, match="no answers yet"):
        screen(regnb.read_results(study.folder / "answers.jsonl"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"version":1', '"version":3', "Upgrade regnb"), ('"steps"', '"pages"', "damaged"), ("{", "", "not JSON")],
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
        database.execute("PRAGMA user_version = 4")
    with pytest.raises(regnb.RegnbError, match="Upgrade regnb"):
        Store(Study(folder))
    (folder / "answers.sqlite").write_text("something else" * 100)
    with pytest.raises(regnb.RegnbError, match="not a database"):
        Store(Study(folder))
