"""Tables and workbooks that people have pasted together, retyped or passed through another program."""

import csv
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from PIL import Image, ImageOps

import regnb
from regnb import Picture, RegnbError, load_corpus
from regnb.corpus.cautions import cautions

HEADER = ["dialogue", "round", "speaker", "text", "context"]
FIRST = [[1, 1, "Ann", "take [the pug](7)", "7|8"], [1, None, "Bo", '"cute" is [it](7)', "7|8"]]
SECOND = [[2, 1, "Cy", "[the husky](8)?", "8|9"]]
CLEAN = [
    ("1:1:1", "1", "take the pug", "7", ["7", "8"]),
    ("1:2:1", "1", '"cute" is it', "7", ["7", "8"]),
    ("2:1:1", "1", "the husky?", "8", ["8", "9"]),
]


def contents(path):
    return [
        (m.id, m.message.round, m.message.text, m.target.id, [picture.id for picture in m.context])
        for m in load_corpus(path).mentions
    ]


def as_csv(*rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def turned(rows):
    return [row[::-1] for row in rows]


@pytest.fixture
def save(write_corpus):
    return lambda text, name="chat.csv": write_corpus(text, ids="789", name=name)


@pytest.fixture
def workbook(save):
    def workbook(edit=lambda sheet: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in (sheets or {"all": [HEADER, *FIRST, *SECOND]}).items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(sheet)
        book.save(path := save("", "chat.xlsx"))
        return path

    return workbook


@pytest.mark.parametrize(
    "text",
    [
        as_csv(HEADER, *FIRST, HEADER, *SECOND),
        as_csv(HEADER, *FIRST, [], *turned([HEADER, *SECOND])),
        as_csv(HEADER, *FIRST) + "\ufeff" + as_csv(HEADER, *SECOND, quoting=csv.QUOTE_ALL),
        as_csv(HEADER, FIRST[0], HEADER, FIRST[1], *SECOND),
        as_csv(HEADER, *FIRST, *SECOND, delimiter="\t", quotechar=None, quoting=csv.QUOTE_NONE),
        as_csv(HEADER, ["1.0", "1.0", "Ann", "take [the pug](7.0)", "7.0|8"], FIRST[1], *SECOND),
        as_csv(HEADER, FIRST[0], ["1\u200b", *FIRST[1][1:]], *SECOND),
        as_csv([*HEADER, "content", "sent"], *FIRST, *SECOND),
    ],
    ids=["header twice", "other order", "two marks", "page header", "no quoting", "pandas", "unseen", "other columns"],
)
def test_text_that_is_clean(save, text):
    assert contents(save(text)) == CLEAN


def test_only_a_point_zero_is_dropped_and_only_to_match(save):
    rows = [[name, 1, "A", "hi"] for name in ("2.5", "2.50", "3.0", "007.0", "007", "4.0", "4")]
    assert [d.id for d in load_corpus(save(as_csv(HEADER, *rows))).dialogues] == [row[0] for row in rows[:5]] + ["4"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (as_csv(HEADER, *FIRST, *SECOND, HEADER, *FIRST), "row 6: dialogue '1' is also in row 3, under another"),
        (as_csv([*HEADER[:4], "Contexts"], *FIRST), "row 1: is the column 'Contexts' meant to be 'context'"),
        (as_csv([*HEADER, "taks"], *FIRST), "'taks' meant to be 'task'"),
        (as_csv(HEADER, [1, 1, "A", "#NAME?"]), "row 2: the text cell holds the spreadsheet error #NAME"),
        ('dialogue\tspeaker\ttext\n1\tA\t"so\n1\tB\tsay "no" then', "row 2: a cell opens with a quotation mark"),
        ('dialogue,speaker,text\n1,A,"so\n1,B,no\n2,A,it is 5"\n', "row 2: a cell opens with a quotation mark"),
        ('dialogue,speaker,text\n1,A,"yes, that" she said', "row 2: a cell opens with a quotation mark"),
    ],
)
def test_text_that_is_ambiguous(save, text, message):
    with pytest.raises(RegnbError, match=message):
        load_corpus(save(text))


def test_a_message_of_several_lines_is_not_taken_for_rows(save):
    text = "well,\nyes, no, maybe, or 1,000"
    assert load_corpus(save(as_csv(HEADER, [1, 1, "A", text, "7"]))).dialogues[0].messages[0].text == text


@pytest.mark.parametrize(
    "typed",
    ["it](7)", "it](seven)", "[it(7)", "[it]7)", "[it][7]", "(it)[7]", "[it]{7}", "[it]（7）", '[it(7 "the pug")'],
)
def test_half_a_mark(save, typed):
    with pytest.raises(RegnbError, match="row 2: the mark ending .* lacks a bracket"):
        load_corpus(save(as_csv(HEADER, [1, 1, "A", f"so {typed} is [next](8)"])))


def test_an_open_description_swallows_no_mark_and_chat_keeps_its_brackets(save):
    with pytest.raises(RegnbError, match="row 2: .* leaves its description open"):
        load_corpus(save(as_csv(HEADER, [1, 1, "A", '[it](7 "the pug) or [that](8 "the husky")'])))
    chat = "[laughs] 7 of them (8) :]( [sic] (9)"
    assert load_corpus(save(as_csv(HEADER, [1, 1, "A", chat]))).dialogues[0].messages[0].text == chat


def test_every_sheet_is_read_and_exported_and_the_others_are_named(workbook, caplog, tmp_path):
    sheets = {"one": [HEADER, *FIRST], "notes": [["to do"]], "two": turned([HEADER, *SECOND]), "old": [HEADER, *FIRST]}
    path = workbook(lambda sheet: setattr(sheet, "sheet_state", "hidden"), **sheets)
    assert contents(path) == CLEAN
    assert "'notes' is passed over, because it lacks" in caplog.text and "because it is hidden" in caplog.text
    corpus = load_corpus(path)
    regnb.export_choices(regnb.human(corpus.targets), corpus, tmp_path / "out.csv")
    exported = pd.read_csv(tmp_path / "out.csv")[["speaker", "regnb human"]]
    assert exported.to_numpy().tolist() == [["Ann", "the pug"], ["Bo", "it"], ["Cy", "the husky"]]


def test_a_copied_sheet_is_named(workbook):
    with pytest.raises(RegnbError, match="row 2 of sheet 'copy': dialogue '1' is also in row 3 of sheet 'one'"):
        load_corpus(workbook(one=[HEADER, *FIRST], copy=[HEADER, *FIRST]))


@pytest.mark.parametrize(
    "edit",
    [
        lambda sheet: [sheet.merge_cells(cells) for cells in ("A2:A3", "E2:E3")],
        lambda sheet: [sheet.merge_cells(f"{column}4:{column}6") for column in "ABCDE"],
        lambda sheet: [sheet.insert_rows(1), sheet.cell(1, 1, "Pilot"), sheet.merge_cells("A1:E1")],
        lambda sheet: [sheet.cell(2, 9, "a note"), sheet.cell(3, 9, "#REF!")],
        lambda sheet: setattr(sheet["XFD1048576"], "number_format", "0.00"),
        lambda sheet: sheet.cell(2, 4, "take [the pug](7)_x000D_"),
    ],
    ids=["merged down", "tall row", "merged title", "notes beside", "far format", "carriage return"],
)
def test_workbooks_that_are_clean(workbook, edit):
    assert contents(workbook(edit)) == CLEAN


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ("E3", "#N/A", "row 3: the context cell holds the spreadsheet error #N/A"),
        ("E3", "=E2", "row 3: the context cell holds a formula that was never computed"),
        ("XFD1048576", "x", "row 1048576: the cell that holds 'x' is under no column's name"),
    ],
)
def test_workbooks_that_are_ambiguous(workbook, cell, value, message):
    with pytest.raises(RegnbError, match=message):
        load_corpus(workbook(lambda sheet: sheet.__setitem__(cell, value)))


def test_workbooks_that_cannot_be_read(workbook, save, monkeypatch):
    with zipfile.ZipFile(workbook()) as whole, zipfile.ZipFile(torn := save("", "torn.xlsx"), "w") as archive:
        for name in whole.namelist():
            archive.writestr(name, whole.read(name)[: -30 if "worksheets" in name else None])
    for path, message in ((torn, "cannot be read as a workbook"), (save("", "old.xls"), "Save it as .xlsx")):
        with pytest.raises(RegnbError, match=message):
            load_corpus(path)
    monkeypatch.setattr("regnb.corpus.rows.MAX_BYTES", 1000)
    with pytest.raises(RegnbError, match="unpacked, it is larger than the limit"):
        load_corpus(workbook())


def test_json_lines_from_pandas(save):
    records = pd.DataFrame([*FIRST, *SECOND], columns=HEADER).assign(set=float("nan")).to_dict("records")
    path = save("\n".join(map(json.dumps, records)), "chat.jsonl")
    assert contents(path) == CLEAN and load_corpus(path).sets == ["1", "2"]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (r'"text": "so \uD83D"', "row 2: .* is half of a character"),
        ('"text": "a", "text": "b"', "row 2: the key 'text' comes twice"),
        ('"text": "a", "Text": "b"', "row 2: two columns are called 'text'"),
        ('"text": "a", "rounds": 1', "row 2: is the column 'rounds' meant"),
    ],
)
def test_json_lines_that_are_ambiguous(save, pairs, message):
    lines = [f'{{"dialogue": 1, "speaker": "A", {rest}}}' for rest in (r'"text": "\ud83d\ude00"', pairs)]
    with pytest.raises(RegnbError, match=message):
        load_corpus(save("\n".join(lines), "chat.jsonl"))


@pytest.mark.parametrize(
    ("rows", "caution"),
    [
        ([*FIRST, [1, 1, "ann", "yes"]], "'Ann' and 'ann' count as two speakers"),
        ([["a", 1, "A", "yes"], ["A", 1, "A", "no"]], "'a' and 'A' count as two dialogues"),
        (FIRST * 2, "second half of dialogue '1' repeats"),
        ([*FIRST, *([2, *row[1:]] for row in FIRST)], "dialogue '2' are those of dialogue '1'"),
        ([[1, "NA", "A", "yes"]], "is called 'NA'"),
        ([[1, 1, "A", "[it] (7)"]], "a space before (7)"),
        ([[1, 1, "A", "[it](7)", "8|9"]], "1 mentions are not targets"),
    ],
)
def test_likely_slips_get_a_caution(save, rows, caution):
    assert caution in next(cautions(load_corpus(save(as_csv(HEADER, *rows)))))


def test_only_the_first_slips_are_listed(save):
    found = list(cautions(load_corpus(save(as_csv(HEADER, *([name, "NA", "A", "it"] for name in range(12)))))))
    assert found[10:] == ["There are 2 more such cautions."]


def test_a_column_that_may_be_one_of_ours_is_named(save, caplog):
    load_corpus(save(as_csv([*HEADER, "Image set"], *FIRST)))
    assert "the column 'Image set' is passed over. To have it read, call it 'set'" in caplog.text


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_with_an_odd_tag_is_turned(tmp_path, orientation):
    exif = Image.Exif()
    exif.update({0x0112: orientation, 0x0131: "72"})
    picture = Image.merge("RGB", [Image.linear_gradient("L").rotate(turn) for turn in (0, 90, 0)]).resize((40, 20))
    picture.save(tmp_path / "sound.jpg", exif=exif)
    # The software's name becomes the resolution, which should be a fraction and is now text.
    picture.save(tmp_path / "odd.jpg", exif=exif.tobytes().replace(b"\x01\x31", b"\x01\x1a"))
    with Image.open(tmp_path / "sound.jpg") as sound, Image.open(tmp_path / "odd.jpg") as odd:
        assert odd.getexif()[0x011A] == "72"
        assert Picture("a", str(tmp_path / "odd.jpg")).open().tobytes() == ImageOps.exif_transpose(sound).tobytes()


def test_a_photograph_that_was_cut_short_fails_the_check_and_one_with_a_trailer_passes(tmp_path):
    Image.effect_noise((200, 200), 60).save(path := tmp_path / "a.jpg")
    whole = path.read_bytes()
    path.write_bytes(whole + b"a phone's own data")
    Picture("a", path).verify()
    path.write_bytes(whole[:-2000])
    with pytest.raises(RegnbError, match="truncated"):
        Picture("a", path).verify()
