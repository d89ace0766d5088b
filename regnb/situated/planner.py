"""Decision trees that choose a frame: the paper's Independent, Joint and Conditional models."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import permutations
from typing import Self

import numpy as np
import pandas as pd

from regnb.errors import RegnbError
from regnb.situated.features import HISTORY, SPACE, targets_of
from regnb.situated.frames import SLOTS, Frame
from regnb.situated.trees import Columns, Tree

ORDERS = tuple("-".join(order) for order in permutations(SLOTS))
MODELS = ("majority", "independent", "joint", *ORDERS)


@dataclass
class Planner:
    """`model` is "majority", "independent", "joint", or the order of Conditional trees, such as "mod-det-head"."""

    model: str = "mod-det-head"
    features: Sequence[str] = (*HISTORY, *SPACE)
    _: KW_ONLY
    depth: int = 4
    leaf_size: int = 10
    _trees: dict[str, Tree] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise RegnbError(f"There is no model {self.model!r}. There are {', '.join(MODELS)}.")
        if self.depth < 1 or self.leaf_size < 1:
            raise RegnbError(f"depth is {self.depth} and leaf_size {self.leaf_size}; both must be at least 1.")
        if given := [name for name in self.features if name in SLOTS]:
            raise RegnbError(f"{given[0]!r} is what the planner predicts, so it cannot be a feature.")

    def fit(self, table: pd.DataFrame) -> Self:
        """Learn from the targets in a table from `tabulate`."""
        return self._fit(columns_of(targets_of(table), [*self.features, *SLOTS]))

    def predict(self, table: pd.DataFrame) -> list[Frame]:
        """A frame for each row."""
        return self._predict(columns_of(table, self.features), len(table))

    def importances(self) -> pd.DataFrame:
        """Features by trees: each one's share of the information that the tree gains."""
        return pd.DataFrame({name: tree.importances() for name, tree in self._fitted().items()})

    def _fit(self, columns: Columns) -> Self:
        inputs = {} if self.model == "majority" else {name: columns[name] for name in self.features}
        self._trees = {}
        if self.model in ("majority", "joint"):
            frames = np.array(["/".join(frame) for frame in zip(*(columns[slot] for slot in SLOTS), strict=True)])
            self._trees["frame"] = Tree(inputs, frames, self.depth, self.leaf_size)
            return self
        for slot in SLOTS if self.model == "independent" else self.model.split("-"):
            self._trees[slot] = Tree(inputs, columns[slot], self.depth, self.leaf_size)
            if self.model != "independent":
                inputs[slot] = columns[slot]
        return self

    def _predict(self, columns: Columns, rows: int) -> list[Frame]:
        # Later trees learned from the speaker's slots, but get the earlier trees' predictions here.
        known = {name: columns[name] for name in self.features}
        for name, tree in self._fitted().items():
            known[name] = tree.predict(known, rows)
        if "frame" in self._trees:
            return [Frame(*frame.split("/")) for frame in known["frame"].tolist()]
        return [Frame(*frame) for frame in zip(*(known[slot].tolist() for slot in SLOTS), strict=True)]

    def _fitted(self) -> dict[str, Tree]:
        if not self._trees:
            raise RegnbError("The planner has learned nothing yet. Call its `fit` first.")
        return self._trees


def columns_of(table: pd.DataFrame, names: Sequence[str]) -> Columns:
    """Plain arrays, as cross-validation takes thousands of subsets and pandas would be most of its time."""
    if absent := [name for name in names if name not in table]:
        raise RegnbError(f"The table has no column {absent[0]!r}.")
    return {name: _array(table[name]) for name in names}


def _array(column: pd.Series) -> np.ndarray:
    if pd.api.types.is_numeric_dtype(column) or column.isna().all():
        return column.to_numpy(float, na_value=np.nan)
    return np.array([str(value) for value in column])
