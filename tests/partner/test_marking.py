import csv
import shutil

import pytest

import regnb
from regnb.cli import main
from regnb.partner.hearing import Reference
from regnb.partner.marking import _marked

RAW = """Dialogue;speaker;text;note
d;Ann;I like the blue house, it looks calm;007
d;Bo;hello, how are you?;=1+1
d;Bo;"[the grim one](boat4 ""the black boat"") or the red boat?";
"""


@pytest.fixture
def raw(tmp_path, drawings):
    (tmp_path / "photos").mkdir()
    for path in drawings.values():
        shutil.copy(path, tmp_path / "photos")
    (tmp_path / "raw.csv").write_text(RAW)
    return ["mark", str(tmp_path / "raw.csv"), "--pictures", str(tmp_path / "photos"), "--output"]


def test_a_raw_table_is_marked_and_keeps_what_the_user_wrote(raw, tmp_path):
    assert main([*raw, str(tmp_path / "marked.csv")]) == 0
    rows = list(csv.DictReader((tmp_path / "marked.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["text"] for row in rows] == [
        "I like [the blue house](house2), [it](house2) looks calm",
        "hello, how are you?",
        '[the grim one](boat4 "the black boat") or [the red boat](boat1)?',
    ]
    assert [row["note"] for row in rows] == ["007", "=1+1", ""]
    assert 0.5 < float(rows[0]["regnb chance"]) <= 1 and rows[1]["regnb chance"] == ""
    assert len(regnb.load_corpus(tmp_path / "marked.csv", tmp_path / "photos").targets) == 4


def test_the_input_is_never_overwritten(raw, tmp_path, capsys):
    (tmp_path / "link.csv").symlink_to(tmp_path / "raw.csv")
    assert main([*raw, str(tmp_path / "link.csv")]) == 1
    assert "the transcript itself" in capsys.readouterr().err and (tmp_path / "raw.csv").read_text() == RAW
    (tmp_path / "notes.csv").write_text("mine")
    assert main([*raw, str(tmp_path / "notes.csv")]) == 1 and (tmp_path / "notes.csv").read_text() == "mine"


def test_a_new_mark_lands_on_the_right_copy_of_its_words():
    cell = '[it](a "it is it") or it, [sic] it'
    assert _marked(cell, [Reference(6, 8, ("b",), 1.0)]) == ('[it](a "it is it") or [it](b), [sic] it', 1)
