"""The links that were checked, for anyone to read again: the Minecraft mentions behind link-check.jsonl."""

import hashlib
from collections.abc import Iterable

from regnb.situated.features import tabulate, targets_of
from regnb.situated.log import Log
from regnb.situated.minecraft import Cell, Game, Grid, read_games
from regnb.situated.minecraft.links import Response, link, response_to

SIZE = 100
EARLIER = 3


def draw(mentions: Iterable[str]) -> list[str]:
    """A random sample from the half of the dialogues whose links nobody read while writing the rules."""
    return sorted((mention for mention in mentions if _hash(mention.split(":")[0]) % 2), key=_hash)[:SIZE]


def sheet(game: Game, mention: str, block: str) -> str:
    """The chat and the building around a mention. Places are relative to the linked block, which is at 0,0,0."""
    _, message, span = mention.split(":")
    number, (start, end) = int(message) - 1, map(int, span.split("-"))
    turns, response = game.turns, response_to(game, number)
    turn = turns[number]
    [origin] = [cell for cell, there in turn.grid.items() if there.id == block]
    lines = [mention]
    for n in range(max(1, number - EARLIER), number):
        lines += [f"  {turns[n].role}: {turns[n].text}", _actions(Response(turns[n].grid, turns[n + 1].grid), origin)]
    lines += [f"> {turn.text[:start]}[{turn.text[start:end]}]{turn.text[end:]}", _actions(response, origin)]
    lines += [f"  {later.role}: {later.text}" for later in turns[number + 1 : number + 2]]
    colour = turn.grid[origin].colour
    alike = {cell: there for cell, there in turn.grid.items() if there.colour == colour}
    return "\n".join(
        filter(None, [*lines, f"  {len(turn.grid)} blocks stood; the {colour} ones: {_list(alike, origin)}"])
    )


def _actions(response: Response, origin: Cell) -> str:
    parts = {"removed": response.removed, "placed": response.added}
    return "".join(f"    {verb} {_list(grid, origin)}" for verb, grid in parts.items() if grid)


def _list(grid: Grid, origin: Cell) -> str:
    """Oldest first, each as its colour's initial and X,Y,Z with Y up."""
    cells = sorted(grid, key=lambda cell: grid[cell].placed)
    return " ".join(grid[c].colour[0] + ",".join(str(a - b) for a, b in zip(c, origin, strict=True)) for c in cells)


def _hash(name: str) -> int:
    return int(hashlib.sha256(name.encode()).hexdigest(), 16)


if __name__ == "__main__":
    games = {game.id: game for game in read_games()}
    targets = targets_of(tabulate(Log("mdc", tuple(map(link, games.values()))))).set_index("mention")
    for place, drawn in enumerate(draw(targets.index), start=1):
        row = targets.loc[drawn]
        print(f"{place}. {row['rule']}, {sheet(games[row['dialogue']], drawn, row['object'])}\n")
