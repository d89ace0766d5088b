"""A system gives one expression for each mention."""

from collections.abc import Sequence
from typing import Any, Protocol

import pandas as pd

from regnb.corpus import Corpus, Mention


class System(Protocol):
    """It may have a `name`, and `needs_pictures = True` to be asked only about sets that have all theirs."""

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> Sequence[str] | pd.DataFrame:
        """The expressions in order, or a table with the columns `mention` and `expression` and any of your own.

        It is called once for each fold. Learn only from `corpus.without(...)` the sets of these mentions.
        """
        ...


class Variant:
    """A named system under other settings than the rest of its table: `Variant("rerank", beam_width=3)`."""

    def __init__(self, system: str, **settings: Any) -> None:
        self.system, self.settings = system, settings
