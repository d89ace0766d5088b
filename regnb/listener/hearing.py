"""Cosines from any listener's embeddings."""

from collections.abc import Sequence

import numpy as np

from regnb.corpus import Mention
from regnb.listener import Listener


def text_cosines(listener: Listener, texts: Sequence[str], others: Sequence[str]) -> list[float]:
    vectors = _texts(listener, [*texts, *others])
    return [float(vectors[text] @ vectors[other]) for text, other in zip(texts, others, strict=True)]


def picture_cosines(listener: Listener, mentions: Sequence[Mention], texts: Sequence[str]) -> list[np.ndarray]:
    """For each text, its cosine with every picture in play at the mention beside it."""
    vectors = _texts(listener, texts)
    pictures = list(dict.fromkeys(picture for mention in mentions for picture in mention.context))
    seen = dict(zip(pictures, _unit(listener.embed_pictures(pictures)), strict=True)) if pictures else {}
    return [
        np.array([seen[picture] @ vectors[text] for picture in mention.context])
        for mention, text in zip(mentions, texts, strict=True)
    ]


def listener_name(listener: Listener) -> str:
    """What `str` says of it, if its class defines that, or else the name of its class."""
    return type(listener).__name__ if type(listener).__str__ is object.__str__ else str(listener)


def _texts(listener: Listener, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Equal texts get one vector, so that their scores tie exactly."""
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, _unit(listener.embed_texts(distinct)), strict=True)) if distinct else {}


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, dtype=float)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
