"""Which words people use for pictures, as counted in PhotoBook's train part, and how they are spelt."""

import math
import re
from collections.abc import Container, Mapping
from difflib import SequenceMatcher, get_close_matches
from functools import cache, lru_cache
from itertools import groupby

from textblob.en import lexicon as tagged

from regnb.partner.english import SMALL_WORDS, split, stem

ALIKE = 0.75  # the share of letters that a typing error leaves in place
TRIES = 2
COMMON = 20  # uses, from which a word is no typing error


class Lexicon:
    """`counts` has, for each stem, how many descriptions use it, and how many other messages."""

    def __init__(self, counts: Mapping[str, tuple[int, int]]) -> None:
        self._counts = counts

    def usage(self, word: str) -> float:
        """The logarithm of how often people describe with this stem. 0 for one that they did not use."""
        return math.log1p(self._counts.get(word, (0, 0))[0])

    def describes(self, word: str) -> bool:
        """Whether this stem belongs to descriptions more than to the chat around them."""
        describing, other = self._counts.get(word, (0, 0))
        return 3 * describing >= other  # only about half of the descriptions are linked

    def is_foreign(self, text: str) -> bool:
        """Whether it seems to be in another language, so that we can neither respell nor shorten it."""
        words = split(text)
        strange = [word for word in words if word not in SMALL_WORDS and not self.usage(stem(word))]
        return len(strange) == len(words) > 2 and sum(not self._is_known(word) for word in words) > 1

    def respelt(self, text: str, also: Container[str]) -> list[str]:
        """The text, and then with the likeliest English words in the place of those that we do not know."""
        words = dict.fromkeys(re.findall(r"(?<![\w*'’])(?:[a-z]|^[A-Z](?=\w+ [a-z]))[a-z]{2,20}(?![\w*'’])", text))
        unknown = [word for word in words if not self._is_known(word.lower()) and word.lower() not in also][:3]
        if not unknown or self.is_foreign(text):
            return [text]
        options = {word: sorted(_alike(word.lower()), key=self._likeliness, reverse=True) for word in unknown}
        spellings = [text]
        for n in range(TRIES):
            chosen = {word: own[min(n, len(own) - 1)][0] for word, own in options.items() if own}
            spellings.append("".join(chosen.get(piece, piece) for piece in re.split(r"(\w+)", text)))
        return list(dict.fromkeys(spellings))

    def _is_known(self, word: str) -> bool:
        listed = any(form in tagged for form in (word, word.removesuffix("s"), word.title()))
        return listed or sum(self._counts.get(stem(word), ())) >= COMMON

    def _likeliness(self, option: tuple[str, float]) -> float:
        return option[1] + self.usage(stem(option[0])) / 40


@lru_cache(maxsize=1024)
def _alike(word: str) -> list[tuple[str, float]]:
    """With how alike each is. Swapped letters count for as little as one wrong letter."""
    near = [other for other in _by_initial().get(word[0], ()) if abs(len(other) - len(word)) <= 2]
    swapped = [other for other in near if len(other) == len(word) and sorted(other) == sorted(word)]
    found = dict.fromkeys([*get_close_matches(word, near, 12, ALIKE), *swapped])
    return [(other, SequenceMatcher(None, word, other).ratio() + 0.1 * (other in swapped)) for other in found]


@cache
def _by_initial() -> dict[str, list[str]]:
    words = sorted(word for word in tagged if word.isalpha() and word.islower())
    return {initial: list(own) for initial, own in groupby(words, key=lambda word: word[0])}
