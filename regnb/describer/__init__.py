"""The describer turns an expression in its dialogue into a description that stands alone."""

from collections.abc import Sequence
from typing import Protocol

from regnb.corpus import Mention


class Describer(Protocol):
    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> Sequence[str]:
        """A description of each expression, read in the place of the mention beside it."""
        ...


class NoDescriber:
    """Passes expressions through: the ablation without discourse."""

    def describe(self, mentions: Sequence[Mention], expressions: Sequence[str]) -> list[str]:
        return list(expressions)
