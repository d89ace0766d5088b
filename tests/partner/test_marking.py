import csv
import shutil

import pytest

import regnb
from regnb.cli import main
from regnb.partner.hearing.hearer import Reference
from regnb.partner.marking import _marked, _placeable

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
    assert [row["note"] for row in rows] == ["007", "'=1+1", ""]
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


@pytest.fixture
def mark(raw, tmp_path):
    """Marks a table of these messages, and gives the output's rows and the corpus that they are read as."""

    def run(*texts, table="raw.csv", output="marked.csv"):
        if texts:
            with (tmp_path / table).open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([["dialogue", "speaker", "text"], *([1, "@ann", text] for text in texts)])
        assert main(["mark", str(tmp_path / table), *raw[2:], str(tmp_path / output)]) == 0
        rows = list(csv.reader((tmp_path / output).read_text(encoding="utf-8-sig").splitlines()))
        return rows, regnb.load_corpus(tmp_path / output, tmp_path / "photos")

    return run


def test_a_corrected_output_is_set_aside(mark, tmp_path, warnings):
    mark("I like the blue house"), mark()
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == ["marked.csv", "photos", "raw.csv"]
    for number, picture in enumerate([b"house1", b"boat1"], start=1):
        corrected = (tmp_path / "marked.csv").read_bytes().replace(b"house2", picture)
        (tmp_path / "marked.csv").write_bytes(corrected)
        assert mark()[1].targets[0].target.id == "house2"
        assert (tmp_path / f"marked-earlier-{number}.csv").read_bytes() == corrected
        assert f"marked-earlier-{number}.csv" in warnings()[-1]


def test_marking_again_keeps_one_column_of_chances(mark):
    once, _ = mark("I like the blue house", "=hello")
    assert mark(table="marked.csv", output="twice.csv")[0] == once


@pytest.mark.parametrize("name", ["a|b", "smile :)", 'the "blue"', "(x"])
def test_a_picture_of_any_name_gets_its_marks(mark, tmp_path, name):
    (tmp_path / "photos/house2.png").rename(tmp_path / f"photos/{name}.png")
    assert [(m.expression, m.target.id) for m in mark("I like the blue house")[1].targets] == [("the blue house", name)]


def test_formulas_are_escaped_and_read_back(mark):
    texts = ["=1+1", "+1 for the blue house", "-_-", "''=kept"]
    rows, corpus = mark(*texts)
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert [(m.speaker, m.text) for m in corpus.dialogues[0].messages] == [
        ("@ann", text) for text in [*texts[:3], "'=kept"]
    ]


def test_links_and_handles_stay_whole(mark):
    whole = ["[the red boat](https://example.org/a)", "<https://example.org/a|the red boat>", "<@U2>", "@bo", ":house:"]
    texts = [f"{each} I like the blue house" for each in whole]
    rows, corpus = mark(*texts)
    assert [row[2].lstrip("'") for row in rows[1:]] == [f"{each} I like [the blue house](house2)" for each in whole]
    assert [message.text for message in corpus.dialogues[0].messages] == texts


@pytest.mark.parametrize(
    ("text", "words", "kept"),
    [
        ("see <https://example.org|the boat>", "the boat", False),
        ("see example@example.org", "example", False),
        ("at www.example.org/it", "it", False),
        ("red &amp; blue", "red &amp", False),
        ("@bo look", "@bo", False),
        ("the one @bo likes", "the one @bo likes", True),
        ("[sic] the boat (red)", "the boat", True),
    ],
)
def test_where_a_mark_may_stand(text, words, kept):
    reference = Reference(text.index(words), text.index(words) + len(words), ("a",), 1.0)
    assert _placeable(text, [reference]) == [reference] * kept


def test_marks_never_take_a_message_past_the_limit(write_corpus, warnings):
    text, references = "it, " * 2499 + "it.", [Reference(n, n + 2, ("dog3",), 1.0) for n in range(0, 10_000, 4)]
    cell, added = _marked(text, references)
    assert added == len(regnb.load_corpus(write_corpus(f'dialogue,speaker,text\n1,A,"{cell}"')).targets) == 2500
    assert _marked(text, [Reference(r.start, r.end, ("x" * 50,), 1.0) for r in references]) == (text, 0)
    assert "gets no marks" in warnings()[0]


def test_an_output_that_cannot_be_written_is_refused_before_the_table_is_read(raw, tmp_path, capsys):
    (tmp_path / "raw.csv").write_text("no table")
    assert main([*raw, str(tmp_path / "raw.csv/marked.csv")]) == 1
    assert "raw.csv is not a folder" in capsys.readouterr().err
