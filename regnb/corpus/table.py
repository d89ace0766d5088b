"""The user's own corpus: a table of messages beside a folder of pictures."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from regnb.corpus.marks import read_marks
from regnb.corpus.model import Corpus, Dialogue, Mention, Message
from regnb.corpus.pictures import Picture, read_pictures
from regnb.corpus.sheets import read_sheet
from regnb.errors import RegnbError

REQUIRED = ("dialogue", "speaker", "text")
MAX_CHARACTERS = 10_000
MAX_IN_PLAY = 50_000
MAX_PROBLEMS, MAX_HINTS = 1000, 50


def read_table(path: Path, pictures: Path | None = None) -> Corpus:
    problems: list[str] = []
    rows = read_sheet(path, REQUIRED, problems)
    folder = _Folder(pictures or path.parent / "pictures")
    drafts: dict[str, _Draft] = defaultdict(_Draft)
    try:
        for row, cells in rows:
            problems += [
                f"{path}, row {row}: {cause}." for cause in drafts[cells.get("dialogue", "")].add(cells, folder)
            ]
            if len(problems) >= MAX_PROBLEMS:
                raise RegnbError(f"Stopped after {len(problems)} problems.")
    except RegnbError as error:  # after which no more rows can be read
        problems.append(str(error))
    if problems or not drafts:
        raise RegnbError("\n".join(problems) or f"{path}: there are no messages under the header.")

    # A dialogue without a set is a fold of its own.
    dialogues = [Dialogue(name, draft.set or name, tuple(draft.messages)) for name, draft in drafts.items()]
    mentions = [Mention(dialogue, *fields) for dialogue in dialogues for fields in drafts[dialogue.id].mentions]
    return Corpus(path.name, tuple(dialogues), tuple(mentions), path)


def _ids(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, cell.split("|"))))


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.by_id = read_pictures(path)
        self.all = tuple(self.by_id.values())
        self._hints: dict[str, str] = {}

    def find(self, ids: Iterable[str]) -> tuple[Picture, ...]:
        return tuple(self.by_id[name] for name in dict.fromkeys(ids))

    def lack(self, name: str) -> str:
        """Why an id is unknown. Looking for the nearest is slow, so only the first few get that."""
        if name not in self._hints and len(self._hints) < MAX_HINTS:
            lowered = {known.lower(): known for known in self.by_id}
            nearest = get_close_matches(name.lower(), lowered, n=1)
            self._hints[name] = f"; the nearest id is {lowered[nearest[0]]!r}" if nearest else ""
        return f"there is no picture {name!r} in {self.path}{self._hints.get(name, '')}"


@dataclass
class _Draft:
    """A dialogue while its rows are being read."""

    set: str = ""
    messages: list[Message] = field(default_factory=list)
    mentions: list[tuple[int, int, int, int, tuple[Picture, ...], str | None]] = field(default_factory=list)

    def add(self, cells: dict[str, str], folder: _Folder) -> list[str]:
        """Take a row, or return all that is wrong with it."""
        causes = [f"the {name} cell is empty" for name in ("dialogue", "speaker") if not cells.get(name)]
        self.set = self.set or cells.get("set", "")
        if cells.get("dialogue") and cells.get("set") and cells["set"] != self.set:
            causes.append(f"dialogue {cells['dialogue']!r} is in set {self.set!r} above and {cells['set']!r} here")
        if len(cells.get("text", "")) > MAX_CHARACTERS:
            return [*causes, f"the message is longer than the limit of {MAX_CHARACTERS} characters"]
        try:
            text, marks = read_marks(cells.get("text", ""))
        except RegnbError as error:
            text, marks, causes = "", [], [*causes, str(error)]
        in_play, hearers = _ids(cells.get("context", "")), _ids(cells.get("hearer_context", ""))
        if hearers and not in_play:
            causes.append("hearer_context is filled in, so context must list the speaker's pictures")
        if marks and len(in_play or folder.all) > MAX_IN_PLAY:
            causes.append(f"more pictures are in play than the limit of {MAX_IN_PLAY}; list some in `context`")
        named = dict.fromkeys([*(name for mark in marks for name in mark.ids), *in_play, *hearers])
        if causes := causes + [folder.lack(name) for name in named if name not in folder.by_id]:
            return causes

        self.mentions += [
            (len(self.messages), number, mark.start, mark.end, folder.find(mark.ids), mark.description)
            for number, mark in enumerate(marks, start=1)
        ]
        # People type a round or a task once, on its first row.
        before = self.messages[-1] if self.messages else Message("", "")
        round_, task = cells.get("round") or before.round, cells.get("task") or before.task
        contexts = folder.find(in_play) or folder.all, folder.find(hearers)
        self.messages.append(Message(cells["speaker"], text, round_, task, *contexts))
        return []
