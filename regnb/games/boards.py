"""The boards of a folder, of PhotoBook or of a user's table, with what people called their pictures."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from more_itertools import map_reduce

from regnb.corpus import Corpus, Dialogue, Mention, Picture, is_bare, load_corpus
from regnb.corpus.photobook.chains import BOARDS, picture_id, read_chains, without_doubtful
from regnb.corpus.photobook.games import photographs, read_photobook
from regnb.corpus.pictures import read_pictures
from regnb.errors import RegnbError
from regnb.games.game import Board

MAX_PICTURES = MAX_ROUNDS = 100

Boards = str | Path | Corpus | list[Board] | None


def load_boards(boards: Boards, pictures: str | Path | None = None, chains: bool = True) -> list[Board]:
    """Without `boards`, the folder `pictures` is one board. PhotoBook's `chains` take seconds to read."""
    folder = Path(pictures).expanduser() if pictures else None
    if isinstance(boards, list):
        found = boards
    elif str(boards).startswith("photobook:"):
        found = _of_photobook(str(boards).removeprefix("photobook:"), folder, chains)
    elif boards:
        found = _of_corpus(load_corpus(boards, folder))
    elif folder:
        found = [Board(folder.resolve().name, tuple(read_pictures(folder).values()))]
    else:
        raise RegnbError("Give a folder of pictures, or boards: photobook:dev, photobook:test or a table.")
    if not (found := [board for board in found if len(board.pictures) > 1]):
        raise RegnbError(f"{boards or folder} has no board of two pictures or more.")
    for board in found:
        if len(board.pictures) > MAX_PICTURES:
            raise RegnbError(f"The board {board.name} has {len(board.pictures)} pictures; the limit is {MAX_PICTURES}.")
    looks = {picture: picture.appearance() for picture in {p for board in found for p in board.pictures}}
    for board in found:
        firsts: dict[str, Picture] = {}
        for picture in board.pictures:
            if (first := firsts.setdefault(looks[picture], picture)) != picture:
                raise RegnbError(f"{first.path} and {picture.path} are copies of one picture. Take one off the board.")
    return found


def _of_photobook(part: str, folder: Path | None, with_chains: bool) -> list[Board]:
    listed, on_disk = json.loads(BOARDS.read_bytes()), photographs(folder)
    if part not in listed:
        raise RegnbError(f"PhotoBook has no boards {part!r}. There are photobook:dev and photobook:test.")
    linked = without_doubtful(read_chains(part, pictures=folder)) if with_chains else Corpus(part, (), ())
    games = (*read_photobook(folder).only(part).dialogues, *linked.dialogues) if with_chains else ()
    by_game = map_reduce(linked.targets, lambda m: (m.target, m.dialogue), lambda m: m.expression)
    by_picture = map_reduce(by_game, lambda key: key[0], by_game.__getitem__)
    # One of the longest, which is the same whatever the run's seed.
    chains = {p: max(random.Random(p.id).sample(own, len(own)), key=len) for p, own in by_picture.items()}
    boards = [tuple(on_disk.get(name, Picture(name)) for name in map(picture_id, four)) for four in listed[part]]
    return [
        Board(f"{part}{n}", pictures, {p: chains[p] for p in pictures if p in chains}, games)
        for n, pictures in enumerate(boards, 1)
    ]


def _of_corpus(corpus: Corpus) -> list[Board]:
    """A board for each context of each dialogue whose pictures are all there."""
    boards = []
    targets = map_reduce(corpus.targets, lambda mention: (mention.dialogue, frozenset(mention.context)))
    for dialogue in (dialogue for dialogue in corpus.dialogues if dialogue.pictured):
        contexts = {frozenset(message.context): message.context for message in dialogue.messages}
        rounds = _round_numbers(dialogue)
        for n, (shown, context) in enumerate(contexts.items(), 1):
            name = dialogue.id if len(contexts) == 1 else f"{dialogue.id}.{n}"
            boards.append(Board(name, context, _chains(targets.get((dialogue, shown), []), rounds), (dialogue,)))
    return boards


def _round_numbers(dialogue: Dialogue) -> dict[str, int]:
    """Rounds that count from 1 keep their numbers, gaps and all. Others are numbered in order."""
    names = list(dict.fromkeys(message.round for message in dialogue.messages if message.round))
    numbers = {str(number): number for number in range(1, MAX_ROUNDS + 1)}
    return numbers if numbers.keys() >= set(names) else {name: number for number, name in enumerate(names, 1)}


def _chains(mentions: Iterable[Mention], rounds: dict[str, int]) -> dict[Picture, list[str]]:
    """Each picture's first description in each round. In a table without rounds, each description is one."""
    firsts: dict[Picture, dict[int, str]] = defaultdict(dict)
    for mention in mentions:
        if mention.expression and not is_bare(mention.expression):
            own = firsts[mention.target]
            own.setdefault(rounds.get(mention.message.round, len(own) + 1), mention.expression)
    return {picture: [own.get(n, "") for n in range(1, max(own) + 1)] for picture, own in firsts.items()}
