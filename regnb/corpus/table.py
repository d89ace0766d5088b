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
MAX_PROBLEMS = 50


def read_table(path: Path, pictures: Path | None = None) -> Corpus:
    rows = read_sheet(path, REQUIRED)
    folder = _Folder(pictures or path.parent / "pictures")
    drafts: dict[str, _Draft] = defaultdict(_Draft)
    problems = []
    for row, cells in rows:
        try:
            if empty := [name for name in ("dialogue", "speaker") if not cells.get(name)]:
                raise RegnbError(f"the {empty[0]} cell is empty")
            drafts[cells["dialogue"]].add(cells, folder)
        except RegnbError as error:
            problems.append(f"{path}, row {row}: {error}.")
        if len(problems) == MAX_PROBLEMS:
            problems.append(f"Stopped after {MAX_PROBLEMS} problems.")
            break
    if problems or not drafts:
        raise RegnbError("\n".join(problems) or f"{path}: there are no messages under the header.")

    # A dialogue without a set is a fold of its own.
    dialogues = [Dialogue(name, draft.set or name, tuple(draft.messages)) for name, draft in drafts.items()]
    mentions = [Mention(dialogue, *fields) for dialogue in dialogues for fields in drafts[dialogue.id].mentions]
    return Corpus(path.name, tuple(dialogues), tuple(mentions))


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.by_id = read_pictures(path)
        self.all = tuple(self.by_id.values())

    def find(self, ids: Iterable[str]) -> tuple[Picture, ...]:
        try:
            return tuple(self.by_id[name] for name in dict.fromkeys(ids))
        except KeyError as error:
            lowered = {name.lower(): name for name in self.by_id}
            nearest = get_close_matches(error.args[0].lower(), lowered, n=1)
            hint = f"; the nearest id is {lowered[nearest[0]]!r}" if nearest else ""
            raise RegnbError(f"there is no picture {error.args[0]!r} in {self.path}{hint}") from None


@dataclass
class _Draft:
    """A dialogue while its rows are being read."""

    set: str = ""
    messages: list[Message] = field(default_factory=list)
    mentions: list[tuple[int, int, int, int, tuple[Picture, ...], str | None]] = field(default_factory=list)

    def add(self, cells: dict[str, str], folder: _Folder) -> None:
        if len(cells.get("text", "")) > MAX_CHARACTERS:
            raise RegnbError(f"the message is longer than the limit of {MAX_CHARACTERS} characters")
        self.set = self.set or cells.get("set", "")
        if cells.get("set") and cells["set"] != self.set:
            raise RegnbError(f"dialogue {cells['dialogue']!r} is in set {self.set!r} above and {cells['set']!r} here")
        text, marks = read_marks(cells.get("text", ""))
        context = folder.find(filter(None, map(str.strip, cells.get("context", "").split("|")))) or folder.all
        self.mentions += [
            (len(self.messages), number, mark.start, mark.end, folder.find(mark.ids), mark.description)
            for number, mark in enumerate(marks, start=1)
        ]
        # People type a round or a task once, on its first row.
        before = self.messages[-1] if self.messages else Message("", "")
        round_, task = cells.get("round") or before.round, cells.get("task") or before.task
        self.messages.append(Message(cells["speaker"], text, round_, task, context))
