"""The boards of a folder, of PhotoBook or of a user's table, with what people called their pictures."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from regnb.corpus import Corpus, Mention, Picture, is_bare, load_corpus
from regnb.corpus.photobook.chains import BOARDS, picture_id, read_chains, without_doubtful
from regnb.corpus.photobook.games import photographs
from regnb.corpus.pictures import read_pictures
from regnb.errors import RegnbError
from regnb.games.game import Board

MAX_PICTURES = 100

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
    for picture in {picture for board in found for picture in board.pictures}:
        picture.verify()
    return found


def _of_photobook(part: str, folder: Path | None, with_chains: bool) -> list[Board]:
    listed, on_disk = json.loads(BOARDS.read_bytes()), photographs(folder)
    if part not in listed:
        raise RegnbError(f"PhotoBook has no boards {part!r}. There are photobook:dev and photobook:test.")
    by_game = defaultdict(list)
    for mention in without_doubtful(read_chains(part, pictures=folder)).targets if with_chains else ():
        by_game[mention.target, mention.dialogue].append(mention.expression)
    by_picture = defaultdict(list)
    for (picture, _), chain in by_game.items():
        by_picture[picture].append(chain)
    # One of the longest, which is the same whatever the run's seed.
    chains = {p: max(random.Random(p.id).sample(own, len(own)), key=len) for p, own in by_picture.items()}
    boards = [tuple(on_disk.get(name, Picture(name)) for name in map(picture_id, four)) for four in listed[part]]
    return [
        Board(f"{part}{n}", pictures, {picture: chains[picture] for picture in pictures if picture in chains})
        for n, pictures in enumerate(boards, 1)
    ]


def _of_corpus(corpus: Corpus) -> list[Board]:
    """A board for each context of each dialogue whose pictures are all there."""
    boards = []
    targets = defaultdict(list)
    for mention in corpus.targets:
        targets[mention.dialogue, frozenset(mention.context)].append(mention)
    for dialogue in (dialogue for dialogue in corpus.dialogues if dialogue.pictured):
        contexts = {frozenset(message.context): message.context for message in dialogue.messages}
        for n, (shown, context) in enumerate(contexts.items(), 1):
            name = dialogue.id if len(contexts) == 1 else f"{dialogue.id}.{n}"
            boards.append(Board(name, context, _chains(targets[dialogue, shown])))
    return boards


def _chains(mentions: Iterable[Mention]) -> dict[Picture, list[str]]:
    """Each picture's descriptions in order: the first of each round, where the table has rounds."""
    firsts: dict[Picture, dict[object, str]] = defaultdict(dict)
    for mention in mentions:
        if mention.expression and not is_bare(mention.expression):
            firsts[mention.target].setdefault(mention.message.round or mention, mention.expression)
    return {picture: list(own.values()) for picture, own in firsts.items()}
