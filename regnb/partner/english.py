"""The plain English grammar that the partner is given. All else that it knows of words is learned."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from nltk.stem import PorterStemmer

from regnb.corpus.phrases import Token, tag


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


SMALL_WORDS = _words(
    """a an the this that these those it its he him his she her they them their theirs one ones i me my mine you your
    yours we our us of in on at to for from by with w and or but also too again is are was were be been has have had
    s t m re ve d ll which who whose what there here some any all both other others another rest same last remaining
    very just really so as like looks looking seems kind sort thing something picture pic photo image"""
)
PREPOSITIONS = _words(
    """with without in on at near by next behind under beside outside inside down over along across through against
    from around above below between into onto atop while during beneath underneath towards"""
)
COUNTS = {"both": 2, "pair": 2, "two": 2, "2": 2, "three": 3, "3": 3, "four": 4, "4": 4, "five": 5, "5": 5}

# Links, handles and emoji codes are no words.
NO_WORDS = re.compile(r"\b(?:https?://|www\.)\S+|<[@#!]\S+?>|(?<![^\s(])[\w.+-]*@\w[\w.-]*|(?<!\w):[a-z0-9_+-]+:", re.I)
DETERMINER = re.compile(r"(?:the|an?|that|this|these|those|your|my|another|some) ", re.I)
FRAME = re.compile(r"^(?:(?:the|an?|that|this|another|your|my) )?(?:(?:one|picture|pic|photo|image) (?:of|with) )?")
PLURAL = re.compile(r"\ws\b|\d|\b(?:both|the[ym]|their|th[eo]se|rest|remaining|two|three|four|five|all$)\b", re.I)
OTHER = re.compile(r"\b(?:(?:an)?others?|rest|remaining)\b", re.I)
NEGATIVE = re.compile(r"\b(?:no|not|none|nobody|nothing|neither|never|cannot|(?:do|ca|is|are)nt)\b|n['’]t\b", re.I)
MISTAKEN = re.compile(r"\b(?:wrong|incorrect|other|different|nope|nah)\b", re.I)
RELATIONAL = re.compile(r"\b(?:left|right|more|most|less|least|than|\w{3,}(?:er|est) (?:one|of))\b", re.I)
HAVING = re.compile(
    r"(?:\b(?:i|you|u) (?:(?:also|still|do|don'?t) )?|^)(?:have|got)\b"
    r"(?! (?:to|no|it|you|we|fun|an? (?:idea|look|go|guess|try|think|good|nice|question))\b)",
    re.I,
)
NAMING = re.compile(
    r"\b(?:(?:call|name|dub)\w*|a\.?k\.?a|known as)\b(?: (?:it|him|her|(?:that|this)(?: one)?))?\W*$", re.I
)
# The answers to "this, or that?", by the options that they leave.
_ONLY = (
    r"(?:(?:yes|yeah|no|ok|oh|um+|i|mean|meant|it|is|s|that|you|said|the|one|option|please|of|them|those|number)\b|\W)*"
)
CHOICES = {
    left: re.compile(rf"{_ONLY}(?:{words}){_ONLY}", re.I)
    for left, words in {(0,): "first|1st|former|1", (1,): "second|2nd|latter|last|2", (): "neither|none"}.items()
}
YES_OR_NO = re.compile(r"(?:^|[.,!?] )(?:(?:and|so|but|ok) )?((?:is|are|does|do|has|have|can|was|any)\b.*)", re.I)
_ASKING = r"what|where|how|who|whose|which(?= \w+ (?:is|are|does|of the)\b)(?! one| pic| photo| image)"
OPEN_QUESTION = re.compile(
    rf"(?:^|[.,!?] |\btell me )(?:(?:and|so|but|ok) )?((?:{_ASKING}|[^.,!?]+ (?:is|are) what)\b.*)", re.I
)
AUXILIARY = re.compile(r"\b(?:is|are|does|do|can)\b|['’]s\b", re.I)
THANKS = re.compile(r"\b(?:thanks?|thx|ty|cheers)\b", re.I)
GREETING = re.compile(r"\b(?:hi|hello|hey|good (?:morning|afternoon|evening))\b", re.I)
CHECKING = re.compile(r"\b(?:you mean|is (?:it|that|this) the)\b", re.I)
GUESSING = re.compile(rf"{CHECKING.pattern}|\b(?:how|what) about\b", re.I)
PERSONAL = re.compile(r"\b(?:you(?! see)|your|we|i)\b", re.I)

# What the words before a slot call for.
DETERMINED = re.compile(r"\b(?:the|an?|my|your|another)\s*$", re.I)
CONTRASTING = re.compile(r"\b(?:or|than|vs|versus|mean|meant|while|whereas)\W*$", re.I)
OWNING = re.compile(r"\b(?:because of|due to|thanks to|given|despite|judging (?:by|from))\s*$", re.I)
SUBJECT = re.compile(r"(?:^|[^\w\s]|\b(?:and|but|so|because|since|as|if|think|guess|agree|yes|yeah|maybe))\s*$", re.I)
# A pronoun in such a clause points forwards: "although it looks scary, I pick the black boat".
SUBORDINATE = re.compile(r"\W*(?:although|though|even|because|since|while|as|if|despite|with)\b[^,.;!?]*,", re.I)

stem = lru_cache(maxsize=65536)(PorterStemmer().stem)


def plain(text: str) -> str:
    """With its accents composed and its abbreviations spelt out, and without what is no word."""
    text = NO_WORDS.sub(" ", unicodedata.normalize("NFC", text))
    return " ".join(re.sub(r"\bw/(?!o\b)", "with ", text, flags=re.I).replace("&", " and ").split())


def split(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:\*+\w+)?", unicodedata.normalize("NFC", text).lower())


@lru_cache(maxsize=65536)
def content(text: str) -> frozenset[str]:
    """The stems of the words that say something about a picture. A pronoun or "the other one" has none."""
    return frozenset(stem(word) for word in split(text) if word not in SMALL_WORDS)


def count(text: str) -> int | None:
    """How many pictures a mention of several says that it means."""
    return next((COUNTS[word] for word in split(text) if word in COUNTS), None)


def gloss(text: str) -> str:
    """A mention as the listener reads it, which is as a caption: "two boats" for "The one with two boats"."""
    return FRAME.sub("", plain(text).lower())


def undetermined(text: str) -> str:
    return text[found.end() :] if (found := DETERMINER.match(text)) else text


def phrases(text: str) -> list[str]:
    """Cut before each modifier that follows a noun: "man", "in a red cap", "sitting on a bench"."""
    tokens = tag(text)
    opening = [token for before, token in pairwise(tokens) if is_noun(before) and _modifies(token)]
    cuts = [0, *(token.start for token in opening), len(text)]
    return [text[start:end].strip() for start, end in pairwise(cuts)]


def _modifies(token: Token) -> bool:
    return token.word in PREPOSITIONS or token.word in ("that", "which", "who", ",") or token.tag == "VBG"


def is_noun(token: Token) -> bool:
    return token.tag.startswith(("NN", "ONE", "PRP")) and token.tag != "PRP$" and token.word not in ("front", "top")


def definite(words: str) -> str:
    """With "the". What is no noun phrase is given "one" as its noun."""
    tokens = tag(words)
    if tokens[0].word in PREPOSITIONS or (tokens[0].word.endswith("ing") and tokens[1:] and not is_noun(tokens[1])):
        return f"the one {words}"
    if tokens[-1].tag == "JJ" and not any(map(is_noun, tokens)):
        return f"the {words} one"
    return f"the {words}"
