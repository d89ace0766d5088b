"""The frame of a noun phrase: its determiner, its head, and whether it has a modifier."""

import re
from functools import lru_cache
from typing import NamedTuple

from regnb.corpus.forms import PRONOUNS
from regnb.corpus.phrases import Token, chunks, tag
from regnb.errors import RegnbError

VALUES = {"det": ("a", "the", "that", "none"), "head": ("it", "that", "one", "noun", "none"), "mod": ("yes", "no")}
SLOTS = tuple(VALUES)
DETERMINERS = {"the": "the", "that": "that", "this": "that"} | dict.fromkeys(("a", "an", "one", "1", "another"), "a")
HEADS = {"that": "that", "this": "that", "one": "one"} | dict.fromkeys((*PRONOUNS, "they", "them"), "it")
COLOURS = "red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y|silver|gold"
# Words that leave the head unsaid: "the red", "the leftmost". The tagger cannot tell: to it "husky" is an adjective.
HEADLESS = re.compile(
    rf"{COLOURS}|left|right|top|bottom|middle|last|next|other|first|second|third|fourth|fifth|\d+(st|nd|rd|th)|.*most"
)


class Frame(NamedTuple):
    det: str
    head: str
    mod: str

    def __str__(self) -> str:
        return "/".join(self)

    @classmethod
    def parse(cls, text: str) -> "Frame":
        values = text.split("/")
        if len(values) != len(SLOTS) or any(v not in VALUES[slot] for slot, v in zip(SLOTS, values, strict=True)):
            allowed = "; ".join(f"{slot} is one of {', '.join(VALUES[slot])}" for slot in SLOTS)
            raise RegnbError(f"{text!r} is not a frame. Write det/head/mod, where {allowed}.")
        return cls(*values)

    @property
    def empty(self) -> bool:
        """Whether there is nothing but a modifier, as in "on the left"."""
        return self.det == self.head == "none"

    @property
    def well_formed(self) -> bool:
        """False for what nobody says, such as "the it"."""
        if self.head in ("it", "that"):
            return (self.det, self.mod) == ("none", "no")
        return self.head != "none" or self.det == "a" or (self.det != "none" and self.mod == "yes")


@lru_cache(maxsize=4096)
def frame_of(phrase: str) -> Frame:
    """The frame of one English noun phrase: "that button on the right" is that/noun/yes."""
    tokens = [token for token in tag(phrase) if token.word[0].isalnum()]
    base = _base(tokens)
    alone = len(base) == 1 and base[0].word in HEADS
    det = DETERMINERS.get(base[0].word, "none") if base and not alone else "none"
    head = _head(base[-1]) if len(base) > (det != "none") else "none"
    return Frame(det, head, "yes" if len(tokens) > (det != "none") + (head != "none") else "no")


def _base(tokens: list[Token]) -> list[Token]:
    """The phrase without what follows its head."""
    if not tokens or tokens[0].tag in ("IN", "TO"):
        return []
    first = next(iter(chunks(tokens)), range(1))
    # This is known to be a noun phrase, so the word after a lone article is its head however it was tagged.
    lone = len(first) == 1 and tokens[first[0]].word in ("the", "a", "an")
    return tokens[: first.stop + lone]


def _head(token: Token) -> str:
    if token.word in HEADS:
        return HEADS[token.word]
    return "none" if token.tag == "JJS" or HEADLESS.fullmatch(token.word) else "noun"
