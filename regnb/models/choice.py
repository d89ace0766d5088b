"""A choice among options as a weighted sum of cues: the one model behind the judge, hearing and saying."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import coo_array

Cues = dict[str, np.ndarray]
"""For each cue, a value for every option. A cue that is left out is 0."""
Weights = dict[str, float]

GIVEN = "given"
"""The cue whose weight is always 1: log-odds that the others only adjust."""


def stacked(options: Sequence[Mapping[str, float]]) -> Cues:
    """From each option's own cues."""
    names = dict.fromkeys(name for own in options for name in own)
    return {name: np.array([own.get(name, 0.0) for own in options], dtype=float) for name in names}


def indicators(options: Sequence[Iterable[str]]) -> Cues:
    """From the names of the cues that each option has."""
    return stacked(list(map(Counter, options)))


def weigh(weights: Mapping[str, float], cues: Cues) -> np.ndarray:
    """Each option's log-odds."""
    return np.sum([weights.get(name, float(name == GIVEN)) * values for name, values in cues.items()], axis=0)


def fit(
    choices: Sequence[tuple[Cues, int | np.ndarray]], penalty: float, prior: Mapping[str, float] | None = None
) -> Weights:
    """A conditional logit, from each choice's cues and the option that was taken, or each option's share in that.

    `penalty` draws the weights towards `prior`, or 0.
    """
    prior = {**(prior or {}), GIVEN: 1.0}
    names = sorted({*prior, *(name for cues, _ in choices for name in cues)})
    column = {name: place for place, name in enumerate(names)}
    sizes = np.array([len(next(iter(cues.values()))) for cues, _ in choices])
    starts = sizes.cumsum() - sizes
    shares = [own if np.ndim(own) else np.arange(size) == own for size, (_, own) in zip(sizes, choices, strict=True)]
    taken = np.concatenate(shares).astype(float)
    entries = [
        (values, start + np.arange(len(values)), np.full(len(values), column[name]))
        for start, (cues, _) in zip(starts, choices, strict=True)
        for name, values in cues.items()
    ]
    values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    table = coo_array((values.astype(float), (rows, columns)), shape=(sizes.sum(), len(names))).tocsr()
    table.eliminate_zeros()
    centre = np.array([prior.get(name, 0.0) for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, moved = table @ weights, weights - centre
        logs = scores - np.logaddexp.reduceat(scores, starts).repeat(sizes)
        slope = (np.exp(logs) - taken) @ table + 2 * penalty * moved
        slope[column[GIVEN]] = 0
        return penalty * moved @ moved - logs @ taken, slope

    found = minimize(loss, centre, jac=True, method="L-BFGS-B", options={"maxcor": 50, "maxiter": 2000}).x
    return {name: weight for name, weight in zip(names, found.round(3).tolist(), strict=True) if name != GIVEN}
