"""What a dialogue has called a mention's target, as far as the listener can tell."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import expit, softmax

from regnb.corpus import Dialogue, Mention, Picture
from regnb.legacy.best.names import MESSAGES, earlier_names, gloss, topic_nouns
from regnb.method.listener import Listener, picture_vectors, text_vectors
from regnb.metrics import rouge_l

SOFTNESS = 0.5  # of the listener's logits, which are far surer than they are right
DECAY = 0.98  # a message
INDEFINITE = 0.4  # the weight of a name that was said without "the"
DOUBT = 0.3  # the weight of the belief that the target has no name yet
KEPT = 30

_overlap = lru_cache(maxsize=65536)(rouge_l)  # a dialogue keeps coming back to its names


@dataclass(frozen=True)
class Memory:
    noun: str
    """What kind of thing the pictures show, such as "car"."""
    names: dict[str, float]
    """How much each earlier name counts as one for the target, the heaviest first."""
    focus: float
    """The chance that the last picture to be named was the target."""

    def echo(self, expression: str) -> float:
        """The overlap with the target's earlier names: an estimate of ROUGE-L against what a person would say."""
        overlap = sum(weight * _overlap(expression, name) for name, weight in self.names.items())
        return overlap / (sum(self.names.values()) + DOUBT)


def recall(listener: Listener, mentions: Sequence[Mention], window: int = MESSAGES) -> list[Memory]:
    pictures = picture_vectors(listener, (picture for mention in mentions for picture in _shown(mention)))
    topics = dict(zip(mentions, _topics(listener, mentions, pictures), strict=True))
    names = {m: [name for name in earlier_names(m, window) if name.text != f"the {topics[m][0]}"] for m in mentions}
    texts = text_vectors(listener, (gloss(name.text, topics[m][0]) for m in mentions for name in names[m]))

    @lru_cache(maxsize=4096)
    def hear(text: str, dialogue: Dialogue, position: int, plain: float, target: Picture) -> tuple[float, float]:
        """A name refers if it fits some picture better than the plain noun does, and is shared among them by fit."""
        then = dialogue.messages[position].context
        cosines = np.array([pictures[picture] for picture in then]) @ texts[text]
        share = softmax(SOFTNESS * listener.scale * cosines) @ [picture == target for picture in then]
        return float(expit(listener.scale * (cosines.max() - plain))), float(share)

    def remember(mention: Mention, noun: str, plain: float) -> Memory:
        weights: dict[str, float] = defaultdict(float)
        focus = 0.0
        for name in names[mention]:
            then = name.position if mention.dialogue.messages[name.position].context else mention.position
            refers, share = hear(gloss(name.text, noun), mention.dialogue, then, plain, mention.target)
            refers *= 1 if name.definite else INDEFINITE
            focus += refers * (share - focus)
            weights[name.text] += refers * share * DECAY ** (mention.position - name.position)
        heaviest = sorted((pair for pair in weights.items() if pair[1] > 0), key=lambda pair: -pair[1])
        return Memory(noun, dict(heaviest[:KEPT]), float(focus))

    return [remember(mention, *topics[mention]) for mention in mentions]


def _topics(
    listener: Listener, mentions: Sequence[Mention], pictures: dict[Picture, np.ndarray]
) -> list[tuple[str, float]]:
    """For each mention, the noun that fits the pictures so far best, and how well."""
    nouns = [topic_nouns(mention) for mention in mentions]
    texts = text_vectors(listener, (f"the {noun}" for row in nouns for noun in row))
    topics = []
    for mention, row in zip(mentions, nouns, strict=True):
        centre = np.mean([pictures[picture] for picture in _shown(mention)], axis=0)
        topics.append(max(((noun, float(texts[f"the {noun}"] @ centre)) for noun in row), key=lambda pair: pair[1]))
    return topics


def _shown(mention: Mention) -> list[Picture]:
    messages = mention.dialogue.messages[max(0, mention.position - MESSAGES) : mention.position + 1]
    return list(dict.fromkeys(picture for message in messages for picture in message.context))
