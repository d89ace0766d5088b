"""One decision tree over named features, some of them numbers and some categories."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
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
