"""All of PhotoBook's games, with the links that the authors' program made. Some are wrong."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from regnb.corpus.model import Corpus, Dialogue, Mention, Message
from regnb.corpus.photobook import CHAINS, CHAINS_ARCHIVE, LOGS, part_of, read_files
from regnb.corpus.photobook.games import find, linked_game, message_of, photographs, read_photobook
from regnb.corpus.photobook.spans import describes
from regnb.corpus.pictures import Picture

BOARDS = Path(__file__).parent / "boards.json"
"""Each dev and test domain's twelve photographs, in the three fours that DINOv2-small finds most alike."""


def read_chains(*parts: str, pictures: Path | None = None) -> Corpus:
    """The games of these parts. A picture has at most one link a round, and links that describe nothing are gone."""
    links: dict[int, dict[int, str]] = defaultdict(dict)
    for content in read_files(CHAINS, CHAINS_ARCHIVE).values():
        for chain in json.loads(content):
            for game, _, event, number in chain["utterances"]:
                links[int(game)][event] = picture_id(number)
    on_disk, read = photographs(pictures), []
    for log in sorted(map(json.loads, read_files(LOGS).values()), key=lambda log: log["game_id"]):
        if log["game_id"] in links and part_of(PurePosixPath(log["rounds"][0]["images"]["A"][0]).parent.name) in parts:
            read.append(_read_log(log, links[log["game_id"]], on_disk))
    return Corpus("photobook-chains", tuple(game for game, _ in read), tuple(m for _, found in read for m in found))


def other_games(scored: Corpus) -> Corpus:
    """The games of the same parts of PhotoBook that are not among these, without their doubtful links."""
    chains, known = read_chains(*scored.sets), {game.id for game in read_photobook().dialogues}
    games = {game: None for game in chains.dialogues if game.id not in known}
    mentions = tuple(mention for mention in chains.mentions if mention.dialogue in games)
    return without_doubtful(replace(chains, dialogues=tuple(games), mentions=mentions))


def without_doubtful(chains: Corpus) -> Corpus:
    """The links whose words, in other games, went with that picture more than with any other in play."""
    words = {mention: set(mention.expression.lower().split()) for mention in chains.targets}
    links = Counter(mention.target for mention in words)
    uses = Counter((mention.target, word) for mention, own in words.items() for word in own)
    in_game = Counter((m.dialogue, m.target, word) for m, own in words.items() for word in own)

    def likelihood(mention: Mention, picture: Picture) -> float:
        counts = (uses[picture, word] - in_game[mention.dialogue, picture, word] for word in words[mention])
        return sum(math.log(count / (1 + links[picture]) + 0.002) for count in counts)

    kept = (m for m in words if all(likelihood(m, m.target) >= likelihood(m, other) for other in m.context))
    return replace(chains, mentions=tuple(kept))


def picture_id(number: int | str) -> str:
    return f"COCO_train2014_{int(number):012}"


def _read_log(
    log: dict[str, Any], linked: Mapping[int, str], on_disk: Mapping[str, Picture]
) -> tuple[Dialogue, list[Mention]]:
    """`linked` counts all of the game's events, of which the messages are those that do not start with "<"."""
    messages: list[Message] = []
    links, events = {}, 0
    for number, round_ in enumerate(log["rounds"], start=1):
        shown = {player: find(paths, on_disk) for player, paths in round_["images"].items()}
        for place, event in enumerate(round_["messages"], start=events):
            if not event["message"].startswith("<"):
                if place in linked and describes(event["message"]):
                    links[len(messages)] = find([linked[place]], on_disk)
                messages.append(message_of(event["speaker"], event["message"], number, shown))
        events += len(round_["messages"])
    return linked_game(str(log["game_id"]), log["rounds"][0]["images"]["A"][0], messages, links)
