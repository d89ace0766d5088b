"""The describer turns an expression in its dialogue into a description that stands alone."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from regnb.corpus import Mention
from regnb.corpus.forms import is_bare
from regnb.models.chat import START, unmarked
from regnb.settings import name_of


class Describer(Protocol):
    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> Sequence[str]:
        """A description of each expression, read in the place of the mention beside it."""
        ...


class NoDescriber:
    """Passes expressions through: the ablation without discourse."""

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        return list(expressions)


@dataclass(frozen=True)
class PronounsOnly:
    """Asks `describer` once a mention what "it" would mean, for all its pronouns. Other expressions stand alone.

    A mention of several pictures is described in full, since "both" and "the other two" do not stand alone.
    """

    describer: Describer

    def __str__(self) -> str:
        return f"{name_of(self.describer)},pronouns only"

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        pairs = [(m, "it" if is_bare(said) else said) for m, said in zip(mentions, expressions, strict=True)]
        asked = list(dict.fromkeys((m, said) for m, said in pairs if said == "it" or len(m.referents) > 1))
        answers = self.describer.describe(*zip(*asked, strict=True)) if asked else []
        described = dict(zip(asked, answers, strict=True))
        return [described.get((mention, said), said) for mention, said in pairs]


STAND_INS = """bag basket bed bench bicycle bird book bottle bowl bridge camera candle castle chair clock cup desk
flower guitar hat horse jacket kite lamp map mask plane plant poster robot rug shirt shoe sofa statue table tent
tower toy train tree truck vase"""


def marked_prompt(mention: Mention, expression: str, window: int) -> str:
    """The dialogue up to and including the expression, which runs from the marker to the end.

    T5 has no token for a line break, nor for the `<` of the speaker's end marker.
    """
    dialogue = unmarked(mention.transcript(window)).replace("\n", " | ")
    return f"{dialogue}{START} {' '.join(unmarked(expression).split())}"


def training_samples(mentions: Sequence[Mention], window: int, seed: int, swap: float = 0.5) -> list[tuple[str, str]]:
    """Prompts and descriptions, with the set's noun swapped for another in the share `swap` of them.

    A set's descriptions nearly all hold its noun. With few sets, a model learns those nouns by heart and calls
    a dog a car; swapping makes it take the noun from the dialogue.
    """
    nouns, chooser = _set_nouns(mentions), random.Random(seed)
    samples = []
    for mention in mentions:
        prompt, description = marked_prompt(mention, mention.expression, window), mention.description or ""
        noun = nouns.get(mention.dialogue.set)
        if noun and _pattern(noun).search(prompt) and chooser.random() < swap:
            other = chooser.choice(STAND_INS.split())
            prompt, description = _swap(prompt, noun, other), _swap(description, noun, other)
        samples.append((prompt, description))
    return samples


def _set_nouns(mentions: Sequence[Mention]) -> dict[str, str]:
    """For each set that has one, the word other than an article that most of its descriptions hold."""
    sizes = Counter(mention.dialogue.set for mention in mentions)
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in mentions:
        found = set(re.findall(r"\w+", (mention.description or "").lower())) - {"a", "an", "the"}
        words[mention.dialogue.set].update(sorted(found))
    return {name: word for name in words for word, count in words[name].most_common(1) if count > sizes[name] / 2}


def _plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"


def _pattern(noun: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:({_plural(noun)})|{noun})\b", re.IGNORECASE)


def _swap(text: str, noun: str, other: str) -> str:
    return _pattern(noun).sub(lambda found: _plural(other) if found[1] else other, text)
