import pandas as pd
import pytest

import regnb


@pytest.mark.parametrize(
    ("index", "lines"),
    [
        (pd.Index(["greedy"], name="system"), ["system,words", "greedy,3"]),
        (pd.Index(["greedy"]), ["index,words", "greedy,3"]),
        (pd.Index([4], name="round"), ["round,words", "4,3"]),
        (pd.Index([4]), ["words", "3"]),
    ],
)
def test_an_exported_table_keeps_its_row_labels_but_not_its_row_numbers(index, lines, tmp_path):
    declared = {"source": "live", "output": str(tmp_path)}
    run = regnb.Run("mine", declared | {"In": ["\n".join(f"{name}: str = ''" for name in declared)]})
    run.export("table", pd.DataFrame({"words": [3]}, index=index))
    assert (tmp_path / "table.csv").read_text().splitlines() == lines
