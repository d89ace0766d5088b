import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("index", "lines"),
    [
        (pd.Index(["greedy"], name="system"), ["system,words", "greedy,3"]),
        (pd.Index(["greedy"]), ["index,words", "greedy,3"]),
        (pd.Index([4], name="round"), ["round,words", "4,3"]),
        (pd.Index([4]), ["words", "3"]),
    ],
)
def test_an_exported_table_keeps_its_row_labels_but_not_its_row_numbers(index, lines, start, tmp_path):
    run = start()
    run.export("table", pd.DataFrame({"words": [3]}, index=index))
    assert (tmp_path / "out/table.csv").read_text().splitlines() == lines
