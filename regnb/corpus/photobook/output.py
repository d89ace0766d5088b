"""What the Ref, ReRef and Copy models of Takmaz et al. (2020) said on their test items."""

import json
from collections import defaultdict
from pathlib import Path

from regnb.corpus.model import Corpus, Dialogue, Mention, Message
from regnb.corpus.photobook.files import read_files
from regnb.corpus.photobook.games import read_photobook

FILE = "models/speaker/generated_outputs_model_selected_{}_TEST.txt"
MODELS = {"Ref": "base", "ReRef": "histatt", "Copy": "copy"}


def read_photobook_output(pictures: Path | None = None) -> tuple[Corpus, dict[str, dict[str, str]]]:
    """The items about our test pictures as a corpus, and each model's words by mention id.

    A mention is a whole tokenised message, linked by the authors' program. The items do not name their games, so a
    dialogue here only gathers those about one picture, and `round` is "first" or "later".
    """
    games = read_photobook(pictures).only("test").dialogues
    shown = {picture for game in games for message in game.messages for picture in message.context}
    by_number = {int(picture.id.rpartition("_")[2]): picture for picture in shown}
    files = read_files(FILE.format("*"))
    items = {name: _items(files[FILE.format(model)].decode()) for name, model in MODELS.items()}
    by_target = defaultdict(list)
    for place, item in enumerate(items["Ref"]):
        if set(json.loads(item["I"])) <= by_number.keys():
            by_target[int(item["T"])].append(place)

    def message(item: dict[str, str]) -> Message:
        text = item["U"].removeprefix("<sos>").removesuffix("<eos>").strip()
        context = tuple(by_number[number] for number in json.loads(item["I"]))
        return Message("A", text, "first" if item["A"] == "<nohs>" else "later", context=context)

    dialogues, places = [], {}
    for target, own in by_target.items():
        messages = tuple(message(items["Ref"][place]) for place in own)
        dialogues.append(Dialogue(str(target), "test", messages, all(picture.path for picture in shown)))
        for position, place in enumerate(own):
            places[Mention(dialogues[-1], position, 1, 0, len(messages[position].text), (by_number[target],))] = place
    said = {name: {mention.id: own[place]["H"] for mention, place in places.items()} for name, own in items.items()}
    return Corpus("photobook-output", tuple(dialogues), tuple(places)), said


def _items(text: str) -> list[dict[str, str]]:
    """Blocks of lines such as `T: 86285`. The model's line is `H` with a number."""
    blocks = (block.strip().split("\n") for block in text.strip().split("\n\n"))
    return [{line[0]: line.partition(":")[2].strip() for line in lines} for lines in blocks]
