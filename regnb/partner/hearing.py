"""From a message's spans to the pictures that they mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from regnb.corpus import Picture
from regnb.partner.cues import Cues, by_view, cues, fit
from regnb.partner.finder import Finder, Span
from regnb.partner.memory import UNSEEN, Heard, Memory
from regnb.partner.words import OTHER, content, count, split

Links = Mapping[Span, Sequence[Picture]]

SURE = 16.0  # the log-odds of a link that is known
GROUP_MARGIN = 2.5  # how far under the best picture's log-odds another of a group may lie
# What follows these words is a new name for the picture in focus: "let's call it Bob".
NAMING = re.compile(
    r"\b(?:(?:call|name|dub)\w*|a\.?k\.?a|known as)\b(?: (?:it|him|her|(?:that|this)(?: one)?))?\W*$", re.I
)


@dataclass(frozen=True)
class Reference:
    """A mention in a message, and what the partner takes it to mean."""

    start: int
    end: int
    pictures: tuple[str, ...]
    """Ids of pictures in play: one, several, or none where nothing in play fits."""
    chance: float
    """That `pictures` is right."""


@dataclass
class Hearer:
    """Follows one side of a dialogue. A mention is resolved by a logistic regression with a weight for each cue."""

    finder: Finder
    weights: dict[str, float]
    memory: Memory

    def copy(self) -> "Hearer":
        return replace(self, memory=replace(self.memory))

    def show(self, pictures: Sequence[Picture]) -> None:
        def newcomer(heard: Heard, vectors: np.ndarray) -> np.ndarray:
            if heard.vector is None:
                return np.full(len(vectors), heard.scores.min())
            return self._weigh(by_view(fit(heard, vectors), apart=True))

        self.memory.show(pictures, newcomer)

    def find(self, text: str) -> list[Span]:
        """The finder's spans. A message of which it marks nothing may still be a name that it cannot know."""
        if spans := self.finder.find(text, self.memory.earlier):
            return spans
        words = content(text)
        shared = max((words & content(name.text) for name in self.memory.names), key=len, default=frozenset())
        if not shared or len(shared) < 0.6 * len(words):
            return []
        known = [word for word in re.finditer(r"[^\W_]+", text) if content(word[0]) & shared]
        return [Span(known[0].start(), known[-1].end())] if known else []

    def hear(
        self, text: str, ours: bool, spans: Sequence[Span] | None = None, links: Links | None = None
    ) -> list[Reference]:
        """Take in a whole message. `links` has the pictures of any span whose meaning is known."""
        spans = self.find(text) if spans is None else spans
        if ours:
            self.memory.answer(text)
        found = [self.follow(text, span, ours, (links or {}).get(span)) for span in spans]
        self.memory.end_message(text)
        return found

    def follow(self, text: str, span: Span, ours: bool, known: Sequence[Picture] | None = None) -> Reference:
        """Resolve one mention of the current message, and remember it."""
        memory = self.memory
        heard = self.resolve(memory.read(text[span.start : span.end], ours, text))
        if len(known) > 1 if known else span.several:
            pictures, chance = (tuple(known), 1.0) if known else _group(memory, heard)
            if len(pictures) > 1:
                memory.group = pictures
                return Reference(span.start, span.end, tuple(picture.id for picture in pictures), chance)
        if known:
            place = memory.place(known[0]) if known[0] in memory.seen else UNSEEN
            heard = replace(heard, scores=heard.scores.max() + SURE * (np.arange(len(heard.scores)) == place))
        elif memory.recent and NAMING.search(text, 0, span.start) and heard.vector is not None:
            heard = replace(heard, scores=memory.recent[-1].scores)
        memory.remember(heard)

        belief = heard.belief
        best, absent = int((belief * memory.in_play).argmax()), float(belief[~memory.in_play].sum())
        if absent > belief[best] * memory.in_play[best]:
            return Reference(span.start, span.end, (), min(absent, 1.0))
        return Reference(span.start, span.end, (memory.seen[best - 1].id,), float(belief[best]))

    def resolve(self, heard: Heard) -> Heard:
        return replace(heard, scores=self._weigh(cues(self.memory, heard)))

    def _weigh(self, found: Cues) -> np.ndarray:
        return np.sum([self.weights.get(name, 0.0) * values for name, values in found.items()], axis=0)


def _group(memory: Memory, heard: Heard) -> tuple[tuple[Picture, ...], float]:
    """The pictures in play that a plural means, and the chance that all of them are right."""
    playing, size, words = memory.playing(), count(heard.text), split(heard.text)
    if size == len(playing) or len(playing) < 3:
        return playing, 0.9
    if heard.vector is not None and split(heard.text)[-1] not in ("two", "three", "2", "3"):
        scores = heard.scores[memory.in_play]
        order = np.argsort(-scores)
        size = min(size or max(2, int((scores > scores.max() - GROUP_MARGIN).sum())), len(playing))
        gap = scores[order[size - 1]] - scores[order[size]] if size < len(playing) else GROUP_MARGIN
        return tuple(playing[n] for n in sorted(order[:size])), 0.8 * float(softmax([gap, 1.0])[0])

    places = [int(h.scores.argmax()) for h in reversed(memory.recent) if h.scene == memory.scene]
    latest = tuple(dict.fromkeys(memory.seen[place - 1] for place in places if memory.in_play[place]))
    group = tuple(picture for picture in memory.group if picture in playing)
    if OTHER.search(heard.text):
        return tuple(picture for picture in playing if picture not in (group or latest[:1])), 0.5
    if "all" not in words and len(group or latest) > 1:
        return group or latest[: size or 2], 0.5
    return playing, 0.5
