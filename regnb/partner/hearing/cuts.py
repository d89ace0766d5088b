"""Whether a span is two mentions. "A bus and a truck" may be one picture or two, and only the pictures can tell."""

import re

import numpy as np
from scipy.special import softmax

from regnb.corpus.phrases import tag
from regnb.models.choice import Cues, stacked, weigh
from regnb.partner.english import DETERMINER, NEGATIVE, PREPOSITIONS, content, gloss, is_noun, split
from regnb.partner.models.finder import Span
from regnb.partner.models.parts import Parts

JOINT = re.compile(r"(?:,? (?:and|or|&|plus) |, | ?/ )(?!(?:it|he|she|they|but|\w+ing)\b)", re.I)
MOST = 3  # joints, since each costs two passes of the listener


def cut(parts: Parts, vectors: np.ndarray, text: str, span: Span) -> list[Span]:
    """The span, or its two parts. `vectors` are those of the pictures in play."""
    words = text[span.start : span.end]
    if span.several or len(vectors) < 2 or not (found := joints(words)):
        return [span]
    if not (chosen := weigh(parts.weights("cuts"), cut_cues(parts, vectors, words, found)).argmax()):
        return [span]
    end, start = found[chosen - 1].span()
    return [Span(span.start, span.start + end), Span(span.start + start, span.end)]


def joints(words: str) -> list[re.Match[str]]:
    """The places after a noun where a second description could begin. A denial belongs to the first."""
    if not JOINT.search(words) or NEGATIVE.search(words):
        return []
    ends = {token.end for token in tag(words) if is_noun(token) or token.word == "one"}
    found = [joint for joint in JOINT.finditer(words) if joint.start() in ends]
    opening = [joint for joint in found if PREPOSITIONS.isdisjoint(split(words[joint.end() :])[:1])]
    return [joint for joint in opening if content(words[: joint.start()]) and content(words[joint.end() :])][:MOST]


def cut_cues(parts: Parts, vectors: np.ndarray, words: str, found: list[re.Match[str]]) -> Cues:
    """For leaving the words whole, and for a cut at each joint."""
    halves = [(words[: joint.start()], words[joint.end() :]) for joint in found]
    parts.listener.prepare([gloss(text) for text in (words, *(half for pair in halves for half in pair))])
    whole, options = 100 * vectors @ parts.listener.text(gloss(words)), []
    for joint, (first, second) in zip(found, halves, strict=True):
        one, other = (100 * vectors @ parts.listener.text(gloss(half)) for half in (first, second))
        options.append(
            {
                "cut": 1.0,
                "comma": joint[0] == ", ",
                "same picture": np.log(softmax(one / 2) @ softmax(other / 2) + 0.001),
                "worse half's gain": min(one.max(), other.max()) - whole.max(),
                "better half's gain": max(one.max(), other.max()) - whole.max(),
                "both definite": all(half.lower().startswith("the ") for half in (first, second)),
                "second has an article": bool(DETERMINER.match(second)),
                "second has a phrase": not PREPOSITIONS.isdisjoint(split(second)),
                "shorter half": np.log(min(len(content(first)), len(content(second)))),
            }
        )
    return stacked([{}, *options])
