"""Whole games: a director describes, a matcher picks, and both learn the outcome."""

from importlib import import_module
from typing import Any

# Imported on first use, as the statistics and plots behind them would hold up the first page of `regnb play`.
_HOMES = {"boards": ["load_boards"], "record": ["Replay", "by_round", "draw_rounds", "names_by_round"]}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
