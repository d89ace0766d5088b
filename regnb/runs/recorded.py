"""Tables from earlier runs, which stand in for a live one only if they were made with its settings."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.errors import RegnbError
from regnb.evaluation.judges.named import parts_of
from regnb.records.tables import read_header, read_results
from regnb.runs import RESULTS
from regnb.settings import Settings, split_names

# These change where and how a run happens, or what it makes of its tables, but not which tables it needs.
INCIDENTAL = {"source", "output", "device", "precision", "example", "weight", "unit", "preset", "service_budget"}
# Left empty, these ask for everything: in a recorded run, everything that was recorded.
EXTENT = {"held_out", "mentions", "training_mentions", "results", "systems"}
JUDGE = {"judge", "judge_describer"}

Parameters = Mapping[str, Any]


def nearest_record(
    notebook: str, ours: Parameters, given: Collection[str]
) -> tuple[Path, Parameters, list[str]] | None:
    """The folder in `book/results` that is nearest to these parameters, its own, and those that rule it out."""
    found = []
    for folder in sorted(RESULTS.glob(f"{notebook}*")):
        for theirs in filter(None, (read_header(path).settings for path in sorted(folder.glob("*.jsonl")))):
            unlike = _unlike(ours, theirs, INCIDENTAL)
            # Unless the user names a judge, the recorded one will do.
            unasked = {name for name in EXTENT if not ours.get(name)} | (set() if JUDGE & set(given) else JUDGE)
            ruling = [name for name in unlike if name not in unasked]
            found.append((len(ruling), len(JUDGE.intersection(unlike)), len(unlike), folder, theirs, ruling))
            break
    return min(found, key=lambda entry: entry[:4])[3:] if found else None


def inherited(ours: Parameters, theirs: Parameters) -> dict[str, Any]:
    """What a recorded run takes over from its record, so that it claims no setting that its tables never had."""
    names = {name for name in EXTENT if not ours.get(name)} | JUDGE | {"device", "precision"}
    return {name: theirs[name] for name in names if name in theirs and name in ours}


def earlier_tables(paths: list[Path], ours: Parameters) -> pd.DataFrame:
    """The pipeline's tables for the sets that are held out here, as one."""
    tables = [read_results(path) for path in paths]
    for path, table in zip(paths, tables, strict=True):
        theirs = table.attrs["settings"]
        for name in _unlike(ours, theirs, INCIDENTAL | EXTENT | JUDGE):
            raise RegnbError(
                f"{path} was made with {name}={_own(theirs)[name]!r}, but this run has {_own(ours)[name]!r}."
            )
    if sum(table["mention"].nunique() for table in tables) > len({m for table in tables for m in table["mention"]}):
        raise RegnbError("The folders in `results` share mentions. List one run for each fold.")
    joined, sets = pd.concat(tables, ignore_index=True), split_names(ours.get("held_out", ""))
    if absent := [name for name in sets if name not in set(joined["set"])]:
        raise RegnbError(f"The folders in `results` hold nothing of the set {absent[0]!r}.")
    return joined[joined["set"].isin(sets)].reset_index(drop=True) if sets else joined


def _own(parameters: Parameters) -> Parameters:
    """Only a preset sets `describe`, so most runs do not list it."""
    return {"describe": Settings.describe, **parameters}


def _unlike(ours: Parameters, theirs: Parameters, ignored: set[str]) -> list[str]:
    ours, theirs = _own(ours), _own(theirs)
    shared = sorted(ours.keys() & theirs.keys() - ignored)
    return [name for name in shared if _meaning(ours, name) != _meaning(theirs, name)]


def _meaning(parameters: Parameters, name: str) -> Any:
    value = parameters[name]
    if name in JUDGE:
        return parts_of(parameters["judge"], parameters.get("judge_describer", ""))
    if name in ("corpus", "pictures") and value:
        return Path(value).expanduser().resolve()
    # These all mean an adapter from the sets that are not scored.
    return "unseen" if name.endswith("_adapter") and value in ("auto", "train") else value
