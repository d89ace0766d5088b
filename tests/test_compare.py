import importlib
import json
import sys

import pandas as pd
import pytest

import regnb
from regnb.cli import main
from regnb.evaluation.report import FILES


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


def test_the_players_own_words_beside_a_control(compare, sample, tiny_listener, tmp_path):
    rows = [f"{m.expression};{m.id}" for m in reversed(sample.targets) if m.expression]
    (tmp_path / "mine.csv").write_text("\n".join(["My system", "", "Expression;Mention", *rows]))
    table = compare("last-name", "mine.csv", judge=tiny_listener)
    assert list(table) == ["human", "last-name", "mine"] and {row["n"] for row in table.values()} == {12}
    assert table["mine"]["rouge_l"] == 1 > table["last-name"]["rouge_l"] > 0
    assert table["mine"]["judge_accuracy"] == table["human"]["judge_accuracy"] and table["mine"]["rouge_l_gap"] == 0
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


JUDGE = """
class Judge:
    def weigh(self, questions):
        return [[{sign}(picture == q.mention.target) for picture in q.mention.context] for q in questions]
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes a module into the working directory, to be imported afresh."""
    monkeypatch.setattr("sys.path", list(sys.path))
    monkeypatch.setattr("sys.dont_write_bytecode", True)

    def write(source):
        (tmp_path / "edited.py").write_text(source)
        sys.modules.pop("edited", None)
        importlib.invalidate_caches()

    return write


def test_an_edited_judge_gives_another_signature_and_overwrites_nothing(compare, module, tmp_path):
    rows = []
    for sign in "+-":
        module(JUDGE.format(sign=sign))
        rows.append(compare("always-it", judge="edited:Judge")["human"])
    assert [row["judge_accuracy"] for row in rows] == [1, 0] and rows[0]["signature"] != rows[1]["signature"]
    assert pd.read_csv(tmp_path / "out-earlier-1/table.csv")["judge_accuracy"][0] == 1


def test_a_wrong_baseline_or_output_is_refused_before_a_system_runs(compare, module, tmp_path):
    module("class Costly:\n    def choose(self, corpus, mentions):\n        raise AssertionError('it ran')")
    assert "'humna' is not among the systems: human, Costly" in compare("edited:Costly", "--baseline", "humna")
    (tmp_path / "out").write_text("mine")
    assert "out is not a folder" in compare("edited:Costly")
    (tmp_path / "out").unlink()
    (tmp_path / "out/table.csv").mkdir(parents=True)
    assert "table.csv is a folder" in compare("edited:Costly")


def test_choices_of_a_corpus_that_has_changed(compare, write_corpus):
    chat = "dialogue,speaker,text\n1,A,[the husky](dog3)\n2,A,[it](dog4)"
    corpus = str(write_corpus(chat))
    compare("always-it", corpus=corpus)
    write_corpus(chat.replace("husky", "wolf"))
    assert "The corpus has changed since the table was made" in compare("out/choices.csv", corpus=corpus)
    write_corpus(chat.rpartition("\n")[0])
    assert "does not score: 2:1:1" in compare("out/choices.csv", corpus=corpus)


def test_the_table_for_a_paper(compare, module, typeset, tmp_path):
    module(JUDGE.format(sign="+"))
    compare("[ours] v2=always-it", "*best=last-name", "a<b=always-the-one", judge="edited:Judge")
    latex = (tmp_path / "out/table.tex").read_text()
    assert "ROUGE-L" in latex and "_" not in latex and r"1.00\\{[}0.74, 1.00]" in latex
    assert all(f"\n{name} & 12 & " in latex for name in ("{[}ours] v2", "{*}best", r"a\textless{}b"))
    assert "Overfull" not in typeset(tmp_path / "out/table.tex")
