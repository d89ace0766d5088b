"""The user's own corpus: a table of messages beside a folder of pictures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regnb.corpus import refbank
from regnb.corpus.marks import read_marks, write_id
from regnb.corpus.model import Corpus, Dialogue, Mention, Message
from regnb.corpus.names import Hints, among, split_ids, whole
from regnb.corpus.pictures import Picture, read_pictures
from regnb.corpus.sheets import FRAME, LacksColumns, read_frame, read_sheet
from regnb.errors import RegnbError

REQUIRED = ("dialogue", "speaker", "text")
OPTIONAL = ("set", "round", "task", "context", "hearer_context")
MAX_CHARACTERS, MAX_MARKED = 10_000, 100_000
MAX_IN_PLAY = 50_000
MAX_PROBLEMS = 1000


def read_table(table: Any, pictures: Path | None = None) -> Corpus:
    """`table` is a path or a pandas table."""
    problems: list[str] = []
    path = table if isinstance(table, Path) else FRAME
    rows, as_typed = read_messages(table, OPTIONAL, problems)
    folder = _Folder(pictures or path.parent / "pictures")
    drafts: dict[str, _Draft] = defaultdict(_Draft)
    names, sets = set(), set()
    try:
        for row, cells in rows:
            names.add(name := cells.get("dialogue", ""))
            sets.add(cells.get("set", ""))
            problems += [f"{path}, row {row}: {cause}." for cause in drafts[whole(name)].add(cells, folder)]
            if len(problems) >= MAX_PROBLEMS:
                raise RegnbError(f"Stopped after {len(problems)} problems.")
    except RegnbError as error:  # after which no more rows can be read
        problems.append(str(error))
    if problems or not drafts:
        raise RegnbError("\n".join(problems[: MAX_PROBLEMS + 1]) or f"{path}: there are no messages under the header.")

    dialogues, mentions = [], []
    for key, draft in drafts.items():
        name = among(key, names)
        # A dialogue without a set is a fold of its own.
        dialogues.append(Dialogue(name, among(draft.set, sets) or name, tuple(draft.messages)))
        mentions += [Mention(dialogues[-1], *fields) for fields in draft.mentions]
    return Corpus(path.name, tuple(dialogues), tuple(mentions), path if as_typed else None)


def read_messages(
    table: Any, optional: Sequence[str], problems: list[str] | None = None
) -> tuple[Iterator[refbank.Row], bool]:
    """The rows of our table or of refbank's, and whether they are a file's own rows, to which columns can be added."""
    read = read_sheet if isinstance(table, Path) else read_frame
    try:
        return read(table, REQUIRED, problems, optional=optional), read is read_sheet
    except LacksColumns as error:
        with suppress(LacksColumns):
            return refbank.as_messages(read(table, refbank.REQUIRED, problems, optional=())), False
        raise RegnbError(f"{error} A table of refbank's needs {', '.join(refbank.REQUIRED)}.") from None


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.by_id = read_pictures(path)
        self.all = tuple(self.by_id.values())
        self._hints = Hints()

    def find(self, ids: Iterable[str]) -> tuple[Picture, ...]:
        return tuple(self.by_id[name] for name in dict.fromkeys(among(name, self.by_id) for name in ids))

    def lack(self, name: str) -> str:
        if len(parts := re.split(r"\s*[;,\s]\s*", name.strip(";,"))) > 1 and parts[0] in self.by_id:
            return f"there is no picture {name[:80]!r} in {self.path}; separate ids with |, as in {'|'.join(parts[:2])}"
        nearest = self._hints.nearest(name, self.by_id)
        hint = f"; the nearest id is {write_id(nearest)!r}" if nearest else ""
        return f"there is no picture {name!r} in {self.path}" + hint


@dataclass
class _Draft:
    """A dialogue while its rows are being read."""

    set: str = ""
    messages: list[Message] = field(default_factory=list)
    mentions: list[tuple[int, int, int, int, tuple[Picture, ...], str | None]] = field(default_factory=list)

    def add(self, cells: dict[str, str], folder: _Folder) -> list[str]:
        """Take a row, or return all that is wrong with it."""
        causes = [f"the {name} cell is empty" for name in ("dialogue", "speaker") if not cells.get(name)]
        self.set = self.set or whole(cells.get("set", ""))
        if cells.get("dialogue") and cells.get("set") and whole(cells["set"]) != self.set:
            causes.append(f"dialogue {cells['dialogue']!r} is in set {self.set!r} above and {cells['set']!r} here")
        if len(cells.get("text", "")) > MAX_MARKED:
            return [*causes, f"the message is longer than the limit of {MAX_MARKED} characters with its marks"]
        try:
            text, marks = read_marks(cells.get("text", ""), folder.by_id)
        except RegnbError as error:
            text, marks, causes = "", [], [*causes, str(error)]
        if len(text) > MAX_CHARACTERS:
            return [*causes, f"the message is longer than the limit of {MAX_CHARACTERS} characters"]
        in_play, hearers = split_ids(cells.get("context", "")), split_ids(cells.get("hearer_context", ""))
        if hearers and not in_play:
            causes.append("hearer_context is filled in, so context must list the speaker's pictures")
        if marks and len(in_play or folder.all) > MAX_IN_PLAY:
            causes.append(f"more pictures are in play than the limit of {MAX_IN_PLAY}; list some in `context`")
        named = dict.fromkeys([*(name for mark in marks for name in mark.ids), *in_play, *hearers])
        if causes := causes + [folder.lack(name) for name in named if among(name, folder.by_id) not in folder.by_id]:
            return causes

        self.mentions += [
            (len(self.messages), number, mark.start, mark.end, folder.find(mark.ids), mark.description)
            for number, mark in enumerate(marks, start=1)
        ]
        # People type a round or a task once, on its first row.
        before = self.messages[-1] if self.messages else Message("", "")
        round_, task = whole(cells.get("round", "")) or before.round, cells.get("task") or before.task
        contexts = folder.find(in_play) or folder.all, folder.find(hearers)
        self.messages.append(Message(whole(cells["speaker"]), text, round_, task, *contexts))
        return []
