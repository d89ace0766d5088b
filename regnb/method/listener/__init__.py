"""The listener scores descriptions against pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.settings import is_served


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
