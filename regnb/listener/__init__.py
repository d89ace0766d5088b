"""The listener scores descriptions against pictures."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from regnb.corpus import Picture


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
