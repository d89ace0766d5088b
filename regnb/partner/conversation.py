"""One side of a conversation: its events, and the memory that follows from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from regnb.corpus import Corpus, Dialogue, Picture
from regnb.corpus.marks import Mark, write_id, write_marks
from regnb.partner.hearing.hearer import Hearer, Reference
from regnb.partner.hearing.reading import Links, find, read
from regnb.partner.memory.events import Event, Mentioned, Said, Shown
from regnb.partner.memory.experience import Experience
from regnb.partner.memory.state import Memory
from regnb.partner.models.finder import Act, Found, Span
from regnb.partner.models.parts import Parts
from regnb.partner.saying.slot import Slot


@dataclass
class Conversation:
    hearer: Hearer
    descriptions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)

    @property
    def memory(self) -> Memory:
        return self.hearer.memory

    def copy(self) -> "Conversation":
        return replace(self, hearer=self.hearer.copy(), events=list(self.events))

    def take(self, *events: Event) -> list[Reference]:
        """All of the events, or none if a model fails. The references are in the order of the text."""
        hearer = self.hearer.copy()
        found = [reference for event in events if (reference := hearer.take(event))]
        self.hearer = hearer
        self.events += events
        return sorted(found, key=lambda reference: reference.start)

    def show(self, pictures: Iterable[Picture]) -> None:
        if (shown := dict.fromkeys(pictures)) and shown.keys() != set(self.memory.playing()):
            self.take(Shown(tuple(picture.id for picture in shown)))

    def find(self, text: str) -> Found:
        return find(self.hearer, text)

    def hear(self, text: str, ours: bool, found: Found | None = None, links: Links | None = None) -> list[Reference]:
        """Take in a whole message."""
        said, events = read(self.memory, text, ours, found or self.find(text), links)
        return self.take(said, *events)

    def slot(self, target: Picture, lead: str, links: Links | None = None, also: Sequence[Picture] = ()) -> Slot:
        """The slot after `lead`, whose own mentions are heard first, or read from `links`. Nothing is remembered."""
        trial = replace(self, events=[])
        trial.show([*self.memory.playing(), target, *also])
        spans, act = self.find(lead)
        directing = bool(self.memory.talk and self.memory.talk.last.ours)
        # Half a message shows only whether it agrees, or corrects what we said.
        act = act if act in (Act.YES, Act.NO) or (act == Act.WRONG and directing) else Act.PLAIN
        trial.hear(lead, True, Found(spans if links is None else [s for s in links if s.end <= len(lead)], act), links)
        return Slot(trial.hearer, lead, target, self.descriptions.get(target.id, ()))

    def transcript(self) -> pd.DataFrame:
        """Our marked table. Each mention has the pictures that it is taken to mean by now."""
        hearer = replace(self.hearer, memory=Memory(self.memory.view))
        memory, rows = hearer.memory, []
        marks: list[dict[int, Mark]] = []
        for event in self.events:
            if (found := hearer.take(event)) and isinstance(event, Mentioned):
                marks[-1][event.start] = Mark(found.start, found.end, found.pictures)
            elif isinstance(event, Said):
                context = "|".join(write_id(picture.id) for picture in memory.playing())
                rows.append(
                    {
                        "dialogue": "partner",
                        "speaker": "partner" if event.ours else "other",
                        "text": event.text,
                        "context": context,
                    }
                )
                marks.append({})
            for heard in (*memory.names, *(memory.talk.parts if memory.talk else ())):
                linked = heard.place and (heard.known or heard.standing != "failed")
                mark = marks[heard.turn][heard.at[1]]
                marks[heard.turn][mark.start] = mark._replace(ids=(memory.seen[heard.place - 1].id,) if linked else ())
        for row, own in zip(rows, marks, strict=True):
            row["text"] = write_marks(row["text"], [mark for mark in own.values() if mark.ids])
        return pd.DataFrame(rows, columns=["dialogue", "speaker", "text", "context"])


class Turn(NamedTuple):
    pictures: tuple[Picture, ...]
    """Those that this side has in play."""
    text: str
    ours: bool
    links: dict[Span, tuple[str, ...]]
    """The corpus's own marks, in order, for training, scoring and a partner that is told them."""


def turns(corpus: Corpus, dialogue: Dialogue, side: str) -> Iterator[Turn]:
    links: dict[int, dict[Span, tuple[str, ...]]] = defaultdict(dict)
    for mention in corpus.mentions:
        if mention.dialogue is dialogue and mention.expression:
            span = Span(mention.start, mention.end, len(mention.referents) > 1)
            links[mention.position][span] = tuple(picture.id for picture in mention.referents)
    for position, message in enumerate(dialogue.messages):
        ours = message.speaker == side
        pictures = message.context if ours else message.hearer_context or message.context
        yield Turn(pictures, message.text, ours, links[position])


def joining(parts: Parts, dialogue: Dialogue, experience: Experience | None = None) -> Conversation:
    """A partner at the start of the dialogue. It sees each picture only once that is in play."""
    contexts = {id(own): own for message in dialogue.messages for own in (message.context, message.hearer_context)}
    pictures = {picture.id: picture for context in contexts.values() for picture in context}
    return Conversation(Hearer(parts, pictures, experience=experience or Experience()))
