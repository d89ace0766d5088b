"""Whole games: a director describes, a matcher picks, and both learn the outcome."""

import lazy_loader

# Imported on first use, as the statistics and plots behind them would hold up the first page of `regnb play`.
_HOMES = {"boards": ["load_boards"], "record": ["Replay", "by_round", "draw_rounds", "names_by_round"]}
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs=_HOMES)
