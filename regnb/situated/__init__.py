"""The noun-phrase planner of Stoia et al. (2006): the form of a phrase, from the dialogue and the listener's view."""

from importlib import import_module
from typing import Any

from regnb.errors import needs_extra

# Each name is imported on first use, so that `regnb fetch mdc` needs neither the tagger nor scikit-learn.
_HOMES = {
    "evaluation": ["compare", "cross_predict", "score_frames"],
    "features": ["HISTORY", "SPACE", "first_mention", "tabulate"],
    "figures": ["draw_scene", "draw_trees"],
    "frames": ["Frame", "frame_of"],
    "log": ["Log"],
    "planner": ["Planner"],
    "realiser": ["Realisation", "realise"],
    "scene": ["Pose", "Scene", "Thing"],
    "sources": ["load_log"],
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            with needs_extra("situated"):
                thing = getattr(import_module(f"{__name__}.{home}"), name)
            return import_module("regnb.records.arguments").public(thing, __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
