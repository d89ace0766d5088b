"""Figures for the notebooks."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from regnb.corpus import Mention
from regnb.metrics.intervals import UNITS, Method, intervals
from regnb.metrics.printing import LABELS, heading, printed

__all__ = ["draw_comparison", "draw_lengths", "draw_means", "plain_name"]

MAX_SHOWN = 20
# Their numbers have no factor in common, so that many lines all differ.
MARKERS, DASHES = "osD^vPX", ("-", "--", ":", "-.")


def use_style() -> None:
    """The one style of the book's figures. Its palette is safe for colour-blind readers."""
    sizes = {"figure.figsize": (6.5, 3.6), "figure.constrained_layout.use": True}
    sns.set_theme(style="whitegrid", palette="colorblind", rc=sizes | {"legend.frameon": False, "pdf.fonttype": 42})


def pdf_bytes() -> bytes:
    """The current figure, fit for a paper, whose caption takes the place of a title."""
    figure, buffer = plt.gcf(), io.BytesIO()
    _vary_lines(figure)
    titles = [text for text in figure.texts if text.get_text() == figure.get_suptitle()]
    titles += [figure.axes[0].title] if len(figure.axes) == 1 else []  # those of several panels name them
    plt.setp(titles, visible=False)
    figure.savefig(buffer, format="pdf", bbox_inches="tight")
    plt.setp(titles, visible=True)
    return buffer.getvalue()


def _vary_lines(figure: Figure) -> None:
    """Each colour of line in a legend gets its own dashes, for readers who print in grey."""
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    colours = [to_hex(line.get_color()) for legend in legends for line in legend.get_lines()]
    dashes = dict(zip(dict.fromkeys(colours), cycle(DASHES)))
    for line in figure.findobj(Line2D):
        is_bar = len(set(np.asarray(line.get_xdata()))) < 2
        if line.get_linestyle() == "-" and not is_bar:
            line.set(linestyle=dashes.get(to_hex(line.get_color()), "-"))


def plain_name(player: str) -> str:
    """For a legend or a menu, where a judge's version would mean nothing."""
    return re.sub(r"^following-\d+$", "the judge", player)


def name_intervals(unit: str, method: str = "jackknife", more: str = "") -> None:
    """Say under the current figure how its intervals are made."""
    text = f"{more}Bars: 95% confidence intervals ({method} over {unit}s)"
    plt.gcf().supxlabel(text, fontsize="small", parse_math=False)


def draw_comparison(table: pd.DataFrame, baseline: str, unit: str) -> None:
    """A panel for each score of a `comparison`, with each system's mean and its interval."""
    metrics = printed(table)
    panels = _panels(metrics, table.index, width=7.5, width_ratios=[2] + [1] * (len(metrics) - 1))
    for axes, metric in zip(panels, metrics, strict=True):
        _draw_dots(axes, table[metric], table[f"{metric}_low"], table[f"{metric}_high"], mark=table[metric][baseline])
        axes.update_datalim([(0, 0)])
    name_intervals(unit, more=f"Upright lines: {baseline}. ")


def draw_differences(differences: pd.DataFrame, baseline: str, unit: str) -> None:
    """A panel for each metric, with each system's mean difference and its interval."""
    metrics, systems = (differences.index.unique(level) for level in ("metric", "system"))
    for axes, metric in zip(_panels(list(metrics), systems, width=6.5), metrics, strict=True):
        rows = differences.loc[metric].reindex(systems)
        _draw_dots(axes, rows["mean"], rows["low"], rows["high"], mark=0)
    name_intervals(unit, more=f"Difference from {baseline}. ")


def _panels(metrics: list[str], systems: pd.Index, width: float, **options: Any) -> list[Axes]:
    size = width, 1.6 + 0.27 * len(systems)
    _, [panels] = plt.subplots(1, len(metrics), figsize=size, sharey=True, squeeze=False, **options)
    for axes, metric in zip(panels, metrics, strict=True):
        axes.set(xlabel=heading(metric), ylim=(len(systems) - 0.5, -0.5))
        axes.set_yticks(range(len(systems)), systems, parse_math=False)
        axes.locator_params(axis="x", nbins=4 if len(metrics) < 3 else 2)
    return list(panels)


def _draw_dots(axes: Axes, means: pd.Series, lows: pd.Series, highs: pd.Series, mark: float) -> None:
    axes.axvline(mark, color="0.3", linewidth=1)
    axes.hlines(range(len(means)), lows, highs)
    axes.plot(means, range(len(means)), "o")


def draw_lengths(
    scores: pd.DataFrame, unit: str | None = None, *, method: Method = "jackknife", seed: int = 0
) -> pd.DataFrame:
    """The paper's Figure 4: mean words by round and system. Returns the means with their intervals."""
    scores = scores.assign(round=scores["round"].fillna("").astype(str).replace("", "all"))
    scores = scores.sort_values("round", key=lambda rounds: rounds.str.zfill(9), kind="stable")
    return draw_means(scores, "words", "round", unit=unit, method=method, seed=seed)


def draw_means(
    scores: pd.DataFrame, metric: str, by: str, *, unit: str | None = None, method: Method = "jackknife", seed: int = 0
) -> pd.DataFrame:
    """A line for each system over the values of the column `by`, in the order in which the table first has them."""
    parts = scores.groupby(by, sort=False)
    means = pd.concat(
        {x: intervals(part, metric, unit=unit, method=method, seed=seed) for x, part in parts}, names=[by]
    )
    systems = sorted(means.index.unique("system"), key=lambda system: system != "human")
    means = means.swaplevel().loc[systems]
    figure, axes = plt.subplots()
    draw_lines(axes, {system: means.loc[system] for system in systems}, list(dict.fromkeys(scores[by].dropna())))
    axes.set(xlabel=by.capitalize(), ylabel=LABELS.get(metric, metric.capitalize()), ylim=0)
    figure.legend(loc="outside upper center", ncols=3)
    name_intervals(unit or UNITS[method], method)
    return means


def draw_lines(axes: Axes, lines: Mapping[str, pd.DataFrame], ticks: Sequence[Any]) -> None:
    """Each table has a mean, a low end and a high end as its last columns, and a row for some of the ticks."""
    for number, ((name, table), marker) in enumerate(zip(lines.items(), cycle(MARKERS))):
        means, lows, highs = table.reindex(ticks).to_numpy(float).T[-3:]
        # Side by side, so that no bar hides another.
        places = np.arange(len(ticks)) + 0.3 * ((number + 0.5) / len(lines) - 0.5)
        [line] = axes.plot(places, means, marker=marker, label=re.sub("^_", " _", name.replace("$", r"\$")))
        axes.vlines(places, lows, highs, color=line.get_color())
    axes.set_xticks(range(len(ticks)), ticks, parse_math=False)


def show_pictures(mention: Mention) -> None:
    """Show the pictures in play, with those that the mention refers to framed."""
    shown = list(mention.context)
    if len(shown) > MAX_SHOWN:
        shown = list(dict.fromkeys([*mention.referents, *shown]))[:MAX_SHOWN]
    rows = math.ceil(len(shown) / 5)
    columns = math.ceil(len(shown) / rows)
    figure, grid = plt.subplots(rows, columns, figsize=(1.8 * columns, 2 * rows), squeeze=False, layout="constrained")
    for axes in grid.flat:
        axes.axis("off")
    for axes, picture in zip(grid.flat, shown, strict=False):
        image = picture.open(small=True)
        image.thumbnail((400, 400))
        axes.imshow(image)
        target = picture in mention.referents
        name = picture.id if len(picture.id) <= 18 else f"…{picture.id[-17:]}"
        axes.set_title("target\n" * target + name, fontsize=9, parse_math=False)
        if target:
            axes.add_patch(Rectangle((0, 0), 1, 1, transform=axes.transAxes, fill=False, color="#cc0099", lw=9))
    if len(shown) < len(mention.context):
        figure.suptitle(f"{len(shown)} of {len(mention.context)} pictures in play")
    plt.show()
