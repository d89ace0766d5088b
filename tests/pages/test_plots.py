import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns

import regnb
from regnb.games import draw_rounds
from regnb.metrics.printing import for_paper
from regnb.pages.plots import draw_lengths, pdf_bytes


@pytest.fixture
def said():
    rows = pd.MultiIndex.from_product([["_$mine", "human"], ["10", "2"], range(30)], names=["system", "round", "n"])
    table = rows.to_frame(index=False).assign(words=np.random.default_rng(0).integers(1, 9, len(rows)))
    yield table.assign(mention=table["round"] + table["n"].astype(str), dialogue=table["n"] % 3)
    plt.close("all")


def text_of(pdf):
    return "".join(re.findall(r"\(([^()]*)\)", pdf.decode("latin-1")))


def test_the_figure_draws_the_intervals_that_it_returns_and_names_them(said):
    lengths = draw_lengths(said, method="bootstrap")
    assert list(lengths.index) == [("human", "2"), ("human", "10"), ("_$mine", "2"), ("_$mine", "10")]
    alone = regnb.intervals(said[said["round"] == "2"], "words", method="bootstrap")
    assert list(lengths.loc["human", "2"]) == list(alone.loc["human"])
    bars = [segment[:, 1].tolist() for lines in plt.gca().collections for segment in lines.get_segments()]
    assert bars == lengths[["low", "high"]].to_numpy().tolist()
    assert "bootstrap over mentions" in plt.gcf().get_supxlabel() and len(plt.gcf().legends[0].texts) == 2


def test_any_figure_is_saved_without_titles_and_with_lines_that_differ_in_grey(said):
    axes = sns.lineplot(said, x="n", y="words", hue="round", errorbar=None)
    axes.set_title("Inner")
    axes.figure.suptitle("Outer")
    with plt.rc_context({"pdf.compression": 0, "pdf.fonttype": 3}):
        text = text_of(pdf_bytes())
    assert "words" in text and "Inner" not in text and "Outer" not in text and axes.title.get_visible()
    assert [line.get_linestyle() for line in axes.lines[:2]] == ["-", "--"]


def test_a_legend_calls_the_judge_the_judge(said):
    bounds = {metric + end: 1.0 for metric in ("accuracy", "words") for end in ("", "_low", "_high")}
    draw_rounds(pd.DataFrame([{"director": "partner", "matcher": "following-2", "round": 1} | bounds]))
    assert plt.gcf().legends[0].texts[0].get_text() == "partner to the judge"


def test_a_wide_table_is_printed_with_few_columns_and_their_intervals():
    table = pd.DataFrame([dict.fromkeys(["n", "bleu", "mrr", "ndcg", "jaccard", "empty", "unfinished"], 1)])
    shown = for_paper(table.assign(words=2.52, words_low=1.0, words_high=4.04))
    assert shown.to_dict("records") == [{"n": 1, "BLEU": 1, "Words": "2.5\n[1.0, 4.0]"}]
