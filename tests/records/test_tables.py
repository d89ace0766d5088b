import json
from datetime import timedelta

import pandas as pd
import pytest

from regnb import RegnbError, load_corpus, read_output, read_results, write_results

VERSION_1 = """\
{"format": "regnb-table", "version": 1, "origin": "our models", "settings": {"weight": 0.5}, \
"columns": ["mention", "expression", "logits", "accuracy"], "rows": 2}
{"mention":"007","expression":"","logits":[1.5,2.0],"accuracy":null}
{"mention":"NA","expression":"=café\u2028😀","logits":[0.0],"accuracy":null}
"""


def test_version_1_opens_whole_and_is_written_the_same(tmp_path):
    (tmp_path / "old.jsonl").write_text(VERSION_1, encoding="utf-8")
    table = read_results(tmp_path / "old.jsonl")
    assert list(table["mention"]) == ["007", "NA"] and table["accuracy"].dtype == float
    assert table.attrs == {"origin": "our models", "settings": {"weight": 0.5}}
    write_results(table, tmp_path / "new.jsonl", **table.attrs)
    assert (tmp_path / "new.jsonl").read_text(encoding="utf-8") == VERSION_1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VERSION_1.replace('"version": 1', '"version": 2'), "Upgrade regnb"),
        (VERSION_1[: VERSION_1.index('{"mention":"NA"')], "cut short"),
        (VERSION_1[:-9], "row 3: not JSON"),
        (VERSION_1.replace(', "rows": 2', ""), "row 1: rows: Field required"),
        ("", "not the header"),
    ],
)
def test_bad_tables(tmp_path, text, message):
    (tmp_path / "table.jsonl").write_text(text, encoding="utf-8")
    with pytest.raises(RegnbError, match=message):
        read_results(tmp_path / "table.jsonl")


def test_our_output_must_name_known_mentions(tmp_path, sample):
    table = pd.DataFrame({"mention": [sample.targets[0].id, "x"], "system": "mine", "expression": "it"})
    write_results(table, tmp_path / "choices.jsonl")
    with pytest.raises(RegnbError, match="row 3: .* no scored mention 'x'"):
        read_output(tmp_path / "choices.jsonl", sample)


def test_released_rows_pair_with_mentions_in_any_dialogue_order(agos, released, tmp_path):
    original = released / "output_ft_greedy.jsonl"
    lines = sorted(original.read_text().splitlines(), key=lambda line: json.loads(line)["interaction_id"])
    (tmp_path / original.name).write_text("\ufeff" + "\r\n\r\n".join(lines), encoding="utf-8")
    first, second = (read_output(path, agos).set_index("mention") for path in (original, tmp_path / original.name))
    pd.testing.assert_frame_equal(first, second, check_like=True)


def test_released_rows_that_cannot_be_paired(agos, released, tmp_path):
    lines = (released / "output_ft_greedy.jsonl").read_text().splitlines()
    keys = [line[: line.index("candidates")] for line in lines]
    one_of_two = next(line for line, key in zip(lines, keys, strict=True) if keys.count(key) == 2)
    for rows, message in [
        ([one_of_two], "row 1: .* 2 scored mentions but 1 rows"),
        ([one_of_two] * 3, "row 3: .* too few for this row"),
        ([lines[0].replace("selected_candidate", "choice")], "row 1: selected_candidate: Field required"),
    ]:
        (tmp_path / "output.jsonl").write_text("\n".join(rows))
        with pytest.raises(RegnbError, match=message):
            read_output(tmp_path / "output.jsonl", agos)


def test_a_systems_file_is_read_like_any_table(write_corpus, tmp_path):
    corpus = load_corpus(write_corpus("dialogue,round,speaker,text\n25,1.0,A,[it](dog3)\n25,,B,[it](dog4)"))
    with pd.ExcelWriter(path := tmp_path / "mine.xlsx") as book:
        for number, words in enumerate(["a dog", "#REF!"], start=1):
            sheet = book.book.create_sheet(f"part {number}")
            sheet.append(["mention", "expression"])
            sheet.append([timedelta(hours=25, minutes=number, seconds=1), words])  # what Excel makes of 25:1:1
    with pytest.raises(RegnbError, match="row 2 of sheet 'part 2': the expression cell holds the spreadsheet error"):
        read_output(path, corpus)
    book.book["part 2"]["B2"] = "that"
    book.book.save(path)
    expected = [["25:1:1", "a dog"], ["25:2:1", "that"]]
    assert read_output(path, corpus)[["mention", "expression"]].to_numpy().tolist() == expected

    released = {"interaction_id": 25.0, "round_number": 1.0, "message_number": [1, 2]}
    path = tmp_path / "mine.jsonl"
    pd.DataFrame(released).assign(selected_candidate=["a dog", "that"]).to_json(path, orient="records", lines=True)
    assert read_output(path, corpus)[["mention", "expression"]].to_numpy().tolist() == expected
