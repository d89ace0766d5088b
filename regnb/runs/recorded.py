"""Tables from earlier runs, which stand in for a live one only if they were made with its parameters."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from regnb.errors import RegnbError
from regnb.evaluation.judges.named import parts_of
from regnb.records.secrets import without_secrets
from regnb.records.tables import read_header, read_results
from regnb.runs import RESULTS
from regnb.runs.recordings import listed
from regnb.settings import Settings, split_names

# These change where and how a run happens, or what it makes of its tables, but not which tables it needs.
INCIDENTAL = {"source", "output", "device", "precision", "example", "weight", "unit", "preset", "service_budget"}
# Tables that differ only in these can be cut to size, or judged again.
EXTENT = {"models", "held_out", "mentions", "training_mentions", "results", "systems", "judge", "judge_describer"}

Parameters = Mapping[str, Any]


def find_recording(notebook: str, given: Parameters) -> tuple[Path | None, dict[str, Any]]:
    """The notebook's first recording that has all the given parameters, and the parameters that it fills in."""
    refusals = []
    for name, recording in listed().items():
        if recording.notebook.partition("-")[2] == notebook:
            theirs = read_header(min((RESULTS / name).glob("*.jsonl"))).settings | recording.parameters
            if not (unlike := _unlike(given, theirs, INCIDENTAL)):
                machine = {key: theirs[key] for key in ("device", "precision") if key in theirs}
                return RESULTS / name, {key: theirs[key] for key in theirs.keys() - INCIDENTAL - given.keys()} | machine
            refusals.append(f"{name} was made with {unlike}.")
    if refusals:
        raise RegnbError("\n".join(['No run was recorded with these parameters. Set source to "live".', *refusals]))
    return None, {}


def earlier_tables(paths: list[Path], ours: Parameters) -> pd.DataFrame:
    """The pipeline's tables for the sets that are held out here, as one."""
    tables = [read_results(path) for path in paths]
    for path, table in zip(paths, tables, strict=True):
        if unlike := _unlike({"describe": Settings.describe, **ours}, table.attrs["settings"], INCIDENTAL | EXTENT):
            raise RegnbError(f"{path} was made with {unlike}.")
    joined, sets = pd.concat(tables, ignore_index=True), split_names(ours.get("held_out", ""))
    if sum(table["mention"].nunique() for table in tables) > joined["mention"].nunique():
        raise RegnbError("The folders in `results` share mentions. List one run for each fold.")
    if absent := [name for name in sets if name not in set(joined["set"])]:
        raise RegnbError(f"The folders in `results` hold nothing of the set {absent[0]!r}.")
    return joined[joined["set"].isin(sets)].reset_index(drop=True) if sets else joined


def _unlike(ours: Parameters, theirs: Parameters, ignored: set[str]) -> str:
    """The first of our parameters in which they differ, in words. A setting that they do not name had its default."""
    ours, theirs = without_secrets(dict(ours)), {**vars(Settings()), **theirs}
    for name in ours:
        if name in theirs and name not in ignored and _meaning(ours, name) != _meaning(theirs, name):
            return f"{name}={theirs[name]!r}, but this run has {ours[name]!r}"
    return ""


def _meaning(parameters: Parameters, name: str) -> Any:
    value = parameters[name]
    if name == "judge":
        return parts_of(value, parameters.get("judge_describer", ""))
    if name in ("corpus", "pictures") and value:
        return Path(value).expanduser().resolve()
    if name in ("systems", "results"):
        return split_names(value)
    # These all mean an adapter from the sets that are not scored.
    return "unseen" if name.endswith("_adapter") and value in ("auto", "train") else value
