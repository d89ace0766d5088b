"""Made-up chat around people's descriptions, marked as the finder should mark it."""

import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from regnb.corpus.phrases import tag
from regnb.partner.english import content, phrases, undetermined
from regnb.partner.models.finder import ONE, OUTSIDE, SEVERAL, Act

LISTS = Path(__file__).parent / "made-up.yml"
SHARES = {Act.PLAIN: 50, Act.CHAT: 13, Act.YES: 6, Act.NO: 5, Act.WRONG: 9, Act.PUZZLED: 9, Act.MORE: 8}
UNKNOWN = -100


class Marked(NamedTuple):
    pieces: list[tuple[str, int]]
    """The message's text in pieces, each with the tag that it begins with."""
    act: int = UNKNOWN


class Chat:
    def __init__(self, names: Sequence[str], chooser: random.Random) -> None:
        self._names, self._chooser = names, chooser
        listed = yaml.load(LISTS.read_bytes(), yaml.BaseLoader)
        self._lists = {name: [entry.strip() for entry in entries.split("|")] for name, entries in listed.items()}
        self._parts: dict[str, Callable[[str], str]] = {
            "name": lambda name: mistyped(name, chooser) if chooser.random() < 0.12 else name,
            "long": undetermined,
            "short": self._short,
            "head": lambda name: "".join(phrases(name)[0].split()[-1:]),
            "adjective": lambda name: next((token.word for token in tag(name) if token.tag == "JJ"), ""),
            "detail": lambda name: "".join(phrases(name)[1:2]).strip(", "),
            "thing": thing_in,
        }

    def message(self) -> Marked:
        [act] = self._chooser.choices(list(SHARES), list(SHARES.values()))
        text, luck = self._draw(act.name), self._chooser.random()
        parts = re.split(
            r"(\[.*?\]|<.*?>)", re.sub(r"\w", lambda c: c[0].upper(), text, count=1) if luck < 0.3 else text
        )
        tags = {"[": ONE, "<": SEVERAL}
        pieces = [(part[1:-1], tags[part[0]]) if n % 2 else (part, OUTSIDE) for n, part in enumerate(parts) if part]
        return self.with_remark(Marked(pieces, act), 0.25)

    def with_remark(self, message: Marked, chance: float) -> Marked:
        if self._chooser.random() > chance:
            return message
        remark = self._chooser.choice((" ", " ", " ", ", ")) + self._draw("remark")
        return message._replace(pieces=[*message.pieces, (remark, OUTSIDE)])

    def _draw(self, name: str) -> str:
        if name in self._lists:
            return re.sub(r"\{(\w+)\}", lambda slot: self._draw(slot[1]), self._chooser.choice(self._lists[name]))
        while not content(part := self._parts[name](self._chooser.choice(self._names))):
            pass
        return re.sub(r"[][<>]", "", part)

    def _short(self, name: str) -> str:
        """As a hurried person would type it: without small words, or just a noun or two."""
        if self._chooser.random() < 0.5:
            nouns = [token.word for token in tag(name) if token.tag.startswith(("NN", "JJ"))] or [""]
            return " ".join(nouns[self._chooser.randrange(len(nouns)) :][: self._chooser.choice((1, 2, 2))])
        short = re.sub(r"\b(?:a|an|the) ", "", " ".join(phrases(name)[:2]), flags=re.I)
        return short.replace(" with ", " w/ ") if self._chooser.random() < 0.3 else short


def thing_in(name: str) -> str:
    """What a description's subject has: "a red cap" in "a man with a red cap on a bench"."""
    having = (re.fullmatch(r"(?:with|wearing|holding|in) ((?!the|front).+)", phrase) for phrase in phrases(name)[1:])
    return next((found[1] for found in having if found), "")


def mistyped(text: str, chooser: random.Random) -> str:
    """With a letter of a longer word left out, doubled, swapped or replaced."""
    if not (places := [found.start() for found in re.finditer(r"(?<=[a-z]{2})(?=[a-z]{2})", text)]):
        return text
    at = chooser.choice(places)
    slips = [
        text[at + 1],
        text[at] + text[at : at + 2],
        text[at + 1] + text[at],
        chooser.choice("aeiou") + text[at + 1],
    ]
    return text[:at] + chooser.choice(slips) + text[at + 2 :]
