"""What `study.json` holds. Pictures are known here by their file names, which say nothing about them."""

from typing import Literal

from pydantic import BaseModel

# Version 2 added `Step.own` and `Step.wording`, whose defaults are what version 1 meant.
VERSION = 2
# Assumptions for setting pay, not measurements.
OPENING_MINUTES, WORDS_A_MINUTE, SECONDS_A_STEP, SECONDS_A_WORDING = 2, 200, 8, 4
# It asks about the picture that the person chose, since showing the target would give later answers away.
WORDING_PROMPT = "How do the highlighted words suit the picture that you chose?"
WORDINGS = {"fine": "Fine", "untrue": "Untrue of the picture", "odd": "Odd here"}

History = Literal["source", "players"]


class Line(BaseModel):
    speaker: str
    """A letter; empty for a task or an attention check."""
    text: str


class Step(BaseModel):
    """A question or, without a mention, an attention check."""

    mention: str | None
    earlier: int
    """How many of the questionnaire's lines come before `opening`."""
    opening: Line
    """The current message, up to the expression."""
    expression: str
    pictures: list[str]
    target: str
    own: bool = False
    """Whether the pictures are the speaker's own, and the hearer has others."""
    wording: bool = False
    """Whether the second question is asked."""

    @property
    def check(self) -> bool:
        return self.mention is None

    @property
    def prompt(self) -> str:
        if self.check:
            return f"{self.opening.text}{self.expression}."
        which = f"of {self.opening.speaker}'s pictures" if self.own else "picture"
        return f"Which {which} do the highlighted words refer to?"


class Questionnaire(BaseModel):
    code: str
    system: str
    dialogue: str
    set: str
    lines: list[Line]
    steps: list[Step]

    def unread(self, number: int) -> int:
        """The first line that the questions before step `number`, from 0, did not show in full."""
        return next((step.earlier for step in reversed(self.steps[:number]) if not step.check), 0)

    @property
    def minutes(self) -> float:
        """The time to read the instructions, to read the dialogue once and to make each choice."""
        words = sum(len(line.text.split()) for line in self.lines)
        seconds = sum(SECONDS_A_STEP + SECONDS_A_WORDING * step.wording for step in self.steps)
        return OPENING_MINUTES + words / WORDS_A_MINUTE + seconds / 60


class Plan(BaseModel):
    format: Literal["regnb-study"] = "regnb-study"
    version: int = VERSION
    secret: str
    corpus: str
    history: History
    pictures: dict[str, str]
    """The corpus's id for each file name."""
    questionnaires: list[Questionnaire]

    @property
    def wording(self) -> bool:
        return any(step.wording for questionnaire in self.questionnaires for step in questionnaire.steps)
