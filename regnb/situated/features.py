"""The context features of the paper's Table 1. None reads the phrase itself, or anything later than it."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from regnb.errors import RegnbError
from regnb.situated.frames import SLOTS, frame_of
from regnb.situated.log import GIVER, Change, Episode, Log, Reference
from regnb.situated.scene import FIELD_OF_VIEW, Scene

HISTORY = (
    *("count", "chain_count", "seconds", "chain_seconds", "prev_speaker"),
    *(f"{back}_{slot}" for back in ("prev", "prev2") for slot in SLOTS),
    *("words", "chain_words", "prev_kind", "category", "first_locate"),
)
SPACE = ("distance", "angle", "visible", "distractors", "same_distractors")
COLUMNS = ("mention", "dialogue", "speaker", "object", "rule", "text", "excluded", *SLOTS, *HISTORY, *SPACE, "age")
UNSAID = "-"


def tabulate(
    log: Log, *, chain_gap: float = 25.0, field_of_view: float = FIELD_OF_VIEW, min_count: int = 10
) -> pd.DataFrame:
    """A row for each of the direction-giver's phrases, with its frame and its features.

    `excluded` is empty for a target, and otherwise says why the phrase is none.
    """
    if not chain_gap >= 0:
        raise RegnbError(f"chain_gap is {chain_gap}; it must be at least 0 seconds.")
    rows = [row for episode in log.episodes for row in _rows(log, episode, chain_gap, field_of_view)]
    table = pd.DataFrame(rows, columns=COLUMNS)
    kept = table[table["excluded"] == ""]
    for slot in SLOTS:
        table.loc[kept.index[kept.groupby(slot)[slot].transform("size") < min_count], "excluded"] = "rare"
    return table


def targets_of(table: pd.DataFrame) -> pd.DataFrame:
    targets = table[table["excluded"] == ""] if "excluded" in table else table
    if targets.empty:
        raise RegnbError("The table has no targets: see its column `excluded`. For a small log, lower min_count.")
    return targets


def first_mention(scene: Scene, target: str) -> pd.DataFrame:
    """The features of a thing that nobody has mentioned yet, as a table for `Planner.predict`."""
    now = Reference("", 0.0, GIVER, "", "", (target,))
    return pd.DataFrame([_history(now, _Past()) | _space(scene, target)], columns=[*HISTORY, *SPACE, "age"])


@dataclass
class _Past:
    """One object's mentions so far."""

    earlier: list[Reference] = field(default_factory=list)
    chain: list[Reference] = field(default_factory=list)
    found: float = math.inf
    named_by: set[str] = field(default_factory=set)

    def add(self, mention: Reference) -> None:
        self.earlier.append(mention)
        self.chain.append(mention)
        if mention.found is not None:
            self.found = min(self.found, mention.found)
        if mention.kind == "single":
            self.named_by.add(mention.speaker)

    def located(self, now: Reference) -> bool:
        """Whether, by `now`, the listener has acted on an earlier mention, or made one themselves."""
        return self.found <= now.time or any(speaker != now.speaker for speaker in self.named_by)


def _rows(log: Log, episode: Episode, chain_gap: float, field_of_view: float) -> Iterator[dict[str, Any]]:
    pasts: dict[str, _Past] = defaultdict(_Past)
    coming, present = deque(episode.changes), dict[str, Change]()
    for now in episode.references:
        while coming and coming[0].time <= now.time:
            change = coming.popleft()
            present[change.id] = change
            if change.thing is None:
                del present[change.id]
        for past in (pasts[name] for name in now.objects):
            last = past.earlier[-1].time if past.earlier else now.time
            if now.time - last > chain_gap and episode.left_room(last, now.time):
                past.chain.clear()
        if now.role == GIVER and not now.history_only:
            row = _identity(episode, now)
            if len(now.objects) == 1:
                row |= _history(now, pasts[row["object"]])
                row |= _world(episode, present, now, field_of_view) if log.spatial else {"category": UNSAID}
            yield row
        for name in now.objects:
            pasts[name].add(now)


def _identity(episode: Episode, now: Reference) -> dict[str, Any]:
    frame = frame_of(now.text)
    excluded = now.kind if now.kind != "single" else "empty" if frame.empty else ""
    names = {"mention": now.id, "dialogue": episode.id, "speaker": now.speaker, "object": "|".join(now.objects)}
    return names | {"rule": now.rule, "text": now.text, "excluded": excluded} | frame._asdict()


def _history(now: Reference, past: _Past) -> dict[str, Any]:
    row: dict[str, Any] = {}
    earlier = past.earlier
    for prefix, mentions in (("", earlier), ("chain_", past.chain)):
        last = mentions[-1] if mentions else None
        row[f"{prefix}count"] = len(mentions)
        row[f"{prefix}seconds"] = now.time - last.time if last else math.nan
        row[f"{prefix}words"] = (
            now.word - last.word if last and now.word is not None and last.word is not None else math.nan
        )
    for back, prefix in enumerate(("prev", "prev2"), start=1):
        frame = frame_of(earlier[-back].text) if len(earlier) >= back else [UNSAID] * len(SLOTS)
        row |= {f"{prefix}_{slot}": value for slot, value in zip(SLOTS, frame, strict=True)}
    row["prev_speaker"] = ("same" if earlier[-1].speaker == now.speaker else "other") if earlier else UNSAID
    row["prev_kind"] = earlier[-1].kind if earlier else UNSAID
    row["first_locate"] = _yes(not past.located(now))
    return row


def _world(episode: Episode, present: dict[str, Change], now: Reference, field_of_view: float) -> dict[str, Any]:
    [name] = now.objects
    if name not in present:
        return {"excluded": "absent"} if now.kind == "single" else {}
    age = now.time - present[name].time  # infinite for what has always been there
    scene = Scene(episode.pose(now.time), [change.thing for change in present.values() if change.thing], field_of_view)
    return _space(scene, name) | {"age": age if math.isfinite(age) else math.nan}


def _space(scene: Scene, name: str) -> dict[str, Any]:
    target = scene[name]
    distractors = [thing for thing in scene.visible if thing != target]
    return {
        "category": target.look,
        "distance": scene.pose.distance(target),
        "angle": scene.pose.angle(target),
        "visible": _yes(target in scene.visible),
        "distractors": len(distractors),
        "same_distractors": sum(thing.look == target.look for thing in distractors),
    }


def _yes(truth: bool) -> str:
    return "yes" if truth else "no"
