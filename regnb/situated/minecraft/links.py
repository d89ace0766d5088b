"""Referent links, derived from what the Builder did between an instruction and the next."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from regnb.situated.frames import COLOURS
from regnb.situated.log import FOLLOWER, GIVER, Episode, Reference
from regnb.situated.minecraft import Block, Cell, Game, Grid, Turn
from regnb.situated.minecraft.slots import Slot, slots

LEVEL = [(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)]
# Where the block that was named lies, seen from a new one.
OFFSETS = {"above": [(0, -1, 0)], "below": [(0, 1, 0)], "beside": LEVEL, "touching": [(0, -1, 0), (0, 1, 0), *LEVEL]}
TAKEN = ("removed", "moved", "corrected")
TARGET_RULES = ("removed", "moved", "built against")


@dataclass(frozen=True)
class Response:
    """The net change between two moments, which leaves out scaffolding and slips."""

    before: Grid
    after: Grid

    @property
    def removed(self) -> Grid:
        return _difference(self.before, self.after)

    @property
    def added(self) -> Grid:
        return _difference(self.after, self.before)

    def anchors(self, part: str) -> set[Block]:
        """The old blocks that new ones were built against, on the side that the instruction gave."""
        cells = {(x + dx, y + dy, z + dz) for x, y, z in self.added for dx, dy, dz in OFFSETS[part]}
        return {self.before[cell] for cell in cells & (self.before.keys() - self.removed.keys())}


def link(game: Game) -> Episode:
    references, words = [], 0
    for number, turn in enumerate(game.turns):
        for slot, rule, blocks in _links(game, number):
            target = rule in TARGET_RULES
            references.append(
                Reference(
                    id=f"{game.id}:{number + 1}:{slot.start}-{slot.end}",
                    time=turn.time,
                    role=turn.role,
                    speaker=game.speaker(turn.role),
                    text=turn.text[slot.start : slot.end],
                    objects=tuple(block.id for block in blocks),
                    kind="vague" if slot.kind == "single" and not blocks else slot.kind,
                    word=words + len(turn.text[: slot.start].split()),
                    found=next(change.time for change in game.changes if change.time > turn.time) if target else None,
                    rule=rule,
                    history_only=bool(rule) and not target,
                )
            )
        words += len(turn.text.split())
    return Episode(game.id, tuple(references), tuple(game.poses), tuple(game.changes))


def response_to(game: Game, number: int) -> Response:
    following = (turn.grid for turn in game.turns[number + 1 :] if turn.role == GIVER)
    return Response(game.turns[number].grid, next(following, game.grid))


def _links(game: Game, number: int) -> Iterator[tuple[Slot, str, list[Block]]]:
    """Each phrase of a message that has a link, or that has a part but no clear referent."""
    turn, response = game.turns[number], response_to(game, number)
    phrases = slots(turn.text)
    taken = [slot for slot in phrases if slot.part in TAKEN]
    against = [slot for slot in phrases if slot.part in OFFSETS]
    other = [slot for slot in phrases if not slot.part]
    for slot in phrases:
        rule = ""
        blocks: list[Block] = []
        if slot.kind == "single" and [slot] == taken:
            rule, blocks = _taken(slot, response)
        elif slot.kind == "single" and [slot] == against[:1]:
            # Later phrases locate the first ("the one behind it"), or name blocks that are yet to be placed.
            rule, blocks = _built_against(slot, response)
        elif [slot] == other[:1] and turn.role == GIVER:
            rule, blocks = _placed(slot, turn, response)
        elif [slot] == other[:1] and turn.role == FOLLOWER and number:
            rule, blocks = _shown(slot, turn, Response(game.turns[number - 1].grid, turn.grid))
        if blocks or slot.part:
            yield slot, rule if blocks else "", blocks


def _taken(slot: Slot, response: Response) -> tuple[str, list[Block]]:
    removed, added = list(response.removed.values()), list(response.added.values())
    moved = len(removed) == 1 and [block.colour for block in added] == [removed[0].colour]
    clear = len(removed) == 1 and {"removed": True, "moved": moved, "corrected": len(added) <= 1}[slot.part]
    return "moved" if moved and slot.part != "removed" else "removed", removed if clear else []


def _built_against(slot: Slot, response: Response) -> tuple[str, list[Block]]:
    anchors = response.anchors(slot.part)
    return "built against", list(anchors) if len(anchors) == 1 else []


def _placed(slot: Slot, turn: Turn, response: Response) -> tuple[str, list[Block]]:
    """ "Put a red block there": the phrase names what the Builder then places. It reads the phrase, so is history."""
    phrase = turn.text[slot.start : slot.end].lower()
    colours = re.findall(COLOURS, phrase)
    blocks = [block for block in response.added.values() if not colours or block.colour in colours]
    definite = re.match(r"(the|that|this|it|those|these|them)\b", phrase)
    return "placed", blocks if not definite and (len(blocks) == 1) == (slot.kind == "single") else []


def _shown(slot: Slot, turn: Turn, lately: Response) -> tuple[str, list[Block]]:
    """ "This one?", straight after placing a block. "Like this?" and "got it" are not about the block."""
    before, phrase = turn.text[: slot.start].lower(), turn.text[slot.start : slot.end].lower()
    points = re.match(r"(this|that|it)\b", phrase) and not re.search(r"\b(like|got|about)\s+$", before)
    blocks = list(lately.added.values())
    return "shown", blocks if points and slot.kind == "single" and len(blocks) == 1 else []


def _difference(grid: Grid, other: Grid) -> dict[Cell, Block]:
    return {cell: block for cell, block in grid.items() if cell not in other or other[cell].colour != block.colour}
