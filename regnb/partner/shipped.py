"""The partner's trained parts. Each has a card: a JSON file that says what it learned from."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from regnb.corpus import Dialogue
from regnb.errors import RegnbError
from regnb.records.atomic import write_files

SHIPPED = Path(__file__).parents[1] / "adapters" / "partner"
VERSION = 1


def read_card(path: Path) -> dict[str, Any]:
    try:
        card = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise RegnbError(f"{path} cannot be read: {error}") from error
    if card["version"] > VERSION:
        raise RegnbError(f"{path} has format version {card['version']}. Upgrade regnb to read it.")
    return card


def write_card(path: Path, dialogues: Iterable[Dialogue], **fields: Any) -> None:
    card = {"version": VERSION, **fields, "dialogues": sorted({dialogue.fingerprint for dialogue in dialogues})}
    write_files({path: (json.dumps(card, indent=1) + "\n").encode()})


def refuse_seen(dialogues: Iterable[Dialogue], folder: Path = SHIPPED) -> None:
    if seen := sorted({dialogue.set for dialogue in set(dialogues) if has_seen(dialogue, folder)}):
        raise RegnbError(
            f"The partner was trained on dialogues of {', '.join(seen)}, so scores on them would flatter it. "
            "Hold out the dogs or PhotoBook's test part, or set allow_seen."
        )


def has_seen(dialogue: Dialogue, folder: Path = SHIPPED) -> bool:
    return any(dialogue.fingerprint in read_card(path)["dialogues"] for path in folder.glob("*.json"))
