"""A scene from above, and a planner's trees."""

from collections import defaultdict
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.patches import Wedge

from regnb.situated.planner import Branch, Planner
from regnb.situated.scene import Scene, Thing

STYLES: dict[str, dict[str, Any]] = {
    "out of view": {"marker": "x", "color": "0.45", "s": 35},
    "other distractor": {"marker": "o", "color": "C0", "s": 45},
    "distractor that looks the same": {"marker": "s", "color": "C1", "s": 55},
    "target": {"marker": "*", "color": "#cc0099", "s": 200},
}
MAX_LABELS = 15
LINE, INDENT = 0.23, 0.045


def draw_scene(scene: Scene, target: str) -> None:
    """Start a figure of the scene from above, with the listener's field of view."""
    pose, goal = scene.pose, scene[target]
    _, axes = plt.subplots(figsize=(5.2, 5), layout="constrained")
    for role, style in STYLES.items():
        if things := [thing for thing in scene.things if _role(scene, goal, thing) == role]:
            axes.scatter([thing.x for thing in things], [thing.y for thing in things], label=role, zorder=3, **style)
    axes.scatter(pose.x, pose.y, color="black", label="listener", zorder=4)
    axes.plot([pose.x, goal.x], [pose.y, goal.y], color="#cc0099", linestyle=":")
    if len(scene.things) <= MAX_LABELS:
        _label(axes, scene)
    axes.margins(0.15)
    axes.set_aspect("equal", adjustable="datalim")
    reach, half = 10 * max(1, *map(pose.distance, scene.things)), scene.field_of_view / 2
    view = Wedge((pose.x, pose.y), reach, pose.heading - half, pose.heading + half, color="C2", alpha=0.15, lw=0)
    view.set_label(f"field of view ({scene.field_of_view:g}°)")
    view.set_in_layout(False)
    axes.add_artist(view)  # not as a patch, which would stretch the axes to its far edge
    axes.set(xlabel="x", ylabel="y")
    axes.figure.legend(loc="outside lower center", ncols=2, fontsize="small")


def _role(scene: Scene, goal: Thing, thing: Thing) -> str:
    if thing == goal:
        return "target"
    if thing not in scene.visible:
        return "out of view"
    return "distractor that looks the same" if thing.look == goal.look else "other distractor"


def _label(axes: Axes, scene: Scene) -> None:
    stacks = defaultdict(list)
    for thing in scene.things:
        stacks[thing.x, thing.y].append(thing.id)
    for place, names in stacks.items():
        text = names[0] if len(names) == 1 else f"×{len(names)}"
        axes.annotate(text, place, (7, 5), textcoords="offset points", fontsize="small", parse_math=False)


def draw_trees(planner: Planner) -> None:
    """Start a figure of a fitted planner's trees. A leaf says for how many of its training items it is right."""
    outlines = {name: list(tree.branches()) for name, tree in planner._fitted().items()}
    rows = sum(len(outline) + 1 for outline in outlines.values()) - 1
    _, axes = plt.subplots(figsize=(5.2, LINE * rows + 0.2), layout="constrained")
    axes.set(xlim=(0, 1), ylim=(rows - 0.5, -0.5))
    axes.axis("off")
    top = 0
    for name, outline in outlines.items():
        _draw_outline(axes, name, outline, top)
        top += len(outline) + 1


def _draw_outline(axes: Axes, name: str, outline: list[Branch], top: int) -> None:
    parents = {}
    values = sorted({branch.value for branch in outline if branch.value})
    for row, (depth, condition, value, right, seen) in enumerate(outline, start=top):
        parents[depth], x = row, depth * INDENT
        if depth:
            stem = x - INDENT * 0.7
            axes.plot([stem, stem, x - 0.008], [parents[depth - 1] + 0.45, row, row], color="0.6", lw=1)
        label: dict[str, Any] = {"s": condition} if depth else {"s": f"The tree for {name}", "weight": "bold"}
        text = axes.text(x, row, va="center", fontsize=10, parse_math=False, **label)
        if value:
            box = {"boxstyle": "round,pad=0.15", "color": f"C{values.index(value) % 10}", "alpha": 0.3, "lw": 0}
            beside: dict[str, Any] = {"xy": (1, 0.5), "xytext": (8, 0), "textcoords": "offset points", "va": "center"}
            leaf = axes.annotate(value, xycoords=text, fontsize=10, weight="bold", bbox=box, **beside)
            axes.annotate(f"{right} of {seen}", xycoords=leaf, fontsize=9, color="0.35", **beside)
