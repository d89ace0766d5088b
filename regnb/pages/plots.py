"""Figures for the notebooks."""

import io
import math

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.patches import Rectangle

from regnb.corpus import Mention
from regnb.metrics.comparison import printed
from regnb.metrics.intervals import intervals

__all__ = ["draw_comparison", "draw_lengths"]

MAX_SHOWN = 20
LABELS = {
    "accuracy": "Accuracy",
    "judge_accuracy": "Judge's accuracy",
    "bare_accuracy": "Bare words",
    "read_found": "Reader found",
    "untrue": "Reader: untrue",
    "found_and_fine": "Found and fine",
    "rouge_l": "ROUGE-L",
    "exact": "Whole frames",
    "words": "Words",
    "pronouns": "Share of pronouns",
}


def use_style() -> None:
    """The one style of the book's figures. Its palette is safe for colour-blind readers."""
    sizes = {"figure.figsize": (6.5, 3.6), "figure.constrained_layout.use": True}
    sns.set_theme(style="whitegrid", palette="colorblind", rc=sizes | {"legend.frameon": False, "pdf.fonttype": 42})


def pdf_bytes() -> bytes:
    """The current figure."""
    buffer = io.BytesIO()
    plt.savefig(buffer, format="pdf", bbox_inches="tight")
    return buffer.getvalue()


def draw_comparison(table: pd.DataFrame, baseline: str, unit: str) -> None:
    """A panel for each score of a `comparison`, with each system's mean and its interval."""
    metrics, places = printed(table), range(len(table))
    size, widths = (7.5, 1.6 + 0.27 * len(table)), [2] + [1] * (len(metrics) - 1)
    figure, panels = plt.subplots(1, len(metrics), figsize=size, sharey=True, squeeze=False, width_ratios=widths)
    for axes, metric in zip(panels[0], metrics, strict=True):
        axes.axvline(table[metric][baseline], color="0.3", linewidth=1)
        axes.hlines(places, table[f"{metric}_low"], table[f"{metric}_high"])
        axes.plot(table[metric], places, "o")
        axes.set(xlabel=LABELS[metric].replace(" ", "\n", 1), ylim=(len(table) - 0.5, -0.5))
        axes.update_datalim([(0, 0)])
        axes.locator_params(axis="x", nbins=2)
    panels[0, 0].set_yticks(places, table.index, parse_math=False)
    figure.suptitle(f"95% intervals by {unit}; the lines mark {baseline}", fontsize="medium", parse_math=False)


def draw_differences(differences: pd.DataFrame, baseline: str, unit: str) -> None:
    """A panel for each metric, with each system's mean difference and its interval."""
    metrics, systems = (list(differences.index.unique(level)) for level in ("metric", "system"))
    size = (6.5, 1.3 + 0.32 * len(systems))
    figure, panels = plt.subplots(1, len(metrics), figsize=size, sharey=True, squeeze=False)
    for axes, metric in zip(panels[0], metrics, strict=True):
        rows = differences.loc[metric].reindex(systems)
        axes.axvline(0, color="0.3", linewidth=1)
        axes.hlines(range(len(systems)), rows["low"], rows["high"], color="C0")
        axes.plot(rows["mean"], range(len(systems)), "o", color="C0")
        axes.set(xlabel=LABELS.get(metric, metric), ylim=(len(systems) - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=4 if len(metrics) < 3 else 3)
    panels[0, 0].set_yticks(range(len(systems)), systems, parse_math=False)
    panels[0, 0].set_ylabel("System")
    figure.suptitle(f"Difference from {baseline}, with 95% intervals by {unit}", fontsize="medium", parse_math=False)


def draw_lengths(scores: pd.DataFrame, unit: str) -> pd.DataFrame:
    """The paper's Figure 4: mean words by round and system. Returns the means with their intervals."""
    rounds = dict(list(scores.groupby(scores["round"].replace("", "all"))))
    in_order = sorted(rounds, key=lambda name: (len(name), name))
    lengths = pd.concat({name: intervals(rounds[name], "words", unit=unit) for name in in_order}, names=["round"])
    # seaborn would resample mentions, so it gets our three values, and draws their middle and their range.
    bounds = lengths.reset_index().melt(["round", "system"], ["low", "mean", "high"])
    style = {"estimator": "median", "errorbar": ("pi", 100), "dodge": 0.2, "linewidth": 1.5}
    order = sorted(bounds["system"].unique(), key=lambda system: (system != "human", system))
    axes = sns.pointplot(bounds, x="round", y="value", hue="system", hue_order=order, **style)
    axes.set(xlabel="Round", ylabel="Mean words", title=f"95% intervals by {unit}", ylim=0)
    sns.move_legend(axes, "lower center", title=None, ncols=3)
    return lengths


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
