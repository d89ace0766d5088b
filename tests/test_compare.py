import json
import sys

import pandas as pd
import pytest

import regnb
from regnb.cli import main
from regnb.runs.report import FILES


@pytest.fixture
def compare(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, corpus="sample", judge="none"):
        status = main(
            ["compare", *map(str, arguments), "--corpus", corpus, "--judge", judge, "--output", "out", "--json"]
        )
        out, err = capsys.readouterr()
        return {row["system"]: row for row in json.loads(out)} if status == 0 else err

    return run


def test_the_players_own_words_beside_best(compare, sample, tiny_listener, tmp_path):
    rows = [f"{m.expression};{m.id}" for m in reversed(sample.targets) if m.expression]
    (tmp_path / "mine.csv").write_text("\n".join(["My system", "", "Expression;Mention", *rows]))
    table = compare("best", "mine.csv", judge=tiny_listener)
    assert list(table) == ["human", "best", "mine"] and {row["n"] for row in table.values()} == {12}
    assert table["mine"]["rouge_l"] == 1 > table["best"]["rouge_l"] > 0
    assert (
        table["mine"]["judge_accuracy"] == table["human"]["judge_accuracy"] and table["mine"]["rouge_l_gap_high"] == 0
    )
    assert sorted(path.name for path in (tmp_path / "out").glob("[!.]*")) == sorted(FILES)
    assert (tmp_path / "out/figure.pdf").read_bytes().startswith(b"%PDF")
    again = compare("out/choices.csv")
    assert {name: row["rouge_l"] for name, row in again.items()} == {
        name: row["rouge_l"] for name, row in table.items()
    }
    assert (tmp_path / "out-earlier-1/choices.csv").exists()


@pytest.mark.parametrize("name", ["fill.csv", "fill.jsonl"])
def test_the_table_to_fill_in(compare, name, capsys):
    assert main(["mentions", "sample", "--output", name, "--held-out", "houses"]) == 0
    assert main(["mentions", "sample", "--output", name]) == 1 and "exists" in capsys.readouterr().err
    table = pd.read_csv(name) if name.endswith("csv") else pd.read_json(name, lines=True)
    assert table["history"][0].endswith("A: I would start with") and table["pictures"][2] == "house1|house2|house4"
    table = table.assign(expression="=it")
    table.to_csv(name, index=False) if name.endswith("csv") else table.to_json(name, orient="records", lines=True)
    assert compare(name, "--held-out", "houses")["fill"]["n"] == 6
    assert "fill has no row for: made-up-3:1:1" in compare(name)


def test_a_system_column_and_ids_that_a_spreadsheet_took_for_times(compare, write_corpus, tmp_path):
    corpus = write_corpus("dialogue,speaker,text\n1,A,[it](dog3)")
    (tmp_path / "both.tsv").write_text("system\tmention\texpression\n=a\t01:01:01\tit\nb_&\t1:1:1\t<b>that\n")
    table = compare("both.tsv", "--baseline", "=a", corpus=str(corpus))
    assert [(row["rouge_l"], row["rouge_l_low"]) for row in table.values()] == [(1, None), (1, None), (0, None)]
    assert "\n'=a," in (tmp_path / "out/table.csv").read_text() and r"b\_\&" in (tmp_path / "out/table.tex").read_text()
    assert "<b>that" not in (tmp_path / "out/explorer.html").read_text()
    assert set(regnb.read_output(tmp_path / "out/choices.csv", regnb.load_corpus(corpus))["system"]) == set(table)


def test_a_system_in_the_working_directory(compare, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    (tmp_path / "my_system.py").write_text(
        "class Loud:\n    def choose(self, corpus, mentions):\n"
        "        print('hi')\n        return ['a b'] * len(mentions)"
    )
    table = compare("my_system:Loud", "--mentions", 6)
    assert (table["Loud"]["n"], table["Loud"]["words"], table["human"]["n"]) == (6, 2, 6)


def test_the_released_output_on_the_dogs(compare, agos):
    table = compare("released-rerank", "--held-out", "dogs", corpus="agos")
    assert [table["released-rerank"][name] for name in ("n", "rouge_l")] == pytest.approx([298, 0.3663], abs=1e-4)
