"""Reading the files in labels/. The instructions beside each describe its format."""

import io
import re
from pathlib import Path
from typing import NamedTuple

from more_itertools import chunked

from regnb.corpus import Picture
from regnb.corpus.files import data_folder
from regnb.corpus.photobook.chains import picture_id
from regnb.records.cache import Cache

LABELS = Path(__file__).parents[2] / "labels"
FIRST = 300
"""The first round of training reads the blocks of phrases.txt up to here."""
THIRD, FOURTH = 244, 396
"""The third reads the boards of boards.txt up to `THIRD`, and the fourth goes on. The rest fit the partner's choice."""
TRAINED = Path("outputs/speaker")


class Block(NamedTuple):
    """The labels of one picture."""

    heading: str
    lines: list[list[str]]
    """Each line's key, and then its fields."""

    @property
    def number(self) -> int:
        return int(self.heading.split()[0])

    @property
    def picture(self) -> Picture:
        whole, box = coco(self.number), self.heading.partition("crop")[2].split()
        if not box:
            return whole
        image, buffer = whole.open(), io.BytesIO()
        image.crop([int(edge) * image.width // 100 for edge in box]).save(buffer, "PNG")
        return Picture(self.heading, Cache().file(buffer.getvalue(), ".png"))

    def under(self, *keys: str) -> list[list[str]]:
        return [line for line in self.lines if line[0] in keys]


def coco(number: int) -> Picture:
    name = picture_id(number)
    return Picture(name, data_folder() / "coco" / f"{name}.jpg")


def read_blocks(name: str) -> list[Block]:
    blocks = []
    for text in re.split(r"^# ", (LABELS / name).read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        heading, *lines = text.strip().splitlines()
        keyed = [line.split(":", 1) for line in lines]
        blocks.append(Block(heading, [[key, *map(str.strip, rest.split("|"))] for key, rest in keyed]))
    return blocks


def read_boards() -> list[list[Block]]:
    return list(chunked(read_blocks("boards.txt"), 4))
