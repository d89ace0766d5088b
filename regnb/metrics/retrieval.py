"""How well a description finds its picture."""

import math

import numpy as np

from regnb.errors import RegnbError


def retrieval(logits: np.ndarray, target: int) -> dict[str, float]:
    """Accuracy, reciprocal rank and NDCG for one description. A tie with a distractor counts against it."""
    if np.isnan(logits).any():
        raise RegnbError("The listener gave NaN as a picture's score. Check its embeddings, or try float32.")
    rank = int(np.sum(logits >= logits[target]))
    return {"accuracy": float(rank == 1), "mrr": 1 / rank, "ndcg": 1 / math.log2(rank + 1)}
