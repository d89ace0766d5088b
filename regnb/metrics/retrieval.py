"""How well a description finds its picture."""

import math

import numpy as np


def retrieval(logits: np.ndarray, target: int) -> dict[str, float]:
    """Accuracy, reciprocal rank and NDCG for one description. A tie with a distractor counts against it."""
    rank = int(np.sum(logits >= logits[target]))
    return {"accuracy": float(rank == 1), "mrr": 1 / rank, "ndcg": 1 / math.log2(rank + 1)}
