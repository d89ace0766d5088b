"""The Minecraft Dialogue Corpus, with the referent links that it lacks derived from the Builder's actions."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from regnb.corpus.files import data_folder, read_archive
from regnb.errors import RegnbError
from regnb.situated.log import FOLLOWER, GIVER, Change
from regnb.situated.scene import Pose, Thing

FILE = "postprocessed-observations.json"
ROLES = {"<Architect>": GIVER, "<Builder>": FOLLOWER}
EYE = 1.62
Cell = tuple[int, int, int]  # Minecraft's X, Y and Z, with Y up


@dataclass(frozen=True)
class Block:
    id: str
    colour: str
    placed: float


Grid = dict[Cell, Block]


@dataclass(frozen=True)
class Turn:
    """A chat message, with the blocks that stood when it was sent."""

    time: float
    role: str
    text: str
    grid: Grid


@dataclass
class Game:
    id: str
    """Such as B1-A3-C8-1522432497234: the Builder, the Architect, the structure and the time."""
    turns: list[Turn] = field(default_factory=list)
    poses: list[tuple[float, Pose]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    grid: Grid = field(default_factory=dict)
    held: Block | None = None
    """The block that was just removed. If the next thing to happen is that its like is placed, it has moved."""

    def speaker(self, role: str) -> str:
        return self.id.split("-")[role == GIVER]

    def build(self, time: float, colours: dict[Cell, str]) -> None:
        """The logs give blocks no ids, so these come from comparing states."""
        grid = {cell: block for cell, block in self.grid.items() if colours.get(cell) == block.colour}
        for cell in sorted(self.grid.keys() - grid.keys()):
            self.held = self.grid[cell]
            self.changes.append(Change(time, self.held.id, None))
        for cell in sorted(colours.keys() - grid.keys()):
            name = self.held.id if self.held and self.held.colour == colours[cell] else f"b{len(self.changes) + 1}"
            grid[cell], self.held = Block(name, colours[cell], time), None
            x, y, z = (coordinate + 0.5 for coordinate in cell)
            self.changes.append(Change(time, name, Thing(name, "block", x, -z, y, colours[cell])))
        self.grid = grid

    def say(self, time: float, line: str) -> None:
        name, _, text = line.partition(" ")
        self.turns.append(Turn(time, ROLES[name], text, self.grid))
        self.held = None


def mdc_folder() -> Path:
    return data_folder() / "mdc"


def read_games() -> list[Game]:
    games: dict[str, Game] = {}
    for path, content in log_files(mdc_folder()):
        name = PurePosixPath(path).parent.name
        try:
            games[name] = read_game(name, json.loads(content)["WorldStates"])
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise RegnbError(f"{path} is not a whole Minecraft log ({error!r}). Run `regnb fetch mdc`.") from error
    if not games:
        raise RegnbError(f"{mdc_folder()} holds no Minecraft logs. Run `regnb fetch mdc`, or set REGNB_DATA.")
    return [games[name] for name in sorted(games)]


def log_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each log in the folder, whether fetched, in a clone of the authors' repository, or in an archive of it."""
    for archive in sorted(folder.glob("*.tar.*z")):
        for name, content in read_archive(archive, f"*{FILE}"):
            yield f"{archive}/{name}", content
    for path in sorted(folder.rglob(FILE)):
        yield path.as_posix(), path.read_bytes()


def read_game(name: str, states: list[dict[str, Any]]) -> Game:
    game, start = Game(name), datetime.fromisoformat(states[0]["Timestamp"])
    events: Counter[float] = Counter()
    for state in states:
        # Stamps are whole seconds. A millisecond an event keeps their order, so that no scene holds a later block.
        second = (datetime.fromisoformat(state["Timestamp"]) - start).total_seconds()
        time = second + events[second] / 1000
        events[second] += 1
        if position := state["BuilderPosition"]:  # a state without one has lost its blocks too
            game.poses.append((time, _pose(position)))
            game.build(time, dict(map(_block, state["BlocksInGrid"])))
        for line in state["ChatHistory"][len(game.turns) :]:
            game.say(time, line)
    return game


def _block(record: dict[str, Any]) -> tuple[Cell, str]:
    place = record["AbsoluteCoordinates"]
    return (place["X"], place["Y"], place["Z"]), record["Type"].split("_")[2]  # cwc_minecraft_red_rn


def _pose(position: dict[str, float]) -> Pose:
    x, y = position["X"], -position["Z"]
    # There are no rooms. What unsettles "left" and "behind" here is a walk to another side of the build area.
    east, north = x - 0.5, y + 0.5
    side = ("east" if east > 0 else "west") if abs(east) > abs(north) else ("north" if north > 0 else "south")
    return Pose(x, y, -90 - position["Yaw"], position["Y"] + EYE, -position["Pitch"], side)
