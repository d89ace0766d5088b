"""The human evaluation: people read a dialogue and pick the picture that an expression refers to."""

from regnb.study.analysis import agreement, outcomes, participants_needed, screen, spread
from regnb.study.answers import simulate_answers
from regnb.study.build import build_study
from regnb.study.folder import Study

__all__ = [
    "Study",
    "agreement",
    "build_study",
    "outcomes",
    "participants_needed",
    "screen",
    "simulate_answers",
    "spread",
]
