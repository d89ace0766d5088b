"""Predicting frames for dialogues that a planner has not seen, and comparing systems on them."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import permutation_test

from regnb.errors import RegnbError
from regnb.metrics.intervals import intervals
from regnb.progress import progress
from regnb.situated.features import targets_of
from regnb.situated.frames import SLOTS, Frame
from regnb.situated.planner import Planner, columns_of

FOLDS = 10


def cross_predict(planners: Mapping[str, Planner], table: pd.DataFrame, split: str, *, seed: int = 0) -> pd.DataFrame:
    """A row for each tested mention, and a column of frames for each planner.

    `split` is "held out" (a third of the dialogues), "ten-fold" (within the other two thirds), or a column whose
    values are left out in turn, such as "dialogue" or "speaker".
    """
    table = targets_of(table)
    columns = columns_of(table, [*SLOTS, *(name for planner in planners.values() for name in planner.features)])
    folds = list(splits(table, split, seed))

    def predict(fold: tuple[np.ndarray, np.ndarray]) -> dict[int, list[str]]:
        seen, unseen = ({name: column[part] for name, column in columns.items()} for part in fold)
        tested = np.flatnonzero(fold[1])
        frames = [replace(planner)._fit(seen)._predict(unseen, len(tested)) for planner in planners.values()]
        return {n: list(map(str, row)) for n, *row in zip(tested, *frames, strict=True)}

    rows: dict[int, list[str]] = {}
    # About half of a fit runs without Python's lock, so a second thread pays and a third would not.
    with progress(f"Testing by {split}", len(folds)) as bar, ThreadPoolExecutor(2) as threads:
        for found in threads.map(predict, folds):
            rows |= found
            bar.update()
    predicted = pd.DataFrame.from_dict(rows, "index", columns=list(planners)).sort_index()
    return predicted.set_axis(pd.Index(table["mention"].iloc[predicted.index])).reset_index()


def splits(table: pd.DataFrame, split: str, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Masks of the rows to train on and to test on."""
    protocol = split in ("held out", "ten-fold")
    if not protocol and split not in table:
        raise RegnbError(f'There is no split {split!r}. Use "held out", "ten-fold" or the name of a column.')
    unit, least = ("dialogue", 3) if protocol else (split, 2)
    groups, names = pd.factorize(table[unit], sort=True)
    if len(names) < least:
        raise RegnbError(f"The split {split!r} needs targets from at least {least} {unit}s, and has {len(names)}.")
    place = np.random.default_rng(seed).permutation(len(names))[groups]
    held_out = place < len(names) // 3
    if split == "held out":
        yield ~held_out, held_out
        return
    folds, used = (place % FOLDS, ~held_out) if protocol else (groups, np.full(len(table), True))
    for fold in np.unique(folds[used]):
        yield used & (folds != fold), used & (folds == fold)


def score_frames(predicted: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """A row for each system and target: whether the whole frame is the speaker's (`exact`), and each slot.

    `predicted` has the column `mention` and a column of frames for each system. Only the targets that every
    system has a frame for are scored.
    """
    targets = targets_of(table).filter(["mention", "dialogue", "speaker", *SLOTS])
    rows = predicted.dropna().melt("mention", var_name="system", value_name="frame").merge(targets, on="mention")
    if rows.empty:
        raise RegnbError("No target has a frame from every system.")
    frames = [Frame.parse(str(frame)) for frame in rows["frame"]]
    right = rows[list(SLOTS)] == pd.DataFrame(frames)
    scores = right.assign(exact=right.all(axis=1), well_formed=[frame.well_formed for frame in frames])
    return rows.drop(columns=list(SLOTS)).join(scores[["exact", *SLOTS, "well_formed"]].astype(float))


def compare(scores: pd.DataFrame, baseline: str, *, metric: str = "exact", unit: str = "dialogue") -> pd.DataFrame:
    """Each system's paired difference from `baseline`, its 95% interval, and a two-sided `p`.

    The test swaps the two systems within whole dialogues, since the mentions of one are not independent.
    """
    differences = intervals(scores, metric, baseline=baseline, unit=unit)
    sums = scores.pivot_table(metric, unit, "system", aggfunc="sum")
    return differences.assign(p=[_p((sums[system] - sums[baseline]).to_numpy()) for system in differences.index])


def _p(differences: np.ndarray) -> float:
    differences = differences[differences != 0]
    if len(differences) < 2:
        return 1.0
    return permutation_test((differences,), np.sum, permutation_type="samples", vectorized=True, rng=0).pvalue
