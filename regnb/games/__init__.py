"""Whole games: a director describes, a matcher picks, and both learn the outcome."""

from regnb.games.boards import load_boards
from regnb.games.record import by_round, names_by_round
from regnb.games.report import Replay, draw_rounds

__all__ = ["Replay", "by_round", "draw_rounds", "load_boards", "names_by_round"]
