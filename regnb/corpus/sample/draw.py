"""Draws the sample's pictures: `python -m regnb.corpus.sample.draw`."""

from pathlib import Path

from PIL import Image, ImageDraw

COLOURS = {"red": "#d62828", "blue": "#1d4ed8", "yellow": "#ffd60a", "green": "#1b9e3e", "black": "#1b1b1b"}
SKY, GRASS, SEA, WOOD = "#dff1fb", "#b9d99b", "#7cc0e0", "#6b4423"


def house(pen: ImageDraw.ImageDraw, colour: str) -> None:
    pen.rectangle((0, 740, 1000, 1000), GRASS)
    pen.rectangle((640, 180, 720, 350), "#777777")
    pen.rectangle((190, 420, 810, 850), colour)
    pen.polygon([(120, 430), (500, 130), (880, 430)], "#555555")
    pen.rectangle((435, 610, 565, 850), WOOD, "white", 10)
    for left in (245, 615):
        pen.rectangle((left, 510, left + 140, 660), SKY, "white", 14)
        pen.line((left + 70, 510, left + 70, 660), "white", 10)
        pen.line((left, 585, left + 140, 585), "white", 10)


def boat(pen: ImageDraw.ImageDraw, colour: str) -> None:
    pen.rectangle((0, 770, 1000, 1000), SEA)
    pen.line((490, 80, 490, 720), WOOD, 18)
    pen.polygon([(510, 100), (510, 650), (840, 650)], colour)
    pen.polygon([(470, 190), (470, 650), (200, 650)], colour)
    pen.polygon([(120, 700), (880, 700), (750, 850), (250, 850)], colour)
    for left in (340, 475, 610):
        pen.ellipse((left, 745, left + 50, 795), "white")


def balloon(pen: ImageDraw.ImageDraw, colour: str) -> None:
    pen.rectangle((0, 940, 1000, 1000), GRASS)
    pen.ellipse((210, 60, 790, 620), colour)
    pen.polygon([(268, 505), (732, 505), (570, 710), (430, 710)], colour)
    for inset in (90, 210):
        pen.ellipse((210 + inset, 60, 790 - inset, 700), None, "white", 5)
    pen.line((435, 710, 450, 800), WOOD, 8)
    pen.line((565, 710, 550, 800), WOOD, 8)
    pen.rectangle((435, 800, 565, 890), WOOD)


if __name__ == "__main__":
    for draw, left_out in ((house, "black"), (boat, "blue"), (balloon, "black")):
        for number, name in enumerate((name for name in COLOURS if name != left_out), start=1):
            picture = Image.new("RGB", (1000, 1000), SKY)
            draw(ImageDraw.Draw(picture), COLOURS[name])
            small = picture.resize((256, 256), Image.Resampling.LANCZOS).quantize(64)
            small.save(Path(__file__).parent / "pictures" / f"{draw.__name__}{number}.png", optimize=True)
