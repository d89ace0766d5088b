"""What games leave: their tables, a figure, and a page that replays them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from regnb.corpus import Picture
from regnb.games.record import PLAYERS, as_corpus, as_refbank, by_round
from regnb.pages.explorer.views import render, thumbnails_of
from regnb.pages.plots import pdf_bytes, use_style
from regnb.records.sheets import csv_bytes, latex_bytes
from regnb.records.tables import results_bytes

FILES = ("games.csv", "games.jsonl", "refbank.csv", "table.csv", "table.tex", "figure.pdf", "replay.html")


class Replay:
    """Displays games a trial at a time, with their pictures."""

    def __init__(self, trials: pd.DataFrame, pictures: Iterable[Picture]) -> None:
        kept = ["board", *PLAYERS, "round", "target", "pick", "failure", "pictures"]
        shown = trials[kept].assign(texts=[[action["text"] for action in own] for own in trials["actions"]])
        games = [own.to_dict("records") for _, own in shown.groupby(trials["game"], sort=False)]
        used = {name for game in games for name in game[0]["pictures"]}
        thumbnails = thumbnails_of({picture for picture in pictures if picture.id in used})
        self._html = render("replay.html", games=games, thumbnails=list(thumbnails.items()))

    def _repr_html_(self) -> str:
        return self._html


def draw_rounds(table: pd.DataFrame) -> None:
    """Accuracy and words by round, with a line for each pair of players in a table from `by_round`."""
    figure, panels = plt.subplots(1, 2, figsize=(7.5, 3.4))
    for (director, matcher), own in table.sort_values("round", kind="stable").groupby(PLAYERS, sort=False):
        for axes, metric in zip(panels, ("accuracy", "words"), strict=True):
            axes.plot(own["round"], own[metric], "o-", label=f"{director} to {matcher}".replace("$", r"\$"))
            axes.fill_between(own["round"], own[f"{metric}_low"], own[f"{metric}_high"], alpha=0.15)
    rounds = sorted(set(table["round"]))
    panels[0].set(xlabel="Round", ylabel="Share picked right", ylim=(0, 1.03), xticks=rounds)
    panels[1].set(xlabel="Round", ylabel="The director's words", ylim=0, xticks=rounds)
    figure.legend(handles=list(panels[0].lines), loc="outside lower center", ncols=2)
    figure.suptitle("Bands are 95% intervals by board", fontsize="medium")


def report_files(trials: pd.DataFrame, pictures: Iterable[Picture], settings: Mapping[str, Any]) -> dict[str, bytes]:
    """`FILES`, and copies of the pictures where a corpus has them."""
    table, pictures = by_round(trials), set(pictures)
    use_style()
    draw_rounds(table)
    figure = pdf_bytes()
    plt.close()
    contents = (
        csv_bytes(as_corpus(trials)),
        results_bytes(trials, "regnb games", settings),
        csv_bytes(as_refbank(trials)),
        csv_bytes(table),
        latex_bytes(table.set_index([*PLAYERS, "round"])),
        figure,
        render("page.html", title="regnb games", body=Replay(trials, pictures)._repr_html_()).encode(),
    )
    paths = [Path(str(picture.path)) for picture in pictures]
    return dict(zip(FILES, contents, strict=True)) | {f"pictures/{path.name}": path.read_bytes() for path in paths}
