"""The prompts that the shipped speaker was trained on, beside the paper's. Those about a picture share its tokens."""

from regnb.corpus import Picture
from regnb.method.speaker.prompts import END_OF_TURN, Prompt
from regnb.models.chat import END, START, unmarked

ASPECTS = ("main", "look", "action", "with", "setting", "number", "parts")
"""The kinds of detail. Where one does not apply to a picture, the speaker's answer is empty."""
ADDITIONS = ("action", "with", "setting")
TYPED = "chat"
"""Stands in an aspect's place for a description as people type it, which is what the partner hears."""
YES, NO = " Yes", " No"
DENIALS = ("There's no", "There are no")
"""How an answer starts if the question is about something that is not there."""


def seeing(picture: Picture) -> Prompt:
    return "User:", picture


def describing(picture: Picture, aspect: str) -> Prompt:
    """The main detail is asked for as in the paper, so that training on expressions changes it."""
    return *seeing(picture), START if aspect == "main" else f" {aspect}:"


def extending(picture: Picture, aspect: str, words: str) -> Prompt:
    return *seeing(picture), f" more {unmarked(words)}", f" / {aspect}:"


def shortening(name: str) -> Prompt:
    return (f"Shorter: {unmarked(name)} =",)


def asking(picture: Picture, question: str) -> Prompt:
    return *seeing(picture), question, END_OF_TURN, "\nAssistant:"


def checking(picture: Picture, words: str) -> Prompt:
    return asking(picture, f"Is this {words}?")


def written(words: str) -> str:
    """An answer as the model writes it."""
    return f" {unmarked(words)}".rstrip() + END
