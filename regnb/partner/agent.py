"""The partner as its user meets it."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path

from regnb.corpus import Picture
from regnb.corpus.pictures import read_pictures
from regnb.corpus.table import MAX_CHARACTERS
from regnb.errors import RegnbError
from regnb.partner.finder import Span
from regnb.partner.hearing import Hearer, Links, Reference
from regnb.partner.parts import shared_parts
from regnb.partner.words import content


class Partner:
    """One side of a conversation about pictures, which are a folder or a mapping from id to path.

    It finds the mentions in each message, remembers what each picture has been called, and speaks from that memory.
    """

    def __init__(
        self,
        pictures: str | Path | Mapping[str, str | Path],
        *,
        device: str = "auto",
        cache: str | Path | None = None,
    ) -> None:
        self._pictures = _read(pictures)
        self._parts = shared_parts(device, cache)
        self._hearer = self._parts.hearer()
        self._offered: dict[str, tuple[Picture, ...]] = {}

    @property
    def names(self) -> dict[str, list[str]]:
        """What each picture has been called lately, oldest first and without pronouns."""
        memory = self._hearer.memory
        names: dict[str, list[str]] = {name: [] for name in self._pictures}
        for name in memory.names:
            if place := int(name.scores.argmax()):
                names[memory.seen[place - 1].id].append(name.text)
        return {picture: list(dict.fromkeys(called)) for picture, called in names.items()}

    def show(self, pictures: str | Iterable[str]) -> None:
        """Put these pictures in play, and no others. Until it is called, all are."""
        self._hearer.show(self._find(pictures))

    def hear(self, message: str) -> list[Reference]:
        """The references in a message of the other side, in order."""
        return self._ready().hear(_checked(message), ours=False)

    def said(self, message: str) -> list[Reference]:
        """Take in a message that our own side has sent. Words from `say` mean in it what they were offered for."""
        hearer = self._ready()
        spans, links = _with_offers(message, hearer.find(_checked(message)), self._offered)
        self._offered = {}
        return hearer.hear(message, True, spans, links)

    def say(self, picture: str | Iterable[str], lead: str = "") -> str:
        """The words for a picture, or for several, to follow `lead`. Nothing is remembered until it is `said`."""
        meant, hearer = self._find(picture), self._ready().copy()
        if not set(meant) <= set(playing := hearer.memory.playing()):
            hearer.show([*playing, *meant])
        words = self._parts.slot(hearer, _checked(lead)).choose(meant).expression
        self._offered[words] = meant
        return words

    def _ready(self) -> Hearer:
        if not self._hearer.memory.seen:
            self._hearer.show(list(self._pictures.values()))
        return self._hearer

    def _find(self, ids: str | Iterable[str]) -> tuple[Picture, ...]:
        names = list(dict.fromkeys(ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]))
        if not names:
            raise RegnbError("The list of pictures is empty. Give at least one id.")
        for name in names:
            if name not in self._pictures:
                nearest = get_close_matches(str(name), map(str, self._pictures), n=1)
                raise RegnbError(
                    f"There is no picture {name!r}" + (f"; the nearest id is {nearest[0]!r}." if nearest else ".")
                )
        return tuple(self._pictures[name] for name in names)


def _with_offers(message: str, spans: list[Span], offered: dict[str, tuple[Picture, ...]]) -> tuple[list[Span], Links]:
    """The spans, with one for each offer that was sent. As a part of a longer name, it may mean another picture."""
    links: dict[Span, tuple[Picture, ...]] = {}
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


def _read(pictures: str | Path | Mapping[str, str | Path]) -> dict[str, Picture]:
    if isinstance(pictures, Mapping):
        found = {name: Picture(name, Path(path).expanduser()) for name, path in pictures.items()}
    elif isinstance(pictures, str | Path):
        found = read_pictures(Path(pictures).expanduser())
    else:
        raise RegnbError(
            f"The pictures must be a folder or a mapping from id to path, not a {type(pictures).__name__}."
        )
    if not found:
        where = "The mapping is empty" if isinstance(pictures, Mapping) else f"{pictures} has no JPEG, PNG or WebP file"
        raise RegnbError(f"{where}, so there are no pictures to talk about.")
    for picture in found.values():
        if not (picture.path and picture.path.is_file()):
            raise RegnbError(f"{picture.path}: there is no such file for picture {picture.id!r}.")
        picture.verify()
    return found


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise RegnbError(f"A message must be text, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        raise RegnbError(f"The message is longer than the limit of {MAX_CHARACTERS} characters.")
    return text
