"""Figures for the notebooks."""

import math

import matplotlib.pyplot as plt
from matplotlib.patches import Rectangle

from regnb.corpus import Mention

MAX_SHOWN = 20


def show_pictures(mention: Mention) -> None:
    """Show the pictures in play, with those that the mention refers to framed."""
    shown = list(mention.context)
    if len(shown) > MAX_SHOWN:
        shown = list(dict.fromkeys([*mention.referents, *shown]))[:MAX_SHOWN]
    columns = min(5, len(shown))
    rows = math.ceil(len(shown) / columns)
    figure, grid = plt.subplots(rows, columns, figsize=(1.8 * columns, 2 * rows), squeeze=False, layout="constrained")
    for axes in grid.flat:
        axes.axis("off")
    for axes, picture in zip(grid.flat, shown, strict=False):
        image = picture.open()
        image.thumbnail((400, 400))
        axes.imshow(image)
        target = picture in mention.referents
        axes.set_title(picture.id[:20] + " (target)" * target, fontsize=9, parse_math=False)
        if target:
            axes.add_patch(Rectangle((0, 0), 1, 1, transform=axes.transAxes, fill=False, color="#cc0099", lw=9))
    if len(shown) < len(mention.context):
        figure.suptitle(f"{len(shown)} of {len(mention.context)} pictures in play")
    plt.show()
