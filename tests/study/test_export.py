"""An export never loses what the last one held."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import regnb
from regnb.pages.visits.store import Visitor
from regnb.study import Study
from regnb.study.export import export_answers
from regnb.study.store import Store

FILES = ("answers.jsonl", "answers.csv", "participants-private.csv")


@pytest.fixture
def exported(tmp_path):
    return Study(shutil.copytree(Path(__file__).parents[1] / "stored" / "study-1", tmp_path / "study"))


def run(database, *statements):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(";".join(statements))


def refused(study, message):
    before = {path: path.read_bytes() for name in FILES for path in study.folder.glob(name)}
    with pytest.raises(regnb.RegnbError, match=message):
        export_answers(study)
    assert {path: path.read_bytes() for name in FILES for path in study.folder.glob(name)} == before


@pytest.mark.parametrize("kept", FILES)
@pytest.mark.parametrize(
    "mishap",
    [
        Path.unlink,
        lambda path: path.write_bytes(b""),
        lambda path: run(path, "DELETE FROM answers WHERE sitting = 3", "DELETE FROM sittings WHERE id = 3"),
        lambda path: run(path, "UPDATE sittings SET person = 'another' WHERE id = 3"),
    ],
    ids=["missing", "empty", "older", "begun again"],
)
def test_a_database_with_less_in_it(exported, mishap, kept):
    mishap(exported.folder / "answers.sqlite")
    for name in set(FILES) - {kept}:
        (exported.folder / name).unlink()
    refused(exported, f"{kept} holds [1-7] .* that this export lacks")


def test_more_answers_replace_an_export_that_a_spreadsheet_has_saved(exported):
    for name in FILES[1:]:
        pd.read_csv(exported.folder / name).to_csv(exported.folder / name, sep=";", index=False, encoding="utf-8-sig")
    with closing(Store(exported)) as store:
        store.answer(store.progress(store.start(Visitor("", "p2", session_id="s2"), 60)), "50ebea36c71a.jpg")
    assert export_answers(exported)["answers"] == 8


def test_a_users_own_column_or_file_stays(exported):
    path = exported.folder / FILES[2]
    pd.read_csv(path).assign(paid="yes").to_csv(path, index=False)
    refused(exported, "a column 'paid' of your own")
    path.write_text("my notes")
    refused(exported, "replaces only an export")


@pytest.mark.parametrize("which", ["study", "exported"])
def test_real_ids_and_secrets_are_the_owners_and_stay_out_of_git(which, request):
    study = request.getfixturevalue(which)
    Store(study).close()
    export_answers(study)
    private = {path.name for path in study.folder.iterdir() if not path.stat().st_mode & 0o077}
    subprocess.run(["git", "init", "--quiet"], cwd=study.folder, check=True)
    ignored = subprocess.check_output(["git", "ls-files", "-oi", "--exclude-standard"], cwd=study.folder, text=True)
    assert private == set(ignored.split()) == {"study.json", "answers.sqlite", "participants-private.csv"}
    with closing(sqlite3.connect(study.folder / "answers.sqlite")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)  # which is safe on a network disk
