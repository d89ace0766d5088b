"""A corpus's dialogue, message by message, as one of its speakers lived it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from regnb.corpus import Corpus, Dialogue, Picture
from regnb.partner.conversation import Conversation
from regnb.partner.details import Sight
from regnb.partner.experience import Experience
from regnb.partner.finder import Span
from regnb.partner.hearing import Hearer
from regnb.partner.parts import Parts


class Turn(NamedTuple):
    pictures: tuple[Picture, ...]
    """Those that this side has in play."""
    text: str
    ours: bool
    links: dict[Span, tuple[str, ...]]
    """The corpus's own marks, in order, for training, scoring and a partner that is told them."""


def turns(corpus: Corpus, dialogue: Dialogue, side: str) -> Iterator[Turn]:
    links: dict[int, dict[Span, tuple[str, ...]]] = defaultdict(dict)
    for mention in corpus.mentions:
        if mention.dialogue is dialogue and mention.expression:
            span = Span(mention.start, mention.end, len(mention.referents) > 1)
            links[mention.position][span] = tuple(picture.id for picture in mention.referents)
    for position, message in enumerate(dialogue.messages):
        ours = message.speaker == side
        pictures = message.context if ours else message.hearer_context or message.context
        yield Turn(pictures, message.text, ours, links[position])


def joining(parts: Parts, dialogue: Dialogue, experience: Experience | None = None) -> Conversation:
    """A partner at the start of the dialogue. It sees each picture only once that is in play."""
    contexts = {id(own): own for message in dialogue.messages for own in (message.context, message.hearer_context)}
    pictures = {picture.id: picture for context in contexts.values() for picture in context}
    return Conversation(Hearer(parts, pictures, experience=experience or Experience()), Sight(parts))
