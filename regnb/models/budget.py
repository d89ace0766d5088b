"""Counting the tokens that a chat service gets, and holding them to a budget."""

import threading
from collections.abc import Sequence

from regnb.errors import OverBudget
from regnb.models.chat import Chat

PICTURE_TOKENS = 800


def tokens(chats: Sequence[Chat]) -> int:
    """English runs to about four characters a token, and each part adds a few."""
    parts = (part for chat in chats for said in chat for part in said.parts)
    return sum(len(part) // 4 + 4 if isinstance(part, str) else PICTURE_TOKENS for part in parts)


class Budget:
    """Some models bill ten times our estimate for a picture, so what replies report corrects later estimates."""

    def __init__(self, limit: int) -> None:
        self.limit, self.spent = limit, 0
        self._estimated = self._under_way = 0
        self._lock = threading.Lock()

    def check(self, estimate: int, advice: str = "Nothing was sent.") -> None:
        expected = round((self._under_way + estimate) * (self.spent / self._estimated if self._estimated else 1))
        if self.spent + expected > self.limit:
            used = f" on top of {self.spent:,} that are used" if self.spent else ""
            raise OverBudget(
                f"This would send about {expected:,} tokens{used}, and the budget is {self.limit:,}. {advice}"
            )

    def reserve(self, estimate: int) -> None:
        with self._lock:
            self.check(estimate, "The answers so far are kept. Raise service_budget, and run again to go on.")
            self._under_way += estimate

    def settle(self, estimate: int, billed: int) -> None:
        """A request that the service refused is billed 0."""
        with self._lock:
            self._under_way -= estimate
            self._estimated += estimate if billed else 0
            self.spent += billed
