"""The speaker proposes candidate expressions for a mention."""

from collections.abc import Sequence
from typing import Protocol

from regnb.corpus import Candidate, Mention


class Speaker(Protocol):
    def propose(self, mentions: Sequence[Mention], width: int) -> Sequence[Sequence[Candidate]]:
        """Up to `width` candidates for each mention, best first. A width of 1 asks for greedy decoding."""
        ...
