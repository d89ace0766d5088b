"""What has been said about the pictures. Nothing in it is certain: a mention is a belief over the pictures."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import softmax

from regnb.corpus import Picture
from regnb.listener import Listener
from regnb.listener.hearing import unit
from regnb.partner.words import ASSENT, DENIAL, HAVING, content, gloss

UNSEEN = 0  # the place, in every belief, of a picture that the partner has never been shown
KEPT = 12  # names for each picture, so that a long dialogue costs no more than a short one
RECENT = 4
# A picture that leaves play alone has just been dealt with. These are added to its log-odds for the latest names.
LEAVING = (3.8, 2.6, 1.2, 1.2)
ANSWER = 4.0


@dataclass(frozen=True, eq=False)
class Heard:
    """A mention of one picture, by either side."""

    text: str
    ours: bool
    turn: int
    """The number of its message."""
    scene: int
    """How often the pictures in play had changed before it."""
    among: int
    """How many pictures had been seen by then."""
    message: str
    vector: np.ndarray | None
    """The listener's embedding, unless the words say nothing about the picture."""
    scores: np.ndarray = field(default_factory=lambda: np.zeros(1))
    """Log-odds for `UNSEEN` and for each picture of `Memory.seen`."""

    @property
    def belief(self) -> np.ndarray:
        return softmax(self.scores)


@dataclass
class Memory:
    """Its fields are replaced and never changed in place, so a shallow copy can try out a message."""

    listener: Listener
    seen: tuple[Picture, ...] = ()
    """Every picture that has been in play, from place 1 of a belief."""
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    in_play: np.ndarray = field(default_factory=lambda: np.zeros(1, dtype=bool))
    names: tuple[Heard, ...] = ()
    recent: tuple[Heard, ...] = ()
    """The latest mentions, pronouns included."""
    group: tuple[Picture, ...] = ()
    """The pictures of the latest mention, if it was of several."""
    earlier: tuple[str, ...] = ()
    turn: int = 0
    scene: int = 0
    answered: int = -1
    arrivals: bool = False
    """Whether pictures have come into play since the start."""
    having: float = 0.0
    """How many of the latest messages ask or tell who has a picture."""

    @property
    def apart(self) -> bool:
        """Whether the two sides seem to see different pictures."""
        return self.arrivals or self.having > min(1.2, 0.1 * self.turn)

    def place(self, picture: Picture) -> int:
        return self.seen.index(picture) + 1

    def playing(self) -> tuple[Picture, ...]:
        return tuple(picture for picture, shown in zip(self.seen, self.in_play[1:], strict=True) if shown)

    def read(self, text: str, ours: bool, message: str = "") -> Heard:
        """The words as a mention in the current message, not yet resolved."""
        vector = unit(self.listener.embed_texts([gloss(text)]))[0] if content(text) else None
        return Heard(text, ours, self.turn, self.scene, len(self.seen), message, vector)

    def show(self, pictures: Sequence[Picture], newcomer: Callable[[Heard, np.ndarray], np.ndarray]) -> None:
        """A picture that is new may be what an earlier name meant, so `newcomer` gives its log-odds for each."""
        before, shown = set(self.playing()), set(pictures)
        if shown == before or not shown:
            return
        known = set(self.seen)
        if new := [picture for picture in dict.fromkeys(pictures) if picture not in known]:
            vectors = unit(self.listener.embed_pictures(new))
            self.arrivals = bool(self.seen)
            self.seen, self.vectors = (*self.seen, *new), np.vstack([*self.vectors, *vectors])
            self._revise({h: np.append(h.scores, newcomer(h, vectors)) for h in (*self.names, *self.recent)})
        self.in_play = np.array([False, *(picture in shown for picture in self.seen)])
        if len(left := before - shown) == 1 and shown < before:
            place = np.arange(len(self.in_play)) == self.place(left.pop())
            latest = [name for name in reversed(self.names) if name.scene == self.scene]
            self._revise({name: name.scores + odds * place for name, odds in zip(latest, LEAVING, strict=False)})
        self.scene += 1

    def remember(self, heard: Heard) -> None:
        self.recent, self.group = (*self.recent, heard)[-RECENT:], ()
        if heard.vector is None:
            return
        counts, kept = Counter[int](), []
        for name in reversed((*self.names, heard)):
            counts[owner := int(name.scores.argmax())] += 1
            if counts[owner] <= (3 * KEPT if owner == UNSEEN else KEPT):
                kept.append(name)
        self.names = tuple(reversed(kept))

    def answer(self, text: str) -> None:
        """Where the two see different pictures, our "no" or "yes" tells whether we have what they last described."""
        odds = -ANSWER if DENIAL.search(text) else ANSWER if ASSENT.search(text) else 0
        asked = [
            name for name in self.names if not name.ours and name.scene == self.scene and name.turn > self.answered
        ]
        self.having += bool(asked) and odds < 0
        if odds and asked and self.apart:
            self._revise({asked[-1]: asked[-1].scores + odds * self.in_play})
            self.answered = self.turn

    def refocus(self, place: int, odds: float) -> None:
        """Add to a picture's log-odds for the last mention."""
        last = self.recent[-1]
        self._revise({last: last.scores + odds * (np.arange(len(last.scores)) == place)})

    def end_message(self, text: str) -> None:
        named = bool(self.names) and self.names[-1].turn == self.turn
        self.having = 0.97 * self.having + (named and bool(HAVING.search(text)))
        self.earlier, self.turn = (*self.earlier, text)[-RECENT:], self.turn + 1

    def _revise(self, scores: dict[Heard, np.ndarray]) -> None:
        revised = {heard: replace(heard, scores=new) for heard, new in scores.items()}
        self.names = tuple(revised.get(heard, heard) for heard in self.names)
        self.recent = tuple(revised.get(heard, heard) for heard in self.recent)
