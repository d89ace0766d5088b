"""A choice among options as a weighted sum of cues: the one model behind the judge, hearing and saying."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import coo_array

Cues = dict[str, np.ndarray]
"""For each cue, a value for every option. A cue that is left out is 0."""
Weights = dict[str, float]


def weigh(weights: Mapping[str, float], cues: Cues) -> np.ndarray:
    """Each option's log-odds."""
    return np.sum([weights.get(name, 0.0) * values for name, values in cues.items()], axis=0)


def fit(choices: Sequence[tuple[Cues, int]], penalty: float, prior: Mapping[str, float] | None = None) -> Weights:
    """A conditional logit, from each choice's cues and the option that was taken.

    `penalty` draws the weights towards `prior`, or 0. A yes or no is a choice between two options.
    """
    prior = prior or {}
    names = sorted({*prior, *(name for cues, _ in choices for name in cues)})
    column = {name: place for place, name in enumerate(names)}
    sizes = np.array([len(next(iter(cues.values()))) for cues, _ in choices])
    starts, taken = sizes.cumsum() - sizes, np.array([option for _, option in choices])
    entries = [
        (values, start + np.arange(len(values)), np.full(len(values), column[name]))
        for start, (cues, _) in zip(starts, choices, strict=True)
        for name, values in cues.items()
    ]
    values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    table = coo_array((values.astype(float), (rows, columns)), shape=(sizes.sum(), len(names))).tocsr()
    centre = np.array([prior.get(name, 0.0) for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, moved = table @ weights, weights - centre
        logs = scores - np.logaddexp.reduceat(scores, starts).repeat(sizes)
        surplus = np.exp(logs)
        surplus[starts + taken] -= 1
        return penalty * moved @ moved - logs[starts + taken].sum(), surplus @ table + 2 * penalty * moved

    found = minimize(loss, centre, jac=True, method="L-BFGS-B", options={"maxcor": 50, "maxiter": 2000}).x
    return dict(zip(names, found.round(3).tolist(), strict=True))
