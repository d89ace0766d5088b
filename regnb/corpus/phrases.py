"""Finding noun phrases in chat, with Pattern's tagger (as TextBlob ships it) and a small grammar."""

import re
from typing import NamedTuple

from textblob.en import parser as tagger

WORD = re.compile(r"\w+(?:-\w+)*|['’]\w+|[^\w\s]")
ORDINAL = re.compile(r"\d+(st|nd|rd|th)|.+most")
# The tagger learned from newspapers, and gives each word its commonest tag there.
TAGS = {"left": "JJ", "most": "JJ", "place": "VB", "move": "VB", "'s": "VBZ", "’s": "VBZ", "tan": "JJ", "2": "CD"}
# The grammar reads a letter for each word: pronoun, determiner, number, conjunction, "one", adjective, noun, modifier.
LETTERS = {"PRP": "p", "DT": "d", "PRP$": "d", "CD": "#", "CC": "&", "ONE": "1", "VBG": "m", "VBN": "m"}
FAMILIES = {"JJ": "a", "NN": "n", "RB": "m"}
# Each rule takes from the words that the rules before it left.
GRAMMAR = [re.compile(rule) for rule in ("p", "d[#am]*([an]+&a)?[an]*[n1]", "#?[an]*[n1]", "d?#?a+", "d#?")]


class Token(NamedTuple):
    word: str
    tag: str
    start: int
    end: int


def tag(text: str) -> list[Token]:
    """The words of `text` in lower case, with Penn tags, and ONE for the "one" of "the red one"."""
    matches = list(WORD.finditer(text))
    tagged = tagger.find_tags([match[0].lower() for match in matches])
    words = [word for word, _ in tagged] + ["", ""]
    tags = [_alone(word, given) for word, given in tagged] + ["", ""]
    for n in range(len(matches)):
        tags[n] = _in_context(words[n : n + 3], tags[n - 1], tags[n], tags[n + 1])
    return [Token(words[n], tags[n], *match.span()) for n, match in enumerate(matches)]


def chunks(tokens: list[Token]) -> list[range]:
    """Which tokens make up each base noun phrase: a head with what comes before it."""
    left = "".join(LETTERS.get(token.tag) or FAMILIES.get(token.tag[:2], " ") for token in tokens)
    spans = []
    for rule in GRAMMAR:
        spans += [match.span() for match in rule.finditer(left)]
        left = rule.sub(lambda match: " " * len(match[0]), left)
    return [range(*span) for span in sorted(spans)]


def _alone(word: str, given: str) -> str:
    return "CD" if word.isdigit() else "JJ" if ORDINAL.fullmatch(word) else TAGS.get(word, given)


def _in_context(words: list[str], before: str, own: str, after: str) -> str:
    word, following, third = words
    nominal = after.startswith(("NN", "JJ"))
    if word in ("that", "this"):
        if before.startswith(("NN", "ONE")) and word == "that":
            return "WDT"
        return "DT" if nominal or (following == "one" and third != "more") else "PRP"
    if word == "one":
        return (
            "CD"
            if (after.startswith("NN") or nominal and not before.startswith(("JJ", "NN"))) and before != "DT"
            else "ONE"
        )
    if own == "VBD" and before in ("DT", "RB") and nominal:  # "the newly added brick"
        return "VBN"
    if word == "stack" and after in ("CD", "DT"):
        return "VB"
    return own
