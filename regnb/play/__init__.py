"""The game of `regnb games` in a browser, with a person as one side."""

import json
import secrets
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from regnb.corpus import Picture
from regnb.corpus.files import read_text
from regnb.errors import RegnbError
from regnb.games.game import SIDES, Board
from regnb.pages.visits import default_texts
from regnb.records.atomic import write_files

PLAN, PICTURES, VERSION = "play.json", "pictures", 1
DEFAULTS = Path(__file__).parent / "defaults"


class Rules(BaseModel):
    pictures: str
    """A digest of the pictures that were given."""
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

    @cached_property
    def boards(self) -> dict[str, Board]:
        return {
            name: Board(name, tuple(Picture(id, self.folder / PICTURES / file) for id, file in files.items()))
            for name, files in self.deal.items()
        }

    def keep(self, boards: Sequence[Board]) -> None:
        """Store the deal, and copies of its pictures, so that the folder is all that the games need."""
        for path in {Path(str(picture.path)) for board in boards for picture in board.pictures}:
            write_files({self.folder / PICTURES / path.name: path.read_bytes()})
        deal = {board.name: {p.id: Path(str(p.path)).name for p in board.pictures} for board in boards}
        self.model_copy(update={"deal": deal}).write()
        self.deal = deal

    def write(self) -> None:
        write_files({self.folder / PLAN: self.model_dump_json().encode()})


def read_plan(folder: str | Path) -> Plan:
    path = Path(folder).expanduser() / PLAN
    if not path.is_file():
        raise RegnbError(f"{path.parent} holds no games of `regnb play`. Give the folder that was its --output.")
    try:
        stored = json.loads(read_text(path))
        if stored["version"] > VERSION:
            raise RegnbError(f"{path} has format version {stored['version']}. Upgrade regnb to read it.")
        return Plan.model_validate(stored | {"folder": path.parent})
    except (json.JSONDecodeError, KeyError, TypeError, ValidationError) as error:
        raise RegnbError(f"{path} is damaged. Restore it from a copy.") from error


def open_plan(folder: Path, rules: Rules) -> Plan:
    """The folder's plan, which is made if there is none. Once pictures have been dealt, the rules must be the same."""
    if (folder / PLAN).exists():
        plan = read_plan(folder)
    elif folder.exists() and (folder.is_file() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise RegnbError(f"{folder} holds something else. Choose a new --output.")
    else:
        plan = Plan(folder=folder, secret=secrets.token_hex(16), rules=rules)
    if not plan.deal:
        plan.rules = rules
        plan.write()
    for name, value in plan.rules:
        if value != getattr(rules, name):
            flag = f"--{name.replace('_', '-')}"
            was = {"pictures": "with other pictures", "participants": f"{'with' if value else 'without'} {flag}"}
            began = was.get(name, f"with {flag} {value}")
            raise RegnbError(f"The games in {folder} began {began}. Give the same again, or choose a new --output.")
    if rules.participants:
        drafts = {folder / name: text.encode() for name, text in default_texts(DEFAULTS).items()}
        write_files({path: text for path, text in drafts.items() if not path.exists()})
    return plan
