"""How people shorten a name: word by word, each kept word choosing the next one to keep."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from regnb.corpus.phrases import Token, tag
from regnb.models.choice import Weights
from regnb.partner.english import PREPOSITIONS, SMALL_WORDS, content, is_noun, phrases, stem, undetermined

MAX_WORDS = 24


class Form(NamedTuple):
    words: str
    logprob: float
    whole: bool
    headed: bool
    """Whether it keeps the noun that the name is about."""


class Name:
    """A name's words. A path through them starts at -1, and ends at their number."""

    def __init__(self, text: str) -> None:
        self.text = undetermined(text)
        self.tokens = tag(self.text)[:MAX_WORDS]
        self._ends = list(accumulate(len(tag(phrase)) for phrase in phrases(self.text)))
        self.head = min(self._ends[0], len(self.tokens)) - 1

    def options(self, last: int) -> list[list[str]]:
        """After keeping the word at `last`, the cues of each later word, and then of stopping."""
        kinds = [*map(_kind, self.tokens), "end", "start"]
        found = []
        for place in range(last + 1, len(self.tokens) + 1):
            skipped = self.tokens[last + 1 : place]
            nouns, at = min(2, sum(map(is_noun, skipped))), "end" if kinds[place] == "end" else kinds[last] == "start"
            cues = [f"skips nouns = {nouns} {at}", f"skips words = {min(4, len(skipped))} {at}"]
            cues.append(f"joins = {kinds[last]} {kinds[place]} {bool(skipped)}")
            if skipped:
                cues += [
                    f"cuts after = {kinds[last]} {kinds[last + 1]}",
                    f"cuts before = {kinds[place - 1]} {kinds[place]}",
                ]
                cues.append(f"cuts at joints = {last + 1 in (0, *self._ends)} {place in self._ends} {at}")
                cues += [f"drops = {stem(token.word)}" for token in skipped] + ["drops the head"] * (
                    last < self.head < place
                )
            found.append(cues)
        return found

    def forms(self, weights: Weights) -> Iterator[Form]:
        """The likeliest form of each length, and each run of its first phrases."""
        size = len(self.tokens)
        steps = np.full((size + 1, size + 1), -np.inf)  # [from, to], where the last row is the start
        for last in range(-1, size):
            steps[last, last + 1 :] = log_softmax(
                [sum(weights.get(cue, 0) for cue in own) for own in self.options(last)]
            )
        paths = {tuple(range(min(end, size))) for end in self._ends}
        best: dict[int, tuple[float, tuple[int, ...]]] = {-1: (0.0, ())}
        for length in range(size):
            best = {
                place: max((score + steps[last, place], (*path, place)) for last, (score, path) in best.items())
                for place in range(length, size)
            }
            paths.add(max((score + steps[last, size], path) for last, (score, path) in best.items())[1])
        for path in sorted(paths):
            if content(words := self._joined(path)) and (len(path) == size or self._is_sound(path)):
                logprob = sum(steps[step] for step in pairwise((-1, *path, size)))
                yield Form(words, float(logprob), len(path) == size, self.head in path)

    def path_to(self, later: str) -> list[int] | None:
        """The words that a later name kept, if it has no others but small ones."""
        path = [-1]
        for token in reversed(tag(undetermined(later))):
            before = range(path[-1] - 1 if path[1:] else len(self.tokens) - 1, -1, -1)
            place = next((n for n in before if stem(self.tokens[n].word) == stem(token.word)), None)
            if place is None and content(token.word):
                return None
            path += [place] if place is not None else []
        return [-1, *path[:0:-1], len(self.tokens)] if path[1:] else None

    def _is_sound(self, path: Sequence[int]) -> bool:
        """Without its head, a form is of one phrase. A verb keeps its preposition: not "girl standing dog"."""
        if self.head not in path and len({bisect(self._ends, place) for place in path}) > 1:
            return False
        after_verbs = [
            place + 1 for place in path[:-1] if self.tokens[place].word.endswith("ing") and place > self.head
        ]
        return all(place in path or self.tokens[place].word not in PREPOSITIONS for place in after_verbs)

    def _joined(self, path: Sequence[int]) -> str:
        tokens = self.tokens
        spaced = (
            " " * (place > 0 and tokens[place - 1].end < tokens[place].start)
            + self.text[tokens[place].start : tokens[place].end]
            for place in path
        )
        return "".join(spaced).strip(" ,.;:?!-")


def _kind(token: Token) -> str:
    return token.word if token.word in SMALL_WORDS | PREPOSITIONS else "NN" if is_noun(token) else token.tag
