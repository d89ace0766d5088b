"""What has been said about the pictures. Nothing in it is certain: a mention is a belief over the pictures."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import softmax

from regnb.corpus import Picture
from regnb.partner.memory.events import Said

UNSEEN = 0  # the place, in every belief, of a picture that the partner has never been shown
KEPT = 12  # names for each picture, so that a long dialogue costs no more than a short one
RECENT = 4

View = Literal["auto", "shared", "apart"]


@dataclass(frozen=True, eq=False)
class Claim:
    """Words that are weighed as one."""

    words: frozenset[str]
    """Their stems."""
    vector: np.ndarray


@dataclass(frozen=True, eq=False)
class Heard:
    """A mention of one picture, by either side."""

    text: str
    """As it would be said back: without typing errors."""
    message: Said
    at: tuple[int, int]
    """The number of its message, and where in that it starts."""
    scene: int
    """How often the pictures in play had changed before it."""
    among: int
    """How many pictures had been seen by then."""
    affirmed: Claim | None
    """None where the words say nothing of the picture, or only deny."""
    denied: tuple[Claim, ...] = ()
    scores: np.ndarray = field(default_factory=lambda: np.zeros(1))
    """Log-odds for `UNSEEN` and for each picture of `Memory.seen`."""
    known: bool = False
    """Whether its picture is certain, as that of our own words is."""
    standing: Literal["open", "settled", "failed"] = "open"
    """Whether it has been understood."""
    ruled_out: frozenset[int] = frozenset()

    @cached_property
    def belief(self) -> np.ndarray:
        return softmax(self.scores)

    @cached_property
    def place(self) -> int:
        return int(self.scores.argmax())

    @cached_property
    def words(self) -> frozenset[str]:
        """A denied word matches only where it was denied before."""
        denied = {f"not {word}" for claim in self.denied for word in claim.words}
        return (self.affirmed.words if self.affirmed else frozenset()) | denied

    @property
    def turn(self) -> int:
        return self.at[0]

    @property
    def ours(self) -> bool:
        return self.message.ours


@dataclass(frozen=True)
class Talk:
    """The description that the two sides are working on, over however many messages."""

    parts: tuple[Heard, ...]
    """The last has the belief from them all."""
    turn: int
    """When something last happened to it."""
    options: tuple[int, ...] = ()
    """The places that the matcher has asked about, or the one that it has picked."""
    picked: bool = False
    questions: int = 0
    troubled: bool = False
    """Whether it has been rejected, and nothing has been picked since."""

    @property
    def last(self) -> Heard:
        return self.parts[-1]

    @property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(part.words for part in self.parts))

    @property
    def waiting(self) -> bool:
        """Whether the matcher still needs more."""
        return not self.picked and (self.troubled or bool(self.options))


@dataclass(frozen=True)
class Miss:
    """What has gone wrong with our words for a picture, since they were last understood."""

    rivals: frozenset[int] = frozenset()
    """The places of the pictures that were taken for it."""
    tried: frozenset[str] = frozenset()
    """The stems that it has had, until we have said something more."""
    words: str = ""
    """Those to add to. Empty if they were denied."""


@dataclass
class Memory:
    """Its fields are replaced and never changed in place, so a shallow copy can try out a message."""

    view: View = "auto"
    seen: tuple[Picture, ...] = ()
    """Every picture that has been in play, from place 1 of a belief."""
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    in_play: np.ndarray = field(default_factory=lambda: np.zeros(1, dtype=bool))
    names: tuple[Heard, ...] = ()
    recent: tuple[Heard, ...] = ()
    """The latest mentions, pronouns included."""
    group: tuple[Picture, ...] = ()
    """The pictures of the latest mention, if it was of several."""
    talk: Talk | None = None
    misses: Mapping[int, Miss] = field(default_factory=dict)
    untrue: Mapping[int, frozenset[str]] = field(default_factory=dict)
    """By place, the stems that the other side has denied."""
    messages: tuple[Said, ...] = ()
    """The latest, up to the one under way."""
    turn: int = -1
    scene: int = 0
    answered: int = -1
    dealt: bool = False
    """Whether the pictures in play are a new hand: several have come, and several have gone."""
    having: float = 0.0
    """How many of the latest descriptions ask or tell who has a picture."""
    played: bool = False
    """Whether it has been told an outcome."""

    @property
    def setting(self) -> str:
        """In a discussion of shared pictures people stay with one. A game's director goes on to the next."""
        if self.apart:
            return "apart"
        return "game" if self.played or len({name.ours for name in self.names}) < 2 else "shared"

    @property
    def apart(self) -> bool:
        """Whether the two sides see different pictures, or seem to."""
        if self.view != "auto":
            return self.view == "apart"
        return self.dealt or self.having > min(1.2, 0.1 * self.turn) or any(said.having for said in self.messages[-1:])

    def place(self, name: str) -> int:
        return next((place for place, picture in enumerate(self.seen, 1) if picture.id == name), UNSEEN)

    def only(self, places: Iterable[int]) -> np.ndarray:
        return np.isin(np.arange(len(self.in_play)), list(places))

    def playing(self) -> tuple[Picture, ...]:
        return tuple(picture for picture, shown in zip(self.seen, self.in_play[1:], strict=True) if shown)

    def standing_names(self) -> list[Heard]:
        return [name for name in self.names if name.standing != "failed"]

    def remember(self, heard: Heard) -> None:
        self.recent, self.group = (*self.recent, heard)[-RECENT:], ()
        counts, kept = Counter[int](), []
        for name in reversed((*self.names, heard) if heard.words else self.names):
            counts[name.place] += 1
            if counts[name.place] <= (3 * KEPT if name.place == UNSEEN else KEPT):
                kept.append(name)
        self.names = tuple(reversed(kept))

    def revise(self, revised: Iterable[Heard]) -> None:
        """Put each in the place of its earlier self."""
        by_place = {heard.at: heard for heard in revised}
        self.names, self.recent = (tuple(by_place.get(h.at, h) for h in own) for own in (self.names, self.recent))
        if self.talk:
            self.talk = replace(self.talk, parts=tuple(by_place.get(part.at, part) for part in self.talk.parts))
