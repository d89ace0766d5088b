"""The user's own log: tables of mentions, poses and objects."""

import logging
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import attrgetter, itemgetter
from pathlib import Path

from regnb.corpus.names import Hints, among, split_ids, whole
from regnb.corpus.sheets import WORKBOOKS
from regnb.errors import RegnbError
from regnb.situated.cells import Row, Sheet
from regnb.situated.log import FOLLOWER, GIVER, KINDS, Change, Episode, Log, Reference
from regnb.situated.scene import Pose, Thing

VERSION = 1
REQUIRED = {
    "mentions": ("dialogue", "time", "role", "text", "object"),
    "poses": ("dialogue", "time", "x", "y", "heading"),
    "objects": ("object", "category", "x", "y"),
}
OPTIONAL = {
    "mentions": ("kind", "speaker", "found", "word", "version"),
    "poses": ("z", "pitch", "room"),
    "objects": ("z", "colour", "color", "room", "dialogue", "time", "gone"),
}
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)
ROLES = {"giver": GIVER, "follower": FOLLOWER, "dg": GIVER, "df": FOLLOWER}
GONE = dict.fromkeys(("yes", "true", "1"), "yes") | dict.fromkeys(("no", "false", "0", ""), "")
MAX_CHARACTERS = 500
EVERYWHERE = ""

logger = logging.getLogger("regnb")


def read_log(path: Path) -> Log:
    sheets = {
        name: Sheet(
            _find(path, name), required, OPTIONAL[name], [REQUIRED[other] for other in REQUIRED.keys() - {name}]
        )
        for name, required in REQUIRED.items()
    }
    rows = [cells for sheet in sheets.values() for _, cells in sheet.rows]
    drafts = _Drafts({name: {cells.get(name, "") for cells in rows} for name in ("dialogue", "object", "speaker")})
    sheets["mentions"].each(_check_version)
    sheets["poses"].each(drafts.add_pose)
    sheets["objects"].each(drafts.add_object)
    sheets["mentions"].each(drafts.add_mention)
    for slip in drafts.slips():
        logger.warning("%s: %s.", sheets["objects"].path, slip)
    return Log(path.name, tuple(map(drafts.episode, drafts.references)))


def _find(path: Path, name: str) -> Path:
    if path.suffix.lower() in WORKBOOKS:
        return path  # each sheet is known by its columns
    if not path.is_dir():
        raise RegnbError(f'{path} is not "mdc", "sample", a workbook, or a folder with {", ".join(REQUIRED)}.')
    files = sorted(file for file in path.iterdir() if file.stem.lower() == name and file.suffix.lower() in SUFFIXES)
    if len(files) != 1:
        found = " and ".join(file.name for file in files) or "none"
        raise RegnbError(f"{path} needs exactly one table of {name}, such as {name}.csv, and has {found}.")
    return files[0]


def _check_version(row: Row) -> None:
    if row["version"] and row.number("version") > VERSION:
        raise RegnbError(f"the log has format version {row['version']}; upgrade regnb to read it")


@dataclass
class _Drafts:
    """The dialogues, while their rows are being read."""

    spellings: dict[str, set[str]]
    """Every name in a column, in any of the tables."""
    references: dict[str, list[Reference]] = field(default_factory=lambda: defaultdict(list))
    poses: dict[str, list[tuple[float, Pose]]] = field(default_factory=lambda: defaultdict(list))
    changes: dict[str, list[Change]] = field(default_factory=lambda: defaultdict(list))
    objects: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    starts: dict[str, float] = field(default_factory=dict)
    initial: dict[tuple[str, str], Thing | None] = field(default_factory=dict)
    hints: Hints = field(default_factory=Hints)

    def _name(self, column: str, cell: str) -> str:
        """One table's 1.0 is another's 1."""
        return among(whole(cell), self.spellings[column])

    def add_pose(self, row: Row) -> None:
        dialogue, time, pitch = (
            self._name("dialogue", row.text("dialogue")),
            row.time("time"),
            row.number_or_zero("pitch"),
        )
        if abs(pitch) > 90:
            raise RegnbError(f"pitch is {row['pitch']}; it must be from -90 to 90 degrees")
        place = row.number("x"), row.number("y"), row.number("heading"), row.number_or_zero("z")
        self.poses[dialogue].append((time, Pose(*place, pitch, row.name_or_blank("room"))))
        self.starts[dialogue] = min(time, self.starts.get(dialogue, time))

    def add_object(self, row: Row) -> None:
        dialogue, name, thing = self._name("dialogue", row["dialogue"]), self._name("object", row.text("object")), None
        if not row.choice("gone", GONE):
            place = row.number("x"), row.number("y"), row.number_or_zero("z")
            colour = (row["colour"] or row["color"]).lower()
            thing = Thing(name, row.text("category").lower(), *place, colour, whole(row["room"].lower()))
        if not row["time"] and self.initial.setdefault((dialogue, name), thing) != thing:
            raise RegnbError(f"a row above says otherwise of object {name!r}; give this one a time or another id")
        self.changes[dialogue].append(Change(row.time("time") if row["time"] else -math.inf, name, thing))
        self.objects[dialogue].add(name)

    def add_mention(self, row: Row) -> None:
        dialogue, time = self._name("dialogue", row.text("dialogue")), row.time("time")
        role = row.choice("role", ROLES)
        if time < self.starts.get(dialogue, math.inf):
            raise RegnbError(f"dialogue {dialogue!r} has no pose at or before time {row['time']}")
        if len(row["text"]) > MAX_CHARACTERS:
            raise RegnbError(f"the phrase is longer than the limit of {MAX_CHARACTERS} characters")
        found = row.time("found") if row["found"] else None
        if found is not None and found < time:
            raise RegnbError(f"found is {row['found']}, before the mention's time {row['time']}")
        objects = self._objects(dialogue, row["object"])
        kind = row.choice("kind", {kind: kind for kind in KINDS} | {"": "set" if len(objects) > 1 else "single"})
        if kind == "single" and len(objects) != 1:
            raise RegnbError("name one object, or set kind to set, vague or abandoned")
        speaker = self._name("speaker", row["speaker"]) or f"{role} of {dialogue}"
        word = row.number("word") if row["word"] else None
        self.references[dialogue].append(Reference("", time, role, speaker, row["text"], objects, kind, word, found))

    def _objects(self, dialogue: str, cell: str) -> tuple[str, ...]:
        names = tuple(dict.fromkeys(self._name("object", name) for name in split_ids(cell)))
        own, shared = self.objects[dialogue], self.objects[EVERYWHERE]
        if unknown := [name for name in names if name not in own and name not in shared]:
            nearest = self.hints.nearest(unknown[0], chain(own, shared), scope=dialogue)
            hint = f"; the nearest is {nearest!r}" if nearest else ""
            raise RegnbError(f"dialogue {dialogue!r} has no object {unknown[0]!r}{hint}")
        return names

    def slips(self) -> Iterator[str]:
        """Names in the objects' table that the poses never use, or that are nearly the same."""
        for dialogue in sorted(self.changes.keys() - self.poses.keys() - {EVERYWHERE}):
            yield f"dialogue {dialogue!r} has no poses or mentions, so its rows are passed over"
        visited = {pose.room for poses in self.poses.values() for _, pose in poses}
        things = [change.thing for changes in self.changes.values() for change in changes if change.thing]
        for room in sorted({thing.room for thing in things} - visited - {""}) if any(visited) else ():
            yield f"no pose is in the room {room!r}, so its objects are never in view"
        first: dict[str, str] = {}
        for look in sorted({thing.look for thing in things}):
            if (other := first.setdefault(re.sub(r"\W", "", unicodedata.normalize("NFKC", look)), look)) != look:
                yield f"{other!r} and {look!r} count as two looks"

    def episode(self, dialogue: str) -> Episode:
        in_order = enumerate(sorted(self.references[dialogue], key=attrgetter("time")), start=1)
        references = tuple(replace(reference, id=f"{dialogue}:{number}") for number, reference in in_order)
        changes, latest = [], dict[str, Thing | None]()
        for change in sorted(self.changes[EVERYWHERE] + self.changes[dialogue], key=attrgetter("time")):
            # A tracker writes every object many times a second, which must not make it new each time.
            if latest.get(change.id) != change.thing:
                changes.append(change)
                latest[change.id] = change.thing
        return Episode(dialogue, references, tuple(sorted(self.poses[dialogue], key=itemgetter(0))), tuple(changes))
