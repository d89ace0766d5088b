"""The listener scores descriptions against pictures."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from regnb.corpus import Mention, Picture
from regnb.errors import RegnbError
from regnb.settings import is_served, name_of


class Listener(Protocol):
    """A dual encoder. A logit is `scale` times the cosine of a text's and a picture's embeddings."""

    @property
    def scale(self) -> float: ...

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, width], of any norm."""
        ...

    def embed_pictures(self, pictures: Sequence[Picture]) -> np.ndarray:
        """[pictures, width], of any norm."""
        ...


def listener_named(name: str | Path, device: str, precision: str, cache: str | Path | None = None) -> Listener:
    if is_served(name):
        raise RegnbError(f"{name} is a chat model, and a listener must be a dual encoder such as SigLIP.")
    if str(name).startswith("open_clip:"):
        from regnb.method.listener.open_clip import OpenClipListener

        architecture, _, checkpoint = str(name).removeprefix("open_clip:").partition("/")
        return OpenClipListener(architecture, checkpoint, device=device, cache=cache)
    from regnb.method.listener.local import LocalListener

    return LocalListener(name, device=device, precision=precision, cache=cache)


def text_cosines(listener: Listener, texts: Sequence[str], others: Sequence[str]) -> list[float]:
    vectors = text_vectors(listener, [*texts, *others])
    return [float(vectors[text] @ vectors[other]) for text, other in zip(texts, others, strict=True)]


def picture_cosines(listener: Listener, mentions: Sequence[Mention], texts: Sequence[str]) -> list[np.ndarray]:
    """For each text, its cosine with every picture in play at the mention beside it."""
    vectors, seen = text_vectors(listener, texts), picture_vectors(listener, (p for m in mentions for p in m.context))
    return [
        np.array([seen[picture] @ vectors[text] for picture in mention.context])
        for mention, text in zip(mentions, texts, strict=True)
    ]


def contest(mention: Mention, scores: np.ndarray) -> tuple[np.ndarray, int]:
    """The [..., pictures in play] scores, and the target's place among them.

    Several referents count as one target that has the lowest of their scores: it wins only if they all beat the rest.
    """
    if len(mention.referents) == 1:
        return scores, mention.context.index(mention.target)
    meant = np.array([picture in mention.referents for picture in mention.context])
    return np.concatenate([scores[..., meant].min(axis=-1, keepdims=True), scores[..., ~meant]], axis=-1), 0


def weights_of(listener: Listener) -> str:
    return name_of(listener).partition(",")[0]  # without the precision


def picture_vectors(listener: Listener, pictures: Iterable[Picture]) -> dict[Picture, np.ndarray]:
    distinct = list(dict.fromkeys(pictures))
    return dict(zip(distinct, unit(listener.embed_pictures(distinct)), strict=True)) if distinct else {}


def text_vectors(listener: Listener, texts: Iterable[str]) -> dict[str, np.ndarray]:
    """Equal texts get one vector, so that their scores tie exactly."""
    distinct = list(dict.fromkeys(texts))
    return dict(zip(distinct, unit(listener.embed_texts(distinct)), strict=True)) if distinct else {}


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = np.asarray(vectors, dtype=float)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)
