"""Any table gives a corpus or our error, and a corpus that passes the check goes through everything after it."""

import csv
import io
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regnb
from regnb.cli.corpora import check
from regnb.pages.visits.store import Visitor
from regnb.study import build_study
from regnb.study.export import export_answers
from regnb.study.limesurvey import write_surveys
from regnb.study.store import Store

HEADER = ["dialogue", "speaker", "text", "set", "round", "task", "context", "hearer_context"]
ODD = [
    "1.0",
    "NA",
    "=1+1",
    "-",
    "{x}",
    "<b>",
    "é😀",
    "a:1",
    "a/b",
    "\\",
    "'",
    ",",
    ";",
    "\t",
    "\n",
    "\u2028",
    "\0",
    "\x1b",
]
BAD = ['"', "[", "](", ")", "|", "#N/A", "\ud83d", "\ufeff", "\r", "[x](c)", "dialogue", " "]
MARKS = ["[it](a)", "[](b)", '[the [b](b) one](a "an a")', "[both](a|b)", "[=2](1)", "[ ](1.0)", "[😀\n](b)"]


def joined(parts, least=0):
    return st.lists(st.sampled_from(parts), min_size=least, max_size=3).map("".join)


NAME = st.sampled_from(["1", "2"]) | joined(ODD, 1).map("x{}".format)
SOUND = st.tuples(
    *(NAME, NAME, joined(MARKS * 3 + ODD, 1), st.just(""), joined(ODD), joined(ODD)),
    *(st.sampled_from(["a|b|1", "b|a", "a"]), st.sampled_from(["", "b"])),
)
ANY = st.lists(joined(ODD + BAD + MARKS) | st.none() | st.floats() | st.just(["a", 1]), max_size=9) | st.just(HEADER)


def save(rows, path):
    if path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps(dict(zip(HEADER, row, strict=False))) for row in rows))
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in (HEADER, *rows):  # with Excel's own escape for what XML cannot hold
            escaped = (re.sub("[\0-\x08\r-\x1f\ud83d]", lambda c: f"_x{ord(c[0]):04X}_", str(cell)) for cell in row)
            book.active.append(list(escaped))
        book.save(path)
    else:
        text = io.StringIO()
        if path.suffix == ".csv":
            csv.writer(text).writerows([HEADER, *rows])
        else:  # by hand, with no quoting
            text.writelines("\t".join(map(str, row)) + "\n" for row in (HEADER, *rows))
        path.write_bytes(text.getvalue().encode(errors="surrogatepass"))


def go_through(corpus, folder):
    said = [{"mention": m.id, "system": "mine", "expression": m.expression} for m in corpus.targets]
    choices = regnb.score(said, corpus)
    regnb.export_choices(choices, corpus, folder / "chosen.csv")
    regnb.Explorer(choices, corpus).save(folder / "explorer.html")
    study = build_study(choices, corpus, folder / "study", wording=True)
    write_surveys(study)
    store = Store(study)
    progress = store.progress(store.start(Visitor("browser"), 60))
    assert "<mark>" in study.preview(progress.questionnaire.code).data
    store.answer(progress, progress.questionnaire.steps[0].target, "fine")
    store.close()
    assert [export_answers(study)["answers"] for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx"])
def test_any_table(write_corpus, suffix):
    pictures, outcomes = write_corpus("", ids="ab1").parent / "pictures", set()

    @settings(max_examples=30)
    @given(st.lists(SOUND, min_size=1, max_size=3), st.lists(ANY, max_size=1))
    def try_table(sound, odd):
        with TemporaryDirectory() as folder:
            save([*sound, *odd], path := Path(folder, f"chat{suffix}"))
            try:
                counts = check(path, pictures=pictures)
            except regnb.RegnbError as error:
                assert "row " in str(error)
                outcomes.add("refused")
                return
            if counts["targets"]:
                go_through(regnb.load_corpus(path, pictures), Path(folder))
                outcomes.add("went through")

    try_table()
    assert outcomes == {"refused", "went through"}
