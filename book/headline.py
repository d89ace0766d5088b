"""The tables of the front page and the README, made from the recorded results.

Sphinx fills in the front page as it builds. `python book/headline.py` rewrites the README.
"""

import re
from pathlib import Path

import regnb
from regnb.runs import RESULTS

README = Path(__file__).parents[1] / "README.md"
PLACE = re.compile(r"<!-- (\w+) -->\n(?:\n(?:\|.*\n)+)?")  # a table's name, and the table if it is there already
SCORES = ["Found", "Found and fine", "Words"]
DIRECTORS = {"recorded": "People", "partner": "The partner"}
SYSTEMS = {
    "human": "People",
    "partner": "The partner",
    "rerank": "Rerank, our small models",
    "released-rerank": "Rerank, the authors' large models",
}


def markdown(header, rows):
    lines = [f"| {' | '.join(row)} |" for row in [header, *rows]]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)


def games():
    """The rounds that were read blind."""
    trials = regnb.read_results(RESULTS / "games/trials.jsonl")
    scores = trials.groupby(["director", "round"])[["accuracy", "words"]].mean()
    answers = regnb.read_results(RESULTS / "blind-games/answers.jsonl")
    answers["fine"] = answers["found"] & (answers["wording"] == "fine")
    scores = scores.join(answers.groupby(["director", "round"])["fine"].mean(), how="inner")
    rows = [
        [name, str(row.Index), f"{row.accuracy:.2f}", f"{row.fine:.2f}", f"{row.words:.1f}"]
        for director, name in DIRECTORS.items()
        for row in scores.loc[director].itertuples()
    ]
    return markdown(["Who describes", "Round", *SCORES], rows)


def dialogues(title, corpus, recording):
    scores = regnb.comparison(regnb.read_results(RESULTS / recording / "scores.jsonl"))
    answers = regnb.read_results(RESULTS / "blind-read/answers.jsonl")
    answers = answers[answers["corpus"] == corpus]
    is_fine = answers["correct"] * (answers["wording"] == "fine")
    fine = is_fine.groupby(answers["system"]).mean().map("{:.2f}".format)
    rows = [
        [SYSTEMS[row.Index], f"{row.judge_accuracy:.2f}", fine.get(row.Index, "unrated"), f"{row.words:.1f}"]
        for row in scores.reindex(SYSTEMS).dropna(subset="n").itertuples()
    ]
    return markdown([title, *SCORES], rows)


def with_tables(page):
    tables = {
        "games": games(),
        "dogs": dialogues("Dogs", "agos", "leaderboard-dogs"),
        "photobook": dialogues("Everyday photographs", "photobook", "leaderboard-photobook"),
    }
    return PLACE.sub(lambda place: f"<!-- {place[1]} -->\n\n{tables[place[1]]}\n", page)


def fill_front_page(app, name, source):
    if name == "intro":
        source[0] = with_tables(source[0])


def setup(app):
    app.connect("source-read", fill_front_page)


if __name__ == "__main__":
    README.write_text(with_tables(README.read_text(encoding="utf-8")), encoding="utf-8")
