"""The partner as its user meets it."""

import io
import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import pandas as pd
from PIL import Image

from regnb.corpus import Picture, Reply
from regnb.corpus.pictures import read_pictures
from regnb.corpus.table import MAX_CHARACTERS
from regnb.errors import RegnbError
from regnb.partner.conversation import Conversation
from regnb.partner.english import content
from regnb.partner.hearing.hearer import Hearer, Reference
from regnb.partner.hearing.reading import Links
from regnb.partner.memory.events import Outcome
from regnb.partner.memory.experience import Experience
from regnb.partner.memory.saving import File, Saved
from regnb.partner.memory.state import Memory, View
from regnb.partner.models.finder import Span
from regnb.partner.models.parts import Parts, shared_parts
from regnb.partner.saying.choice import choose
from regnb.partner.turns import direct, match
from regnb.records.cache import Cache

Pictures = str | Path | Sequence[str | Path] | Mapping[str, str | Path | Image.Image]


class Partner:
    """One side of a conversation about pictures: a folder, a list of files, or a mapping from id to file or image.

    It finds the mentions in each message, remembers what each picture has been called, and speaks from that memory.
    `view` says whether the other side sees the same pictures. `descriptions` has true details by id, which take the
    place of the `speaker`'s. `experience` is a corpus of earlier games, and `weights` a folder of fitted ones.
    """

    def __init__(
        self,
        pictures: Pictures,
        *,
        view: View = "auto",
        speaker: Any = None,
        listener: Any = None,
        descriptions: Mapping[str, Sequence[str]] | None = None,
        experience: Any = None,
        weights: str | Path | Parts | None = None,
        device: str = "auto",
        cache: str | Path | None = None,
    ) -> None:
        if view not in get_args(View):
            raise RegnbError(f"view is {view!r}; it must be 'auto', 'shared' or 'apart'.")
        self._pictures = _read(pictures, Cache(cache))
        self._descriptions = {self._one(name).id: _details(name, own) for name, own in (descriptions or {}).items()}
        parts = weights if isinstance(weights, Parts) else shared_parts(speaker, listener, weights, device, cache)
        hearer = Hearer(parts, self._pictures, Memory(view), Experience.load(experience))
        self._conversation = Conversation(hearer, self._descriptions)
        self._offered: dict[str, tuple[str, ...]] = {}
        self._lock = threading.RLock()

    @property
    def names(self) -> dict[str, list[str]]:
        """What each picture has been called lately, oldest first, without pronouns or words that failed."""
        memory = self._conversation.memory
        names: dict[str, list[str]] = {name: [] for name in self._pictures}
        for name in memory.standing_names():
            if name.place:
                names[memory.seen[name.place - 1].id].append(name.text)
        return {picture: list(dict.fromkeys(called)) for picture, called in names.items()}

    @property
    def chances(self) -> dict[str, float]:
        """For each id in play, that the description under way means it. Empty if there is none."""
        hearer = self._conversation.hearer
        return hearer.reference(hearer.memory.talk.last, 0, 0).chances if hearer.memory.talk else {}

    def show(self, pictures: str | Iterable[str]) -> None:
        """Put these pictures in play, and no others. Until it is called, all are."""
        with self._lock:
            self._conversation.show(self._find(pictures))

    def look(self, pictures: str | Iterable[str] | None = None) -> None:
        """Find the first words for these pictures, or for all, ahead of need. The conversation stays as it was."""
        found = self._find(self._pictures if pictures is None else pictures)
        hearer = self._conversation.hearer
        fresh = Conversation(replace(hearer, memory=Memory("shared")), self._descriptions)
        fresh.show(self._pictures.values())
        hearer.parts.load()
        for picture in found:
            choose(replace(fresh.slot(picture, ""), alone=True))

    def hear(self, message: str) -> list[Reference]:
        """The references in a message of the other side, in order."""
        with self._turn() as conversation:
            return conversation.hear(_checked(message), ours=False)

    def said(self, message: str) -> list[Reference]:
        """Take in a message that our own side has sent. Words from `say` mean in it what they were offered for."""
        with self._turn() as conversation:
            found = conversation.find(_checked(message))
            spans, links = _with_offers(message, found.spans, self._offered)
            references, self._offered = conversation.hear(message, True, found._replace(spans=spans), links), {}
            return references

    def say(self, picture: str | Iterable[str], lead: str = "") -> str:
        """The words for a picture, or for several, to follow `lead`. Nothing is remembered until it is `said`."""
        target, *others = meant = self._find(picture)
        with self._turn() as conversation:
            slot = conversation.slot(target, _checked(lead), also=others)
            words = choose(replace(slot, offered=self._offered), others).expression
            self._offered = self._offered | {words: tuple(picture.id for picture in meant)}
            return words

    def reply(self, message: str = "", target: str | None = None) -> Reply:
        """A whole turn, of which both messages are remembered: as director with a `target`, and else as matcher."""
        with self._turn() as conversation:
            if target is None:
                return match(conversation, _checked(message))
            return direct(conversation, _checked(message), self._one(target))

    def outcome(self, meant: str, picked: str | None = None) -> None:
        """How the last reference ended, whichever side spoke. `picked` is None if nothing was."""
        named = [self._one(name) for name in (meant, picked) if name is not None] or self._find([])
        with self._turn() as conversation:
            playing = conversation.memory.playing()
            if not set(named) <= set(conversation.memory.seen):
                conversation.show([*playing, *named])
                conversation.show(playing)
            conversation.take(Outcome(self._one(meant).id, picked))

    def transcript(self) -> pd.DataFrame:
        """The conversation as our marked table, in which our speaker is "partner" and theirs "other"."""
        with self._lock:
            return self._conversation.transcript()

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the conversation as JSON. Without `overwrite`, only another saved conversation is replaced."""
        with self._lock:
            files = {
                name: File(path=Path(str(p.path)).resolve(), sha256=p.digest()) for name, p in self._pictures.items()
            }
            state: dict[str, Any] = {
                "descriptions": self._descriptions,
                "offered": self._offered,
                "events": self._conversation.events,
            }
            Saved(view=self._conversation.memory.view, pictures=files, models=self._models, **state).write(
                path, overwrite
            )

    @classmethod
    def load(cls, path: str | Path, pictures: Pictures | None = None, **options: Any) -> "Partner":
        """Go on with a saved conversation. `pictures` says where they are now, and `options` gives the models again."""
        saved = Saved.read(path)
        pictures = {name: file.path for name, file in saved.pictures.items()} if pictures is None else pictures
        options = {"view": saved.view, "descriptions": saved.descriptions} | options
        partner = cls(pictures, **options)
        saved.check(partner._pictures, partner._models)
        try:
            partner._conversation.take(*saved.events)
        except (LookupError, AttributeError, AssertionError, TypeError, ValueError) as error:
            raise RegnbError(f"{path} is damaged: its events do not fit together ({error}).") from error
        partner._offered = saved.offered
        return partner

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return vars(self) | {"_conversation": self._conversation.copy(), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    @property
    def _models(self) -> dict[str, str]:
        hearer = self._conversation.hearer
        return hearer.parts.names | ({"experience": hearer.experience.identity} if hearer.experience.identity else {})

    @contextmanager
    def _turn(self) -> Iterator[Conversation]:
        """One call at a time, which leaves the conversation as it was if it fails."""
        with self._lock:
            trial = replace(self._conversation, events=[])
            if not trial.memory.seen:
                trial.show(self._pictures.values())
            yield trial
            self._conversation.hearer = trial.hearer
            self._conversation.events += trial.events

    def _one(self, name: str) -> Picture:
        if not isinstance(name, str | int) or name not in self._pictures:
            nearest = get_close_matches(str(name), map(str, self._pictures), n=1)
            raise RegnbError(
                f"There is no picture {name!r}" + (f"; the nearest id is {nearest[0]!r}." if nearest else ".")
            )
        return self._pictures[name]

    def _find(self, ids: str | Iterable[str]) -> tuple[Picture, ...]:
        if not (names := list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]):
            raise RegnbError("The list of pictures is empty. Give at least one id.")
        return tuple(dict.fromkeys(map(self._one, names)))


def _with_offers(message: str, spans: list[Span], offered: dict[str, tuple[str, ...]]) -> tuple[list[Span], Links]:
    """The spans, with one for each offer that was sent. As a part of a longer name, it may mean another picture."""
    links: dict[Span, tuple[str, ...]] = {}
    for words in sorted(offered, key=len, reverse=True):
        for found in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", message, re.IGNORECASE):
            own = Span(*found.span(), len(offered[words]) > 1)
            met = [span for span in spans if span.start < own.end and own.start < span.end]
            whole = all(span not in links and content(message[span.start : span.end]) <= content(words) for span in met)
            if whole and (met or content(words)):
                # "The red boat and the blue house" stays two names.
                spans = spans if own.several and len(met) > 1 else sorted({*spans} - {*met} | {own})
                links[own] = offered[words]
                break
    return spans, links


def _read(pictures: Pictures, cache: Cache) -> dict[str, Picture]:
    pictures = list(pictures) if isinstance(pictures, Iterator) else pictures
    if isinstance(pictures, str | PathLike):
        found = read_pictures(Path(pictures).expanduser())
    elif isinstance(pictures, Mapping):
        found = {name: Picture(name, _file(name, own, cache)) for name, own in pictures.items()}
    elif isinstance(pictures, list | tuple | set) and all(isinstance(path, str | PathLike) for path in pictures):
        paths = [Path(path).expanduser() for path in pictures]
        found = {path.stem: Picture(path.stem, path) for path in paths}
        if twice := [path.stem for path in paths if found[path.stem].path != path]:
            raise RegnbError(f"Two files would both be picture {twice[0]!r}. Give a mapping from id to path.")
    else:
        raise RegnbError("The pictures must be a folder, a list of paths, or a mapping from id to path or image.")
    if not found:
        where = f"{pictures} has no picture file" if isinstance(pictures, str | PathLike) else "None were given"
        raise RegnbError(f"{where}, so there are no pictures to talk about.")
    for picture in found.values():
        if not (picture.path and picture.path.is_file()):
            raise RegnbError(f"{picture.path}: there is no such file for picture {picture.id!r}.")
        picture.verify()
    return found


def _file(name: str, picture: object, cache: Cache) -> Path:
    """An image is kept in the cache, so that it is a file like any other."""
    if isinstance(picture, str | PathLike):
        return Path(picture).expanduser()
    if not isinstance(picture, Image.Image):
        raise RegnbError(f"Picture {name!r} is a {type(picture).__name__}. Give a path or a PIL image.")
    picture.convert("RGBA").save(buffer := io.BytesIO(), "PNG", exif=picture.info.get("exif"), compress_level=1)
    return cache.file(buffer.getvalue(), ".png")


def _details(name: str, texts: Sequence[str]) -> list[str]:
    listed = [texts] if isinstance(texts, str) else list(texts)
    if not listed or not all(content(_checked(text)) for text in listed):
        raise RegnbError(f"The descriptions of {name!r} must be a list of words that say something of it.")
    return [" ".join(text.split()) for text in listed]


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise RegnbError(f"A message must be text, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise RegnbError(f"The message is longer than the limit of {MAX_CHARACTERS} characters.")
    return text
