"""Whatever we write, we read back unchanged."""

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from regnb import read_results, write_results
from regnb.corpus.files import tidy
from regnb.corpus.sheets import read_lines, read_sheet
from regnb.records.sheets import csv_bytes

PIECES = [*"'\"=+-@ ,;\t\r\n\0\\_3\ufeff\u2028", "#N/A", "#FORMULA!", "NA", "_x000D", "_x005F_", "\ud83d", "a\ude00"]
TEXT = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=6).map("".join)
TABLES = st.lists(st.tuples(st.just("1"), TEXT, TEXT), min_size=1, max_size=3)


@settings(max_examples=300)
@given(rows=TABLES)
def test_csv(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(csv_bytes(pd.DataFrame(rows, columns=["id", "text", "=more"])))
    assert [tuple(line.cells) for line in read_lines(path, ["id"])] == rows
    assert [cells["text"] for _, cells in read_sheet(path, ["id", "text"])] == [tidy(row[1]) for row in rows]


@given(rows=TABLES)
def test_result_tables(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "table.jsonl"
    table = pd.DataFrame([{"text": text, "actions": [{"text": more}]} for _, text, more in rows])
    write_results(table, path, settings={"name": rows[0][1]})
    assert read_results(path).equals(table) and read_results(path).attrs["settings"] == {"name": rows[0][1]}
