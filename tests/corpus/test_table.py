import json
import re

import pandas as pd
import pytest
from PIL import Image

from regnb import Picture, RegnbError, load_corpus
from regnb.corpus.cautions import cautions

HEADER = "dialogue,speaker,text\n"
CLEAN = HEADER + '007,Zoë,"well, [the husky](dog3)?"\n007,NA,[it](dog3) 😀\n'


def contents(corpus):
    return [(m.id, m.message.speaker, m.transcript(), m.expression, m.target.id) for m in corpus.mentions]


EXPECTED = [
    ("007:1:1", "Zoë", "A: well,", "the husky", "dog3"),
    ("007:2:1", "NA", "A: well, the husky?\nB:", "it", "dog3"),
]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "dialogue;speaker;text\n007;Zoë;well, [the husky](dog3)?\n;;\n007;NA;[it](dog3) 😀",
        "dialogue\tspeaker\ttext\n007\tZoë\twell, [the husky](dog3)?\n007\tNA\t[it](dog3) 😀\n\n",
        "Pilot study, day 1\n\n" + CLEAN.replace(HEADER, " Dialogue ,SPEAKER,Text,notes\n"),
        CLEAN.replace("well, ", "well,\n"),
        CLEAN.replace("the husky", "the\xa0husky").replace("ë", "e\u0308"),
    ],
)
def test_ordinary_ways_to_save_a_table(write_corpus, text):
    assert contents(load_corpus(write_corpus(text))) == EXPECTED


def test_workbook(write_corpus):
    path = write_corpus(CLEAN)
    pd.read_csv(path, dtype=str, na_filter=False).to_excel(path.with_suffix(".xlsx"), index=False, startrow=2)
    assert contents(load_corpus(path.with_suffix(".xlsx"))) == EXPECTED


def test_json_lines(write_corpus):
    records = [
        {"Dialogue": "007", "speaker": "Zoë", "text": "well, [the husky](dog3)?", "context": ["dog3", "dog4"]},
        {"dialogue": 8, "speaker": "A", "text": "hi", "task": None},
        {"text": "[it](dog3) 😀", "speaker": "NA", "dialogue": "007"},
    ]
    assert contents(load_corpus(write_corpus("\n".join(map(json.dumps, records)), name="chat.jsonl"))) == EXPECTED


def test_all_problems_come_at_once(write_corpus):
    with pytest.raises(RegnbError) as caught:
        load_corpus(write_corpus(HEADER + '1,,[it](cat) [it](cow)\n1,A,well, no\n1,A,[it](\n1,A,"well'))
    assert re.findall(r"row (\d)", str(caught.value)) == list("222345")


def test_too_many_pictures_in_play(write_corpus, monkeypatch):
    monkeypatch.setattr("regnb.corpus.table.MAX_IN_PLAY", 1)
    with pytest.raises(RegnbError, match="row 2: more pictures are in play than the limit"):
        load_corpus(write_corpus(CLEAN))


@pytest.mark.parametrize(
    ("text", "caution"),
    [
        ("[the café](dog3)", "1 of 1 targets hold letters outside ASCII"),
        ("so it is " * 300 + "[it](dog3)", "history that will probably be cut"),
        (f"[the {'very ' * 20}big one](dog3)", "longer than the speaker can write"),
        ("jag tycker om hunden " * 10 + "[den](dog3)", "do not look like English"),
    ],
)
def test_cautions(write_corpus, sample, text, caution):
    [found] = cautions(load_corpus(write_corpus(f"{HEADER}1,A,{text}")))
    assert caution in found and not list(cautions(sample))


def test_optional_columns(write_corpus):
    rows = "d,A,[x](007),pets,1,Pick one,007|NA\ne,A,hi,,,,\nd,B,[y](NA) [z](007|NA),,,,007|7\nd,A,[](7),,2,,\n"
    corpus = load_corpus(write_corpus("dialogue,speaker,text,set,round,task,context\n" + rows, ["007", "NA", "7"]))
    assert corpus.sets == ["e", "pets"]
    assert corpus.counts() == {
        "dialogues": 2,
        "messages": 4,
        "mentions": 4,
        "targets": 2,
        "chance": (1 / 2 + 1 / 3) / 2,
    }
    assert [(m.target.id, m.message.round, m.message.task) for m in corpus.targets] == [
        ("007", "1", "Pick one"),
        ("7", "2", "Pick one"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "1,A,hi\n\n1,B,[it](dgo3)", r"chat.csv, row 4: there is no picture 'dgo3'.*nearest id is 'dog3'"),
        (HEADER + "1,A,[it](dog3\n1,,hi", r"row 2: the mark .* no closing.*\n.*row 3: the speaker cell is empty"),
        (HEADER + "1,A,well, no", "row 2: more cells than columns"),
        (HEADER + '1,A,"well\n1,B,no', "row 2: a cell opens with a quotation mark"),
        (HEADER + "1,A," + "x" * 10_001, "row 2: the message is longer than the limit"),
        ("dialogue,speaker,text,set\n1,A,hi,a\n1,B,hi,b", "row 3: dialogue '1' is in set 'a' above"),
        ("dialogue,who,text\n1,A,hi", "has the columns dialogue, speaker, text"),
        (HEADER, "no messages"),
    ],
)
def test_bad_tables(write_corpus, text, message):
    with pytest.raises(RegnbError, match=message):
        load_corpus(write_corpus(text))


def test_other_encodings_are_named(write_corpus):
    with pytest.raises(RegnbError, match="row 2: the text is not UTF-8"):
        load_corpus(write_corpus(HEADER + "1,Zoë,hi", encoding="cp1252"))


def test_picture_files(write_corpus, tmp_path):
    path = write_corpus(HEADER + "1,A,[it](café)", ["cafe\u0301"])
    for stray in ("notes.txt", "._x.png"):
        (tmp_path / "pictures" / stray).write_text("x")
    assert [picture.id for picture in load_corpus(path).targets[0].context] == ["café"]
    (tmp_path / "pictures/torn.JPG").write_text("x")
    with pytest.raises(RegnbError, match="torn.JPG: cannot be read as a picture"):
        load_corpus(path).check_pictures()
    (tmp_path / "pictures/torn.png").write_text("x")
    with pytest.raises(RegnbError, match="would both be picture 'torn'"):
        load_corpus(path)


def test_pictures_open_as_a_viewer_shows_them(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGBA", (4, 2), (0, 0, 0, 0)).save(tmp_path / "a.png", exif=exif)
    opened = Picture("a", tmp_path / "a.png").open()
    assert (opened.size, opened.getpixel((0, 0))) == ((2, 4), (255, 255, 255))


@pytest.mark.parametrize(
    ("mode", "grey", "name"),
    [("L", 128, "a.JPEG"), ("CMYK", (0, 0, 0, 127), "a.jpg"), ("I;16", 32768, "a.png"), ("RGB", "grey", "a.webp")],
)
def test_kinds_of_picture(tmp_path, mode, grey, name):
    Image.new(mode, (8, 8), grey).save(tmp_path / name)
    assert Picture("a", tmp_path / name).open().getpixel((0, 0)) == pytest.approx((128, 128, 128), abs=2)


def test_a_picture_with_too_many_pixels(tmp_path):
    Image.new("1", (14_000, 14_000)).save(tmp_path / "a.png")
    with pytest.raises(RegnbError, match="exceeds limit"):
        Picture("a", tmp_path / "a.png").verify()
