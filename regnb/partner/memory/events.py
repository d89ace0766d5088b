"""What can happen in a conversation. Nothing else changes the partner's memory, so these are all that is saved."""

from dataclasses import dataclass
from typing import Literal, get_args


@dataclass(frozen=True)
class Shown:
    """These pictures are in play, and no others."""

    pictures: tuple[str, ...]


@dataclass(frozen=True)
class Said:
    """A message begins. The events that follow are what it does."""

    text: str
    ours: bool
    having: bool = False
    """Whether it asks or tells who has a picture."""
    asking: bool = False


@dataclass(frozen=True)
class Mentioned:
    """A stretch of the latest message refers to pictures."""

    start: int
    end: int
    several: bool = False
    meant: tuple[str, ...] = ()
    """The pictures, where they are known."""
    role: Literal["new", "more", "renaming"] = "new"
    """Whether it adds to its side's description, or is another name for the picture in focus."""
    remark: str = ""
    """What is said of a pronoun that adds to a description."""


@dataclass(frozen=True)
class Asked:
    """The matcher asks whether the description means one of these."""

    options: tuple[str, ...]


@dataclass(frozen=True)
class Picked:
    picture: str


@dataclass(frozen=True)
class Confirmed:
    """The description was understood."""

    option: int = 0
    """Which of a question's options was meant."""


@dataclass(frozen=True)
class Rejected:
    """The description was misunderstood or, if the other side is only `puzzled`, not understood."""

    puzzled: bool = False
    denied: tuple[str, ...] = ()
    """The stems of what the other side says is not there."""


@dataclass(frozen=True)
class Answered:
    """Where the two sides see different pictures: whether we have the one that they described."""

    have: bool


@dataclass(frozen=True)
class Outcome:
    meant: str
    picked: str | None


Event = Shown | Said | Mentioned | Asked | Picked | Confirmed | Rejected | Answered | Outcome
KINDS = {kind.__name__.lower(): kind for kind in get_args(Event)}
