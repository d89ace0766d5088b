"""A corpus's dialogue, message by message, as one of its speakers lived it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from regnb.corpus import Corpus, Dialogue, Picture
from regnb.partner.finder import Span


class Turn(NamedTuple):
    pictures: tuple[Picture, ...]
    """Those that this side has in play."""
    text: str
    ours: bool
    links: dict[Span, tuple[Picture, ...]]
    """The corpus's own marks, in order, for training, scoring and a partner that is told them."""


def turns(corpus: Corpus, dialogue: Dialogue, side: str) -> Iterator[Turn]:
    links: dict[int, dict[Span, tuple[Picture, ...]]] = defaultdict(dict)
    for mention in corpus.mentions:
        if mention.dialogue is dialogue and mention.expression:
            links[mention.position][Span(mention.start, mention.end, len(mention.referents) > 1)] = mention.referents
    for position, message in enumerate(dialogue.messages):
        ours = message.speaker == side
        pictures = message.context if ours else message.hearer_context or message.context
        yield Turn(pictures, message.text, ours, links[position])


def small_games(corpus: Corpus, size: int = 4) -> Iterator[list[Turn]]:
    """The corpus's descriptions, staged again as games in which one person names the same few pictures over and over.

    Only the descriptions are kept, and every picture that is meant is in play.
    """
    for dialogue in corpus.dialogues:
        targets = [mention for mention in corpus.targets if mention.dialogue is dialogue]
        named = list(dict.fromkeys(mention.target for mention in targets))
        for start in range(0, len(named) - size + 1, size):
            pictures = tuple(named[start : start + size])
            yield [
                Turn(pictures, m.expression, False, {Span(0, len(m.expression)): m.referents})
                for m in targets
                if m.target in pictures
            ]
