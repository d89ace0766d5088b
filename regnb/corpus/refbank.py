"""refbank's table, in which the field publishes its games, as the rows of ours. It has a row for each action."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import PurePath

from regnb.corpus.marks import Mark, write_id, write_marks
from regnb.corpus.names import whole
from regnb.corpus.pictures import LESSER, SUFFIXES
from regnb.corpus.sheets import Place

REQUIRED = ("target", "game_id", "trial_num", "rep_num", "option_set", "action_type", "role", "text")
OURS = "regnb"
"""The `dataset_id` of our own games, whose `condition_label` names their players."""
SEMICOLON = "%3B"  # in an id, since semicolons separate the options

Cells = dict[str, str]
Row = tuple[Place, Cells]


def as_messages(actions: Iterable[Row]) -> Iterator[Row]:
    """A dialogue is one room of a game. Trials that the authors excluded are left out."""
    chats: dict[tuple[str, ...], dict[float, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for place, typed in actions:
        cells = {name: "" if cell == "NA" and name != "text" else cell for name, cell in typed.items()}
        if cells.get("action_type") in ("message", "selection") and not _is_true(cells.get("exclude")):
            chat = tuple(whole(cells.get(name, "")) for name in ("dataset_id", "game_id", "room_num"))
            chats[chat][_number(cells.get("trial_num"))].append((place, cells))
    datasets, _, rooms = ({chat[part] for chat in chats} for part in range(3))
    for (dataset, game, room), trials in chats.items():
        name = ".".join([dataset] * (len(datasets) > 1) + [game] + [room] * (len(rooms) > 1))
        for number in sorted(trials):
            yield from _trial(name, trials[number])


def _trial(dialogue: str, actions: list[Row]) -> Iterator[Row]:
    """People type a description over several messages, so the describer's first run of them is one mention."""
    messages = [row for row in actions if row[1]["action_type"] == "message" and row[1].get("text")]
    messages.sort(key=lambda row: _number(row[1].get("message_number")))
    start = next((n for n, row in enumerate(messages) if _describes(row)), len(messages))
    run = list(takewhile(_describes, messages[start:]))
    shared = _shared(dialogue, [cells for _, cells in actions])
    for row in [*messages[: start + 1], *messages[start + len(run) :]]:
        place, cells = row
        text, marks = cells.get("text", ""), []
        if run and row is run[0]:
            text = " ".join(part.get("text", "") for _, part in run)
            marks = [Mark(0, len(text), (_id(cells.get("target", "")),))]
        speaker = cells.get("player_id") or cells.get("role", "")
        yield place, shared | {"speaker": speaker, "text": write_marks(text, marks)}


def _shared(dialogue: str, actions: list[Cells]) -> Cells:
    """The columns of our saved games that hold for a whole trial."""
    first = actions[0]
    picks = [_id(cells.get("choice_id", "")) for cells in actions if cells.get("action_type") == "selection"]
    ours = first.get("dataset_id") == OURS
    director, _, matcher = first.get("condition_label", "").partition(" to ") if ours else ("person", "", "person")
    return {
        "dialogue": dialogue,
        "round": first.get("rep_num", ""),
        "context": "|".join(write_id(_id(option)) for option in first.get("option_set", "").split(";")),
        "director": director,
        "matcher": matcher if picks else "",
        "pick": max(picks, key=picks.count, default=""),
        "regnb_game": "1",
    }


def _describes(message: Row) -> bool:
    _, cells = message
    return cells.get("role") == "describer" and not _is_true(cells.get("message_irrelevant"))


def _id(option: str) -> str:
    """Some studies name a picture by its file."""
    suffix = PurePath(name := option.strip().replace(SEMICOLON, ";")).suffix
    return whole(name.removesuffix(suffix) if suffix.lower() in (*SUFFIXES, *LESSER) else name)


def _is_true(cell: str | None) -> bool:
    return str(cell).lower() in ("true", "t", "1")


def _number(cell: str | None) -> float:
    return float(cell) if cell and cell.replace(".", "", 1).isdecimal() else 0
