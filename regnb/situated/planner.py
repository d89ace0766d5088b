"""Decision trees that choose a frame: the paper's Independent, Joint and Conditional models."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import permutations
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from regnb.errors import RegnbError, needs_extra
from regnb.situated.features import HISTORY, SPACE, targets_of
from regnb.situated.frames import SLOTS, Frame

with needs_extra("situated"):
    from sklearn.tree import DecisionTreeClassifier

Columns = Mapping[str, np.ndarray]
# The time or the words since a mention that never was: longer ago than any other.
NEVER = 1e12


class Branch(NamedTuple):
    depth: int
    condition: str
    value: str | None
    """What the tree predicts, if the branch ends here."""
    right: int
    seen: int


class Tree:
    def __init__(self, columns: Columns, labels: np.ndarray, depth: int, leaf_size: int) -> None:
        # A number is one input, and a category one input for each of its values.
        self._inputs = [(name, value) for name, column in columns.items() for value in _values(column)]
        self._model = DecisionTreeClassifier(
            criterion="entropy", max_depth=depth, min_samples_leaf=leaf_size, random_state=0
        ).fit(self._encode(columns, len(labels)), labels, check_input=False)

    def predict(self, columns: Columns, rows: int) -> np.ndarray:
        return self._model.predict(self._encode(columns, rows), check_input=False)

    def importances(self) -> dict[str, float]:
        """Each feature's share of the information that the tree gains."""
        shares: dict[str, float] = dict.fromkeys((name for name, _ in self._inputs), 0.0)
        for (name, _), share in zip(self._inputs, self._model.feature_importances_[1:], strict=True):
            shares[name] += share
        return shares

    def branches(self, node: int = 0, condition: str = "always", depth: int = 0) -> Iterator[Branch]:
        """The tree as an outline, without the splits that change no prediction."""
        tree = self._model.tree_
        seen, values = int(tree.n_node_samples[node]), self._predictions(node)
        if len(values) == 1:
            yield Branch(depth, condition, *values.popitem(), seen)
            return
        yield Branch(depth, condition, None, 0, seen)
        name, value = self._inputs[tree.feature[node] - 1]
        low, high = _conditions(name, value, tree.threshold[node])
        yield from self.branches(tree.children_left[node], low, depth + 1)
        yield from self.branches(tree.children_right[node], high, depth + 1)

    def _predictions(self, node: int) -> Counter[str]:
        """What the leaves under a node predict, and for how many training items each value is right."""
        tree = self._model.tree_
        if tree.children_left[node] >= 0:
            return self._predictions(tree.children_left[node]) + self._predictions(tree.children_right[node])
        shares = tree.value[node, 0]
        return Counter({str(self._model.classes_[shares.argmax()]): round(shares.max() * tree.n_node_samples[node])})

    def _encode(self, columns: Columns, rows: int) -> np.ndarray:
        """Finite float32, which spares scikit-learn its checks in each of a cross-validation's thousands of fits."""
        inputs = [columns[name] if value is None else columns[name] == value for name, value in self._inputs]
        # The constant first input lets a tree have no features, which makes it the majority baseline.
        return np.nan_to_num(np.array([np.zeros(rows), *inputs], dtype=np.float32).T, nan=NEVER, posinf=NEVER)


def _values(column: np.ndarray) -> list[str] | list[None]:
    if column.dtype.kind != "U":
        return [None]
    values = sorted(set(column.tolist()))
    return ["yes"] if values == ["no", "yes"] else values


def _conditions(name: str, value: str | None, threshold: float) -> tuple[str, str]:
    if value is not None:
        return f"{name} ≠ {value}", f"{name} = {value}"
    if threshold > NEVER / 4:
        return f"{name} has a value", f"{name} has no value"
    return f"{name} ≤ {threshold:.4g}", f"{name} > {threshold:.4g}"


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
