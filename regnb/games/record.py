"""The record of games, which is a table with a row for each trial, and the files and page that show it."""

from collections.abc import Iterable, Mapping
from itertools import dropwhile
from math import nan
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from regnb.corpus import Picture
from regnb.corpus.forms import is_small_talk
from regnb.corpus.marks import Mark, write_id, write_marks
from regnb.games.game import Game
from regnb.games.refbank import as_refbank
from regnb.metrics.comparison import READ, measured
from regnb.metrics.intervals import intervals
from regnb.metrics.printing import for_paper
from regnb.pages.explorer.views import render, thumbnails_of
from regnb.pages.plots import draw_lines, name_intervals, pdf_bytes, plain_name, use_style
from regnb.records.sheets import csv_bytes, latex_bytes
from regnb.records.tables import results_bytes

FORMAT, VERSION = "regnb game", 1
PLAYERS = ["director", "matcher"]


def trials_of(game: Game, name: str, players: dict[str, str]) -> pd.DataFrame:
    """The trials that have ended. `players` has each side's name. A trial that failed has no figures."""
    rows = []
    for place, trial in enumerate(game.trials[: game.place]):
        actions, [matcher] = game.actions_in(place), players.keys() - {trial.director}
        said = [action.text for action in actions if action.side == trial.director]
        described = list(dropwhile(is_small_talk, said)) or said
        failed = bool(actions[-1].failure)
        accuracy = nan if failed else float(actions[-1].pick == trial.target.id)
        words = nan if failed or not said[0] else len(" ".join(described).split())
        rows.append(
            {"game": name, "board": game.board.name, "director": players[trial.director], "matcher": players[matcher]}
            | {"round": trial.round, "trial": place + 1, "target": trial.target.id, "pick": actions[-1].pick or ""}
            | {"accuracy": accuracy, "words": words}
            | {"questions": len(described) - 1, "expression": described[0], "failure": actions[-1].failure}
            | {"actions": [{"side": a.side, "text": a.text, "seconds": a.seconds} for a in actions]}
            | {"pictures": [picture.id for picture in game.board.pictures], FORMAT: VERSION}
        )
    return pd.DataFrame(rows)


def by_round(trials: pd.DataFrame) -> pd.DataFrame:
    """For each pair of players and round: `accuracy` and the director's `words`, with 95% intervals by board.

    `n` trials were played, and the `failures` are in no figure.
    """
    rows = []
    for (director, matcher, number), dealt in trials.groupby([*PLAYERS, "round"], sort=False):
        own = dealt[dealt["failure"] == ""]
        row = {"director": director, "matcher": matcher, "round": number, "n": len(own)}
        row |= {metric + end: nan for metric in ("accuracy", "words") for end in ("", "_low", "_high")}
        for metric in measured(own, ("accuracy", "words", *READ)):
            found = intervals(own.assign(system="", mention=own.index), metric, unit="board").iloc[0]
            row |= {metric: found["mean"], f"{metric}_low": found["low"], f"{metric}_high": found["high"]}
        row |= {"reader": dealt["reader"].iloc[0]} if "reader" in dealt else {}
        rows.append(row | {"questions": own["questions"].mean(), "failures": len(dealt) - len(own)})
    return pd.DataFrame(rows)


def names_by_round(trials: pd.DataFrame) -> pd.DataFrame:
    """One game's first words for each picture, with a row for each round. A miss is marked with a cross."""
    shown = trials["expression"] + trials["accuracy"].map({1: "", 0: " ✗"})
    return trials.assign(shown=shown).pivot(index="round", columns="target", values="shown").fillna("")


def as_corpus(trials: pd.DataFrame) -> pd.DataFrame:
    """Our marked table. A trial's first description is its mention, and each row has the target and the pick."""
    rows = []
    for trial in trials.to_dict("records"):
        first, *rest = trial["actions"]
        mention = next(action for action in trial["actions"][::2] if action["text"] == trial["expression"])
        for action in [first, *(action for action in rest if action["text"])]:
            marks = [Mark(0, len(action["text"]), (trial["target"],))] if action is mention and action["text"] else []
            rows.append(
                {"dialogue": trial["game"], "set": trial["board"], "round": trial["round"], "speaker": action["side"]}
                | {"text": write_marks(action["text"], marks), "context": "|".join(map(write_id, trial["pictures"]))}
                | {name: trial[name] for name in ("trial", "target", "pick", *PLAYERS, "failure")}
                | {"seconds": action["seconds"], "seconds_to_pick": trial["actions"][-1]["seconds"], FORMAT: VERSION}
            )
    return pd.DataFrame(rows)


FILES = ("games.csv", "games.jsonl", "refbank.csv", "table.csv", "table.tex", "figure.pdf", "replay.html")


class Replay:
    """Displays games a trial at a time, with their pictures."""

    def __init__(self, trials: pd.DataFrame, pictures: Iterable[Picture]) -> None:
        kept = ["board", *PLAYERS, "round", "target", "pick", "failure", "pictures"]
        shown = trials[kept].assign(texts=[[action["text"] for action in own] for own in trials["actions"]])
        shown["matcher"] = shown["matcher"].map(plain_name)
        games = [own.to_dict("records") for _, own in shown.groupby(trials["game"], sort=False)]
        used = {name for game in games for name in game[0]["pictures"]}
        thumbnails = thumbnails_of({picture for picture in pictures if picture.id in used})
        self._html = render("replay.html", games=games, thumbnails=list(thumbnails.items()))

    def _repr_html_(self) -> str:
        return self._html


def draw_rounds(table: pd.DataFrame) -> None:
    """Accuracy and words by round, with a line for each pair of players in a table from `by_round`."""
    figure, panels = plt.subplots(1, 2, figsize=(7.5, 3.4))
    pairs = table["director"] + " to " + table["matcher"].map(plain_name)
    for axes, metric in zip(panels, ("accuracy", "words"), strict=True):
        bounds = [metric, f"{metric}_low", f"{metric}_high"]
        lines = {str(pair): own.set_index("round")[bounds] for pair, own in table.groupby(pairs, sort=False)}
        draw_lines(axes, lines, sorted(set(table["round"])))
    panels[0].set(xlabel="Round", ylabel="Share picked right", ylim=(0, 1.03))
    panels[1].set(xlabel="Round", ylabel="The director's words", ylim=0)
    figure.legend(handles=list(panels[0].lines), loc="outside upper center", ncols=2)
    name_intervals("board")


def report_files(trials: pd.DataFrame, pictures: Iterable[Picture], settings: Mapping[str, Any]) -> dict[str, bytes]:
    """`FILES`, by name."""
    table = by_round(trials)
    use_style()
    draw_rounds(table)
    figure = pdf_bytes()
    plt.close()
    contents = (
        csv_bytes(as_corpus(trials)),
        results_bytes(trials, "regnb games", settings),
        csv_bytes(as_refbank(trials)),
        csv_bytes(table),
        latex_bytes(for_paper(table.set_index([*PLAYERS, "round"]))),
        figure,
        render("page.html", title="regnb games", body=Replay(trials, pictures)._repr_html_()).encode(),
    )
    return dict(zip(FILES, contents, strict=True))
