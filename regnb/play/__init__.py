"""The game of `regnb games` in a browser, with a person as one side."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

import jinja2
from pydantic import BaseModel, Field

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.games.game import SIDES, Board
from regnb.pages.visits import INSTRUCTIONS, default_texts, read_versioned
from regnb.pages.visits.privacy import keep_private
from regnb.records.atomic import Private, write_files

PLAN, PICTURES, VERSION = "play.json", "pictures", 2
DEFAULTS = Path(__file__).parent / "defaults"


class Rules(BaseModel):
    pictures: str
    """The `listing` of those that were given."""
    role: Literal["director", "matcher", "both"]
    rounds: int
    boards: int
    """How many each person plays."""
    board_size: int
    """0 where the boards were given."""
    participants: bool

    @property
    def sides(self) -> tuple[str, str]:
        """The person's and the player's."""
        return SIDES[::-1] if self.role == "matcher" else SIDES


class Plan(BaseModel):
    folder: Path = Field(exclude=True)
    format: Literal["regnb-play"] = "regnb-play"
    version: int = VERSION
    secret: str
    rules: Rules
    deal: dict[str, dict[str, str]] = {}
    """Each board's ids and file names. Empty until the pictures have been dealt."""
    originals: dict[str, str] = {}
    """By id, the checksum of each picture that was dealt."""
    copies: dict[str, str] = {}
    """And that of its copy in the folder."""

    @cached_property
    def boards(self) -> dict[str, Board]:
        return {
            name: Board(name, tuple(Picture(id, self.folder / PICTURES / file) for id, file in files.items()))
            for name, files in self.deal.items()
        }

    def keep(self, boards: Sequence[Board]) -> None:
        """Store the deal, and copies of its pictures without metadata, so that the folder is all that games need."""
        files = {picture: f"{Path(str(picture.path)).stem}.png" for picture in _pictures(boards)}
        for picture, file in files.items():
            write_files({self.folder / PICTURES / file: picture.plain()})
            self.originals[picture.id] = checksum(picture)
            self.copies[picture.id] = checksum(Picture(picture.id, self.folder / PICTURES / file))
        self.deal = {board.name: {picture.id: files[picture] for picture in board.pictures} for board in boards}
        self.version = VERSION
        vars(self).pop("boards", None)
        self.write()

    def changed(self) -> list[Path | None]:
        """The copies that are not as they were played."""
        return [p.path for p in _pictures(self.boards.values()) if checksum(p) != self.copies[p.id]]

    def write(self) -> None:
        write_files({self.folder / PLAN: Private(self.model_dump_json().encode())})
        keep_private(self.folder)


def checksum(picture: Picture) -> str:
    path = Path(str(picture.path))
    if not path.is_file():
        raise RegnbError(f"{path} is missing. Copy the games' whole folder.")
    return hashlib.sha256(path.read_bytes()).hexdigest()


def listing(boards: Sequence[Board]) -> str:
    """A hash of the pictures' ids and sizes. It is stored, so it must stay what it is."""
    sizes = [[(picture.id, Path(str(picture.path)).stat().st_size) for picture in board.pictures] for board in boards]
    return hashlib.sha256(json.dumps([1, sizes]).encode()).hexdigest()


def read_plan(folder: str | Path, given: Sequence[Board] = ()) -> Plan:
    """An older folder is upgraded, which the pictures that were `given` for it can help."""
    path = Path(folder).expanduser() / PLAN
    if not path.is_file():
        raise RegnbError(f"{path.parent} holds no games of `regnb play`. Give the folder that was its --output.")
    plan = read_versioned(path, Plan, VERSION, folder=path.parent)
    if plan.version < VERSION:
        from regnb.play.upgrade import upgrade

        upgrade(plan, given)
    return plan


def open_plan(folder: Path, rules: Rules, given: Sequence[Board]) -> Plan:
    """The folder's plan, which is made if there is none. Once pictures have been dealt, the rules must be the same."""
    if (folder / PLAN).exists():
        plan = read_plan(folder, given)
    elif folder.exists() and (folder.is_file() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise RegnbError(f"{folder} holds something else. Choose a new --output.")
    else:
        plan = Plan(folder=folder, secret=secrets.token_hex(16), rules=rules)
    if not plan.deal:
        plan.rules = rules
        plan.write()
    if began := _difference(plan, rules, given):
        raise RegnbError(f"The games in {folder} began {began}. Give the same again, or choose a new --output.")
    if changed := plan.changed():
        raise RegnbError(f"{changed[0]} is not the picture that the games began with. Restore it from a copy.")
    if rules.participants:
        drafts = default_texts(DEFAULTS)
        drafts[INSTRUCTIONS] = jinja2.Template(drafts[INSTRUCTIONS], trim_blocks=True).render(role=rules.role)
        write_files({folder / name: text.encode() for name, text in drafts.items() if not (folder / name).exists()})
    return plan


def _difference(plan: Plan, rules: Rules, given: Sequence[Board]) -> str:
    for name, value in plan.rules:
        if value != getattr(rules, name):
            flag = f"--{name.replace('_', '-')}"
            was = {"pictures": "with other pictures", "participants": f"{'with' if value else 'without'} {flag}"}
            return was.get(name, f"with {flag} {value}")
    for picture in _pictures(given):
        if picture.id in plan.originals and checksum(picture) != plan.originals[picture.id]:
            return f"with another picture as {picture.path}"
    return ""


def _pictures(boards: Iterable[Board]) -> list[Picture]:
    return list(dict.fromkeys(picture for board in boards for picture in board.pictures))
