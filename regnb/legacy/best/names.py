"""The names that a dialogue has used so far, found in its text alone."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from textblob.en.inflect import singularize

from regnb.corpus import Mention
from regnb.corpus.phrases import Token, chunks, tag

MESSAGES = 150
MAX_NAMES = 600
MAX_WORDS = 8
# These point by way of the moment when they were said, so a name is reused without them.
FLEETING = {"other", "last", "next", "first", "second", "third", "final", "remaining", "same", "rest", "best", "only"}
LINKS = {"with", "without", "in", "on"}
# No tag, phrase or name reaches across these places. The many mentions of a long message then share its pieces' work.
SEAM = re.compile(r"(?<=[.,!?]) |(?<=\w)(?<!with)(?<!out)(?<![io]n)(?<!stack) (?=(?:the|an?|it) )", re.IGNORECASE)


class Name(NamedTuple):
    text: str
    """In lower case, and starting with "the"."""
    definite: bool
    """Whether it was said with a determiner such as "the"."""
    position: int
    """The index of its message."""


def earlier_names(mention: Mention, window: int = MESSAGES) -> list[Name]:
    """In the order of saying, up to the mention. The corpus's marks and links are not read."""
    history = _history(mention, window)
    return [Name(*found, position) for position, text in history for found in _names_in(text)][-MAX_NAMES:]


def topic_nouns(mention: Mention) -> list[str]:
    """Nouns that may say what kind of thing the pictures show: the task's, and the commonest of the dialogue."""
    counts = Counter(noun for _, text in _history(mention, MESSAGES) for noun in _nouns_in(text))
    return [*_nouns_in(mention.message.task), *(noun for noun, _ in counts.most_common(5))] or ["one"]


@lru_cache(maxsize=4096)
def gloss(name: str, noun: str) -> str:
    """The name as the listener should get it: it makes little of "the white one", and more of "the white car"."""
    words = name.lower().split()
    if noun not in words and "one" in words:
        words[words.index("one")] = noun
    elif words and noun not in words and not LINKS & set(words) and tag(name)[-1].tag.startswith("JJ"):
        words.append(noun)
    return " ".join(words)


def words_before(mention: Mention) -> list[Token]:
    """The tagged words of its own message. Their offsets count from the last seam."""
    return [token for _, text in _history(mention, 0) for token in _tagged(text)]


def _history(mention: Mention, window: int) -> list[tuple[int, str]]:
    """Pieces of text, each with its message's index. Like `Mention.transcript`, it ends before the mention."""
    earlier = range(max(0, mention.position - window), mention.position)
    texts = {position: mention.dialogue.messages[position].text for position in earlier}
    return [*texts.items(), *((mention.position, text) for text in _pieces(mention.message.text[: mention.start]))]


_pieces = lru_cache(maxsize=4096)(SEAM.split)
_tagged = lru_cache(maxsize=4096)(tag)


@lru_cache(maxsize=4096)
def _nouns_in(text: str) -> tuple[str, ...]:
    nouns = [token for token in _tagged(text) if token.tag.startswith("NN") and token.word.isalpha()]
    return tuple(singularize(noun.word) if noun.tag == "NNS" else noun.word for noun in nouns)


@lru_cache(maxsize=4096)
def _names_in(text: str) -> tuple[tuple[str, bool], ...]:
    return tuple(_read(_tagged(text)))


def _read(tokens: list[Token]) -> Iterator[tuple[str, bool]]:
    """Each singular noun phrase, and again with a phrase that follows it, as in "the one with spots"."""
    spans = chunks(tokens)
    starts = {span.start: span for span in spans}
    tails = set()
    for span in spans:
        first, last = tokens[span.start], tokens[span[-1]]
        if span in tails or first.tag.startswith("PRP") or last.tag == "NNS" or last.word == "ones":
            continue
        if not all(token.word[0].isalnum() for token in tokens[span.start : span.stop]):  # "doesn't", "^^"
            continue
        words = [t.word for t in tokens[span.start : span.stop] if t.tag != "DT" and t.word not in FLEETING]
        definite = first.word in ("the", "that", "this", "another")
        if words and words != ["one"] and len(words) < MAX_WORDS:
            yield " ".join(["the", *words]), definite
        if words and (tail := starts.get(span.stop + 1)) and tokens[span.stop].word in LINKS:
            tails.add(tail)
            words += [token.word for token in tokens[span.stop : tail.stop] if token.word not in FLEETING]
            if tokens[tail.start].tag != "PRP" and words[-1] not in (*LINKS, "the") and len(words) < MAX_WORDS:
                yield " ".join(["the", *words]), definite
