"""The scores by which candidates are chosen, from a listener's logits."""

import numpy as np
from scipy.special import softmax

from regnb.errors import RegnbError
from regnb.settings import Settings

TIM_WEIGHT = Settings.weight
EPSILON = 1e-12


def matching_scores(logits: np.ndarray, target: int) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's TIM (the target's share among the pictures) and ITM (its own share of the target).

    `logits` is [candidates, pictures]. Duplicates lower every ITM by one factor, so they change no choice.
    """
    logits = np.asarray(logits, dtype=float)
    return softmax(logits, axis=1)[:, target], softmax(logits[:, target])


def pooled_scores(logits: np.ndarray, target: int, weight: float = TIM_WEIGHT) -> np.ndarray:
    """Score candidates by how well each singles out the target and how well it fits it.

    Without the second term, "the green car" can win for a dog on a lawn, as it fits the other dogs even less.
    """
    if not 0 <= weight <= 1:
        raise RegnbError(f"weight is {weight}; it must be between 0 and 1.")
    tim, itm = matching_scores(logits, target)
    return weight * np.log(tim + EPSILON) + (1 - weight) * np.log(itm + EPSILON)
