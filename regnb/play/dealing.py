"""From what the user gives to boards. A large folder is dealt into boards of pictures that are alike."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from regnb.corpus import SAMPLE, Picture
from regnb.corpus.pictures import read_pictures
from regnb.errors import RegnbError
from regnb.games.boards import load_boards
from regnb.games.game import Board
from regnb.method.listener import unit

BOARD_SIZE, ONE_BOARD, MAX_BOARD_SIZE, MAX_PICTURES = 4, 9, 16, 1000

logger = logging.getLogger("regnb")


def read_source(photos: str, pictures: str | None, size: int | None) -> tuple[list[Board], int]:
    """A folder as one heap, with the size of the boards to deal it into; or ready boards, and 0."""
    path = SAMPLE.parent / "pictures" if photos == "sample" else Path(photos).expanduser()
    if photos.startswith("photobook:") or path.is_file():
        if size is not None:
            raise RegnbError(f"--board-size deals a folder, and {photos} has boards of its own.")
        return load_boards(photos, pictures, chains=False), 0
    heap = tuple(read_pictures(path).values())
    if not 2 <= len(heap) <= MAX_PICTURES:
        raise RegnbError(f"{path} has {len(heap)} picture files, and a game takes 2 to {MAX_PICTURES}.")
    if size is None:
        size = len(heap) if len(heap) <= ONE_BOARD else BOARD_SIZE
    if not 2 <= size <= (most := min(MAX_BOARD_SIZE, len(heap))):
        raise RegnbError(f"--board-size is {size}; for {path} it must be from 2 to {most}.")
    return [Board("heap", heap)], size


def deal(heap: Sequence[Picture], size: int, embed: Callable[[Sequence[Picture]], np.ndarray]) -> list[Board]:
    """The most alike pictures make the first board, and so on. Copies, and the few that are left, stay out."""
    distinct = sorted({picture.appearance(): picture for picture in reversed(heap)}.values(), key=heap.index)
    if len(distinct) < 2:
        raise RegnbError("The pictures are all copies of one, so no words could tell them apart.")
    groups = _groups(unit(embed(distinct)), size) if len(distinct) > size else [range(len(distinct))]
    boards = [Board(f"board{n}", tuple(distinct[place] for place in group)) for n, group in enumerate(groups, 1)]
    if out := sorted(picture.id for picture in set(heap).difference(*(board.pictures for board in boards))):
        logger.warning("Left out, as copies or as too few for one more board: %s.", ", ".join(out))
    return boards


def _groups(vectors: np.ndarray, size: int) -> list[Sequence[int]]:
    cosines, left, groups = vectors @ vectors.T, np.arange(len(vectors)), list[Sequence[int]]()
    while len(left) >= size:
        among = cosines[np.ix_(left, left)]
        nearest = np.argpartition(-among, size - 1, axis=1)[:, :size]  # [pictures left, size]
        tightest = nearest[np.take_along_axis(among, nearest, axis=1).sum(axis=1).argmax()]
        groups.append(sorted(left[tightest]))
        left = np.delete(left, tightest)
    return groups
