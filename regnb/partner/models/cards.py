"""The partner's fitted weights. Each has a card: a JSON file that says what it learned from, and for which models."""

import json
import logging
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from regnb.corpus import Dialogue
from regnb.errors import RegnbError
from regnb.records.atomic import write_files

SHIPPED = Path(__file__).parents[2] / "adapters" / "partner"
NAMES = ("finder", "cuts", "resolver", "pronouns", "second-look", "words", "ranker")
VERSION = 2

Card = dict[str, Any]

logger = logging.getLogger("regnb")


def read_cards(folder: Path) -> dict[str, Card]:
    """The folder's cards, and the shipped ones for those that it lacks. Each gains its `path`."""
    if not any((folder / f"{name}.json").is_file() for name in NAMES):
        raise RegnbError(f"{folder} holds no weights of the partner. `regnb train partner` writes such a folder.")
    paths = {name: own if (own := folder / f"{name}.json").is_file() else SHIPPED / own.name for name in NAMES}
    cards = {name: _read(path) for name, path in paths.items()}
    for name, card in cards.items():
        shipped = _read(SHIPPED / f"{name}.json") if card["path"].parent != SHIPPED else card
        if lacking := sorted(set(shipped["cues"]) - set(card["cues"])):
            message = "%s was fitted without %d of today's cues, such as %r. Fit it again with `regnb train partner`."
            logger.warning(message, card["path"], len(lacking), lacking[0])
            card["weights"] = shipped["weights"] | card["weights"]
    return cards


def write_card(
    path: Path, dialogues: Iterable[str], weights: Mapping[str, Any], models: Mapping[str, str], **fields: Any
) -> None:
    """`dialogues` are fingerprints, and `models` has each base model as NAME@REVISION, by its role."""
    cues = sorted({name.partition(" = ")[0] for name in weights})  # "word = dog" is one value of the cue "word"
    card = {"version": VERSION, "models": models, "cues": cues, **fields, "weights": weights}
    lines = [f" {json.dumps(name)}: {json.dumps(value)}" for name, value in card.items()]
    write_files(
        {path: ("{\n" + ",\n".join([*lines, f' "dialogues": {json.dumps(sorted(set(dialogues)))}']) + "\n}\n").encode()}
    )


def check_model(card: Card, role: str, model: str) -> None:
    """Say so if the weights were fitted for another revision of this model."""
    fitted = card["models"].get(role, model)
    if fitted != model and fitted.partition("@")[0] == model.partition("@")[0]:
        logger.warning("%s was fitted for %s, and runs with %s. It may do worse.", card["path"], fitted, model)


def refuse_seen(dialogues: Iterable[Dialogue], folder: Path = SHIPPED) -> None:
    if seen := sorted({dialogue.set for dialogue in set(dialogues) if has_seen(dialogue, folder)}):
        raise RegnbError(
            f"The partner was trained on dialogues of {', '.join(seen)}, so scores on them would flatter it. "
            "Hold out the dogs or PhotoBook's test part, or set allow_seen."
        )


def has_seen(dialogue: Dialogue, folder: Path = SHIPPED) -> bool:
    return dialogue.fingerprint in _seen(folder, tuple(path.stat().st_mtime_ns for path in folder.glob("*.json")))


@lru_cache(maxsize=4)
def _seen(folder: Path, dates: tuple[int, ...]) -> set[str]:
    return {fingerprint for card in read_cards(folder).values() for fingerprint in card["dialogues"]}


def _read(path: Path) -> Card:
    try:
        card = json.loads(path.read_bytes())
        if card["version"] > VERSION:
            raise RegnbError(f"{path} has format version {card['version']}. Upgrade regnb to read it.")
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise RegnbError(f"{path} cannot be read as a card of weights: {error}") from error
    if card["version"] == 1:
        weights = card.get("weights", {})
        if path.stem == "pronouns":  # it had a list for each cue, with a weight for each sequel
            weights = {f"{n} = {cue}": weight for cue, own in weights.items() for n, weight in enumerate(own)}
        models = {"finder": card["model"]} if "model" in card else {}
        card |= {"models": models, "weights": weights, "cues": {name.partition(" = ")[0] for name in weights}}
    return card | {"path": path}
