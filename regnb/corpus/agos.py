"""A Game Of Sorts (Willemsen et al. 2022), with the mentions and descriptions of Willemsen et al. 2023."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from regnb.corpus.files import data_folder, read_json_lines, read_text
from regnb.corpus.model import Corpus, Dialogue, Mention, Message
from regnb.corpus.pictures import Picture, read_pictures
from regnb.errors import RegnbError

BOARDS = "a-game-of-sorts/dataset/data/a-game-of-sorts_game_config.jsonl"
LOG = "a-game-of-sorts/dataset/data/a-game-of-sorts_log_interaction_all.jsonl"
SPANS = "reference-resolution-via-text-generation/annotations/data/annotations.jsonl"
DESCRIPTIONS = "reference-resolution-via-text-generation/descriptions/data/{}.json"
LABELS = DESCRIPTIONS.format("gt_manual_7")
_OUTPUT = "reg-with-guiding/experiments/output/output_{}.jsonl"
RELEASED = {
    **{f"{shots}-shot": _OUTPUT.format(f"{shots}_shot_greedy") for shots in (1, 2, 4, 8)},
    "greedy": _OUTPUT.format("ft_greedy"),
    "top-1": _OUTPUT.format("ft_beam_search_top_1"),
    "max-disc": _OUTPUT.format("ft_beam_search_max_disc"),
    "rerank": _OUTPUT.format("ft_beam_search_rerank"),
}


def agos_folder() -> Path:
    return data_folder() / "agos"


def has_agos() -> bool:
    return all((agos_folder() / name).is_file() for name in (BOARDS, LOG, SPANS, LABELS))


def message_key(record: dict[str, Any]) -> tuple[str, str, str]:
    """How the authors' files point at a message."""
    return record["interaction_id"], str(record["round_number"]), str(record["message_number"])


def read_agos(pictures: Path | None = None, descriptions: str = "gt_manual_7") -> Corpus:
    """`descriptions` may also name one of the authors' systems: `gpt3_7` or `heuristic_substitution`."""
    folder, described = agos_folder(), DESCRIPTIONS.format(descriptions)
    if absent := [name for name in (BOARDS, LOG, SPANS, described) if not (folder / name).is_file()]:
        raise RegnbError(f"{folder / absent[0]} is missing. Run `regnb fetch agos`, or set REGNB_DATA.")
    boards = {board["board_id"]: board for _, board in read_json_lines(folder / BOARDS)}
    spans = {message_key(record): record["annotations"] for _, record in read_json_lines(folder / SPANS)}
    labels = json.loads(read_text(folder / described))
    on_disk = read_pictures(pictures or folder / "images") if pictures or (folder / "images").is_dir() else {}

    def find(ids: list[str]) -> tuple[Picture, ...]:
        return tuple(on_disk.get(name, Picture(name)) for name in ids)

    def label(event: dict[str, Any]) -> dict[str, Any]:
        interaction, round_, number = message_key(event)
        return labels[interaction][round_][number]

    chats = defaultdict(list)
    for _, event in read_json_lines(folder / LOG):
        if "body_text" in event:  # the other events are locks
            chats[event["interaction_id"]].append(event)

    dialogues, mentions = [], []
    for interaction, events in chats.items():
        messages = tuple(
            Message(
                speaker="A" if event["username"] == events[0]["username"] else "B",
                text=event["body_text"],
                round=str(event["round_number"]),
                task=boards[event["board_id"]]["criterion"],
                context=find(label(event)["images_state"]["unranked"]),
            )
            for event in events
        )
        image_set = events[0]["game_id"].split("_")[2].removeprefix("mobile-")  # game_4_mobile-phones_1
        pictured = all(name in on_disk for name in boards[events[0]["board_id"]]["image_ids"])
        dialogue = Dialogue(interaction, image_set, messages, pictured)
        dialogues.append(dialogue)
        for position, event in enumerate(events):
            pairs = zip(spans.get(message_key(event), []), label(event).get("descriptions", []), strict=True)
            mentions += [
                Mention(dialogue, position, n, span["start"], span["end"], find(span["image_ids"]), text["description"])
                for n, (span, text) in enumerate(pairs, start=1)
            ]
    return Corpus("agos", tuple(dialogues), tuple(mentions))
