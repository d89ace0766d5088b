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
def test_an_exported_table_keeps_its_row_labels_but_not_its_row_numbers(index, lines, start, tmp_path):
    run = start()
    run.export("table", pd.DataFrame({"words": [3]}, index=index))
    assert (tmp_path / "out/table.csv").read_text().splitlines() == lines


def test_every_shape_of_table_and_any_text_compiles_with_booktabs_alone(start, typeset, tmp_path):
    names = ["[ours] v2", "*best", "a<b|c>", r"\end{tabular} 5% & $x_1^2$ ~#", "two\n[lines]", "日本 😀\0", "--"]
    names += ["".join(map(chr, range(start, start + 32))) for start in [*range(0, 0x200, 32), 0x2010, 0x20A0, 0x2190]]
    plain = pd.DataFrame({"a_b": -0.5, "n": 3, "note": names, "gap": None}, pd.Index(names, name="the_system"))
    levels = pd.concat({"[x]": plain, "*y": plain}, names=["a_set"])
    tables = [plain, plain.reset_index(), levels, levels.T, plain.iloc[:0], plain[[]]]
    run = start()
    for number, table in enumerate(tables):
        run.export(str(number), table)
    assert "Output written" in typeset(*(tmp_path / "out").glob("*.tex"))
    assert r"a\textless{}b\textbar{}c\textgreater{} & $-$0.500 & 3 & " in (tmp_path / "out/0.tex").read_text()


def test_exporting_beside_an_earlier_export_replaces_its_columns(write_corpus, tmp_path):
    corpus = regnb.load_corpus(write_corpus("dialogue,speaker,text,regnb human,regnb chance\n1,A,+[it](dog3),old,0.5"))
    regnb.export_choices(regnb.human(corpus.targets), corpus, tmp_path / "rows.csv")
    assert (tmp_path / "rows.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "dialogue,speaker,text,regnb chance,regnb human",
        "1,A,'+[it](dog3),0.5,it",
    ]
    marked = write_corpus("dialogue,speaker,text,regnb chance\n1,A,mine,", name="marked.csv")
    with pytest.raises(regnb.RegnbError, match="holds something else"):
        regnb.export_choices(regnb.human(corpus.targets), corpus, marked)


def test_a_table_of_systems_is_exported_with_the_intervals_of_its_scores(start, tmp_path):
    scores = pd.DataFrame({"system": "a", "mention": range(3), "dialogue": range(3), "words": [5, 6, 7]})
    means = pd.DataFrame({"words": [6.0]}, pd.Index(["a"], name="system"))
    assert start().export("table", means, scores) is means
    assert (tmp_path / "out/table.csv").read_text().splitlines()[0] == "system,words,words_low,words_high"
    assert r"6.0\\{[}3.5, 8.5]" in (tmp_path / "out/table.tex").read_text()
