"""Our games as refbank's table, with just the columns that its validator asks for."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from regnb.corpus.refbank import OURS, SEMICOLON

STUDY = {
    "dataset_id": OURS,
    "full_cite": "Unpublished games, played with regnb",
    "short_cite": "Unpublished",
    "group_size": 2,
    "structure": "thick",
    "language": "English",
}
COLUMNS = [
    *("condition_label", *STUDY),
    *("game_id", "room_num", "stage_num", "option_set", "target", "trial_num", "rep_num"),
    *("exclude", "exclusion_reason", "action_type", "player_id", "role", "age", "gender", "time_stamp"),
    *("text", "message_number", "message_irrelevant", "choice_id"),
]


def as_refbank(trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each message and selection. The format has no place for a trial in which nothing was said."""
    rows = []
    for trial in trials[trials["expression"] != ""].to_dict("records"):
        shared = {
            "condition_label": f"{trial['director']} to {trial['matcher']}",
            "game_id": trial["game"],
            "room_num": 1,
            "stage_num": 1,
            "option_set": ";".join(map(_option, trial["pictures"])),
            "target": _option(trial["target"]),
            "trial_num": trial["trial"],
            "rep_num": trial["round"],
            "exclude": bool(trial["failure"]),
            "exclusion_reason": trial["failure"] or None,
        }
        rows += [STUDY | shared | action for action in _actions(trial)]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"message_number": "Int64"})


def _actions(trial: dict[Any, Any]) -> Iterator[dict[str, Any]]:
    def by(side: str, seconds: float | None) -> dict[str, Any]:
        role = "describer" if side == director else "matcher"
        return {"player_id": f"{trial['game']}-{side}", "role": role, "time_stamp": seconds}

    director, greeting = trial["actions"][0]["side"], True
    for number, action in enumerate((action for action in trial["actions"] if action["text"]), 1):
        greeting = greeting and action["text"] != trial["expression"]
        message = {"text": action["text"], "message_number": number, "message_irrelevant": greeting}
        yield {"action_type": "message", **by(action["side"], action["seconds"]), **message}
    selecting = by("B" if director == "A" else "A", trial["actions"][-1]["seconds"])
    yield {"action_type": "selection", **selecting, "choice_id": _option(trial["pick"]) or "timed_out"}


def _option(name: str) -> str:
    return name.replace(";", SEMICOLON)
