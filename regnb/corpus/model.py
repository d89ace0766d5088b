"""The data model: pictures, messages, dialogues, mentions and candidates."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean

from regnb.corpus.pictures import Picture
from regnb.errors import RegnbError
from regnb.settings import Settings

WINDOW = Settings.window


@dataclass(frozen=True)
class Message:
    speaker: str
    text: str
    round: str = ""
    task: str = ""
    context: tuple[Picture, ...] = ()
    """The pictures in play, as the speaker sees them."""
    hearer_context: tuple[Picture, ...] = ()
    """The hearer's pictures. Empty where both see the same."""


@dataclass(frozen=True, eq=False)
class Dialogue:
    id: str
    set: str
    messages: tuple[Message, ...] = field(repr=False)
    pictured: bool = True
    """Whether every picture of the dialogue's set is on disk."""

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the dialogue by its words, so that a renamed copy is still known to an adapter."""
        return hashlib.sha256(json.dumps([message.text for message in self.messages]).encode()).hexdigest()[:16]

    @cached_property
    def letters(self) -> dict[str, str]:
        """Models know speakers as A, B and so on, in the order in which they first speak."""
        speakers = dict.fromkeys(message.speaker for message in self.messages)
        return {speaker: chr(ord("A") + place % 26) for place, speaker in enumerate(speakers)}


@dataclass(frozen=True, eq=False)
class Mention:
    """A place in a dialogue where someone refers to one or more pictures."""

    dialogue: Dialogue
    position: int
    """The index of the message in the dialogue."""
    number: int
    """The mention's place in its message, from 1."""
    start: int
    end: int
    referents: tuple[Picture, ...]
    description: str | None = None
    """A reference description that stands without the dialogue."""
    scored: bool = True
    """False where the corpus keeps a link only as history."""
    fingerprint: str = field(default="", repr=False, kw_only=True)
    """Changes with the dialogue's words and this mention's mark, where its id may not. A copy keeps it."""

    def __post_init__(self) -> None:
        if not self.fingerprint:
            facts = [self.dialogue.fingerprint, self.position, self.start, self.end, [p.id for p in self.referents]]
            # The letter in front keeps spreadsheets from reading 12e345 as a number.
            object.__setattr__(self, "fingerprint", "f" + hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:8])

    @property
    def id(self) -> str:
        return f"{self.dialogue.id}:{self.position + 1}:{self.number}"

    @property
    def message(self) -> Message:
        return self.dialogue.messages[self.position]

    @property
    def expression(self) -> str:
        """What the person said; empty where the corpus only asks for words."""
        return self.message.text[self.start : self.end]

    @property
    def context(self) -> tuple[Picture, ...]:
        """The pictures in play."""
        return self.message.context

    @property
    def target(self) -> Picture:
        if len(self.referents) != 1:
            raise RegnbError(f"Mention {self.id} refers to {len(self.referents)} pictures. Use `corpus.targets`.")
        return self.referents[0]

    def transcript(self, window: int = WINDOW) -> str:
        """The task, `window` earlier messages and this message up to the mention, one a line.

        Every prompt gets its dialogue from here, so no model sees the mention or anything after it.
        """
        if window < 0:
            raise RegnbError(f"window is {window}; it must be at least 0.")
        letters = self.dialogue.letters
        earlier = self.dialogue.messages[max(0, self.position - window) : self.position]
        lines = [f"M: {self.message.task}"] if self.message.task else []
        lines += [f"{letters[message.speaker]}: {message.text}" for message in earlier]
        lines += [f"{letters[self.message.speaker]}: {self.message.text[: self.start]}"]
        return "\n".join(" ".join(line.split()) for line in lines)


@dataclass(frozen=True)
class Candidate:
    """An expression that a speaker proposes."""

    expression: str
    logprob: float = 0.0
    finished: bool = True
    """False if decoding reached its length limit before the end marker."""


@dataclass(frozen=True)
class Reply:
    """A player's turn in a game."""

    text: str = ""
    pick: str | None = None
    """The id of the picture that a matcher takes, or None while it asks."""
    options: tuple[str, ...] = ()
    """The ids that a question is about, in its order."""


@dataclass(frozen=True)
class Corpus:
    name: str
    dialogues: tuple[Dialogue, ...] = field(repr=False)
    mentions: tuple[Mention, ...] = field(repr=False)
    path: Path | None = field(default=None, repr=False)
    """The table that it was read from."""

    @cached_property
    def targets(self) -> tuple[Mention, ...]:
        """The mentions that are scored: those of a single picture that is in play."""
        in_play = {key: set(context) for key, context in self._contexts().items()}
        single = (m for m in self.mentions if m.scored and len(m.referents) == 1)
        return tuple(m for m in single if m.target in in_play[id(m.context)])

    @cached_property
    def groups(self) -> tuple[Mention, ...]:
        """The mentions of several pictures, all in play beside at least one other. They are scored apart."""
        return tuple(m for m in self.mentions if len(m.referents) > 1 and set(m.referents) < set(m.context))

    @property
    def sets(self) -> list[str]:
        return sorted({dialogue.set for dialogue in self.dialogues})

    def only(self, *sets: str) -> "Corpus":
        """The part of the corpus in these image sets."""
        kept = self._named(sets)
        return Corpus(
            self.name,
            tuple(dialogue for dialogue in self.dialogues if dialogue.set in kept),
            tuple(mention for mention in self.mentions if mention.dialogue.set in kept),
            self.path,
        )

    def without(self, *sets: str) -> "Corpus":
        """The rest of the corpus, to train on."""
        return self.only(*set(self.sets) - self._named(sets))

    def counts(self) -> dict[str, int | float | None]:
        return {
            "dialogues": len(self.dialogues),
            "messages": sum(len(dialogue.messages) for dialogue in self.dialogues),
            "mentions": len(self.mentions),
            "targets": len(self.targets),
            "chance": fmean(1 / len(mention.context) for mention in self.targets) if self.targets else None,
        }

    def check_pictures(self) -> None:
        """Name the pictures in play that are on disk but cannot be read."""
        problems = []
        for picture in {picture for context in self._contexts().values() for picture in context if picture.path}:
            try:
                picture.verify()
            except RegnbError as error:
                problems.append(str(error))
        if problems:
            raise RegnbError("\n".join(sorted(problems)))

    def _contexts(self) -> dict[int, tuple[Picture, ...]]:
        """By identity, since messages often share one context of thousands of pictures."""
        return {id(mention.context): mention.context for mention in self.mentions}

    def _named(self, sets: tuple[object, ...]) -> set[str]:
        names = {str(name) for each in sets for name in (each if isinstance(each, list | tuple | set) else [each])}
        if unknown := sorted(names - set(self.sets)):
            raise RegnbError(f"{self.name} has no set {unknown[0]!r}. Its sets are {', '.join(self.sets)}.")
        return names
