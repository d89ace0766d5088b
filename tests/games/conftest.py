import pytest
from PIL import Image

from regnb import Reply

COLOURS = {"red": (200, 0, 0), "green": (0, 200, 0), "blue": (0, 0, 200), "white": (255, 255, 255)}


class Colours:
    """A player for boards of plain colours, which keeps all that it is given in `told`."""

    told = []

    def __init__(self, pictures):
        self.told.append(pictures)
        pixels = {number: Image.open(path).getpixel((0, 0)) for number, path in pictures.items()}
        self.numbers = {name: number for name in COLOURS for number in pixels if pixels[number] == COLOURS[name]}

    def reply(self, message, target=None):
        self.told.append((message, target))
        if target:
            return next(f"the {name} one" for name, number in self.numbers.items() if number == target)
        return Reply(pick=next(number for name, number in self.numbers.items() if name in message))

    def outcome(self, meant, picked):
        self.told.append((meant, picked))


@pytest.fixture
def colours():
    return type("Colours", (Colours,), {"told": []})


@pytest.fixture
def board(tmp_path):
    (tmp_path / "photos").mkdir()
    for name, colour in COLOURS.items():
        Image.new("RGB", (40, 30), colour).save(tmp_path / "photos" / f"{name}.png")
    return tmp_path / "photos"
