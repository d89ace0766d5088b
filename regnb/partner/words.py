"""What the partner knows of English words."""

import re
from functools import lru_cache

from nltk.stem import PorterStemmer

SMALL_WORDS = frozenset(
    """a an the this that these those it its he him his she her they them their theirs one ones i me my mine you your
    yours we our us of in on at to for from by with w and or but also too again is are was were be been has have had
    s t m re ve d ll which who whose what there here some any all both other others another rest same last remaining
    very just really so as like looks looking seems kind sort thing something picture pic photo image""".split()  # noqa: SIM905
)
OTHER = re.compile(r"\b(?:(?:an)?others?|rest|remaining)\b", re.IGNORECASE)
HAVING = re.compile(
    r"(?:\b(?:i|you|u) (?:(?:also|still|do|don'?t) )?|^)(?:have|got)\b(?! (?:to|no|it|an idea)\b)", re.IGNORECASE
)
DENIAL = re.compile(r"^\W*(?:no|nope|nah)\b|\b(?:don['’]?t|not) (?:have|see)\b", re.IGNORECASE)
ASSENT = re.compile(
    r"^\W*(?:y[eu][sap]h?|ya|i do|me too|same|got it)\b|\b(?:have|got|see) (?:that|it|this)\b", re.IGNORECASE
)
FRAME = re.compile(r"^(?:(?:the|an?|that|this|another|your|my) )?(?:(?:one|picture|pic|photo|image) (?:of|with) )?")
COUNTS = {"both": 2, "two": 2, "2": 2, "three": 3, "3": 3, "four": 4, "4": 4, "five": 5, "5": 5}

_stem = PorterStemmer().stem


def split(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


@lru_cache(maxsize=4096)
def content(text: str) -> frozenset[str]:
    """The stems of the words that say something about a picture. A pronoun or "the other one" has none."""
    return frozenset(_stem(word) for word in split(text) if word not in SMALL_WORDS)


def count(text: str) -> int | None:
    """How many pictures a mention of several says that it means."""
    return next((COUNTS[word] for word in split(text) if word in COUNTS), None)


def spelt_out(text: str) -> str:
    return " ".join(re.sub(r"\bw/(?!o\b)", "with ", text, flags=re.IGNORECASE).replace("&", " and ").split())


def gloss(text: str) -> str:
    """A mention as the listener reads it, which is as a caption: "two boats" for "The one with two boats"."""
    return FRAME.sub("", spelt_out(text).lower())
