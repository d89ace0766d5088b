"""The 50 games that the authors linked, and what the models of Takmaz et al. (2020) said in them."""

import datetime
import io
import json
import pickle
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from regnb.corpus.model import Corpus, Dialogue, Mention, Message
from regnb.corpus.photobook import LINKED, part_of, photobook_folder, read_files
from regnb.corpus.photobook.spans import description_span
from regnb.corpus.pictures import Picture, read_pictures
from regnb.errors import RegnbError


class Round(NamedTuple):
    """The players, "A" and "B", must find out which of their highlighted pictures the other has too."""

    number: int
    pictures: dict[str, dict[str, Path | None]]
    """Each player's six files, by id."""
    highlighted: dict[str, list[str]]
    common: set[str]
    messages: list[tuple[str, str]]
    """Who wrote each, and its text."""
    verdicts: dict[tuple[str, str], bool]
    """By player and picture, whether they marked it as common in the end."""


class _Record:
    """Stands in for the authors' classes, and only holds their attributes."""


class _Unpickler(pickle.Unpickler):
    """A pickle can call any function that it names, so only the four names in the authors' file are known."""

    KNOWN = {("processor", name): _Record for name in ("Log", "GameRound", "Message")}

    def find_class(self, module: str, name: str) -> type:
        if (module, name) == ("datetime", "datetime"):
            return datetime.datetime
        if (module, name) not in self.KNOWN:
            raise pickle.UnpicklingError(f"it names {module}.{name}, which is no part of a game")
        return self.KNOWN[module, name]


def read_photobook(pictures: Path | None = None) -> Corpus:
    """A target is the first link of a round to one of the speaker's own pictures. The other links are history."""
    on_disk = photographs(pictures)
    read = [_read_game(name, rounds, on_disk) for name, rounds in _logs().items()]
    return Corpus("photobook", tuple(dialogue for dialogue, _ in read), tuple(m for _, links in read for m in links))


def read_rounds(part: str) -> dict[str, list[Round]]:
    """The rounds of each linked game of "train", "dev" or "test", by the game's id."""
    on_disk = photographs()
    games = {
        name: [_read_round(number, round_, on_disk) for number, round_ in enumerate(rounds, start=1)]
        for name, rounds in _logs().items()
        if part_of(PurePosixPath(rounds[0].images["A"][0]).parent.name) == part
    }
    if not games:
        raise RegnbError(f"PhotoBook has no part {part!r}. Its parts are train, dev and test.")
    return games


def photographs(folder: Path | None = None) -> dict[str, Picture]:
    default = photobook_folder() / "images"
    return read_pictures(folder or default) if folder or default.is_dir() else {}


def find(paths: Iterable[str], on_disk: Mapping[str, Picture]) -> tuple[Picture, ...]:
    """A log names a picture as `domain/file.jpg`."""
    return tuple(on_disk.get(name, Picture(name)) for name in (PurePosixPath(path).stem for path in paths))


def _logs() -> dict[str, list[Any]]:
    try:
        games = _Unpickler(io.BytesIO(read_files(LINKED)[LINKED])).load()
    except (pickle.UnpicklingError, EOFError) as error:
        raise RegnbError(f"{photobook_folder() / LINKED} cannot be read: {error}. Fetch it again.") from error
    return {str(number): game.rounds for number, game in sorted(games.items())}


def _read_round(number: int, log: Any, on_disk: Mapping[str, Picture]) -> Round:
    pictures = {player: {p.id: p.path for p in find(paths, on_disk)} for player, paths in log.images.items()}
    highlighted = {player: list(compress(own, log.highlighted[player])) for player, own in pictures.items()}
    messages = [(event.speaker, event.text) for event in log.messages if event.type == "text"]
    verdicts = {
        (event.speaker, PurePosixPath(event.text.split()[-1]).stem): "<com>" in event.text
        for event in log.messages
        if event.type == "selection"
    }
    return Round(number, pictures, highlighted, pictures["A"].keys() & pictures["B"].keys(), messages, verdicts)


def _read_game(name: str, rounds: list[Any], on_disk: Mapping[str, Picture]) -> tuple[Dialogue, list[Mention]]:
    messages: list[Message] = []
    links = {}
    for number, round_ in enumerate(rounds, start=1):
        shown = {player: find(paths, on_disk) for player, paths in round_.images.items()}
        for event in round_.messages:
            if event.type == "text":
                if getattr(event, "referent", None):
                    links[len(messages)] = find([event.referent], on_disk)
                messages.append(message_of(event.speaker, event.text, number, shown))
    return linked_game(name, rounds[0].images["A"][0], messages, links)


def message_of(speaker: str, text: str, round_: int, shown: Mapping[str, tuple[Picture, ...]]) -> Message:
    return Message(speaker, text, str(round_), "", shown[speaker], shown["B" if speaker == "A" else "A"])


def linked_game(
    name: str, a_picture: str, messages: list[Message], links: Mapping[int, tuple[Picture, ...]]
) -> tuple[Dialogue, list[Mention]]:
    """The path of any of a game's pictures gives its domain. `links` go by the message's position."""
    pictured = all(picture.path for message in messages for picture in (*message.context, *message.hearer_context))
    dialogue = Dialogue(name, part_of(PurePosixPath(a_picture).parent.name), tuple(messages), pictured)
    mentions, linked = [], set()
    for position, referents in links.items():
        message = messages[position]
        scored = (message.round, referents) not in linked and referents[0] in message.context
        linked.add((message.round, referents))
        mentions.append(Mention(dialogue, position, 1, *description_span(message.text), referents, scored=scored))
    return dialogue, mentions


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
