"""Quick players for boards of plain colours, which servers import as `plain_players:Colours`."""

import threading

from PIL import Image

from regnb.corpus import Reply

COLOURS = {"red": (200, 0, 0), "green": (0, 200, 0), "blue": (0, 0, 200), "white": (255, 255, 255)}


def colour_of(file):
    pixel = Image.open(file).convert("RGB").getpixel((0, 0))
    return min(COLOURS, key=lambda name: sum(abs(a - b) for a, b in zip(COLOURS[name], pixel, strict=True)))


class Colours:
    """It asks up to three times if it hears no colour, and drops all but the colour for a picture that it has met."""

    def __init__(self, pictures):
        self.colours = {number: colour_of(path) for number, path in pictures.items()}
        self.chances, self.names, self._asked, self._met = {}, {number: [] for number in pictures}, 0, set()

    def reply(self, message, target=None):
        if target:
            self.names[target].append(self.colours[target])
            return self.colours[target] if target in self._met else f"the {self.colours[target]} one"
        heard = [number for number, colour in self.colours.items() if colour in message]
        self.chances = {number: float(number in heard) for number in self.colours}
        if not heard and self._asked < 3:
            self._asked += 1
            return Reply("Which colour?")
        self.names[(heard or ["1"])[0]].append(message)
        return Reply(pick=(heard or ["1"])[0])

    def outcome(self, meant, picked):
        self._asked, self._met = 0, self._met | {meant}


class Other(Colours):
    pass


class Looker(Colours):
    looked = []

    def look(self, pictures):
        self.looked.extend(self.colours[number] for number in pictures)


class Fragile(Colours):
    def reply(self, message, target=None):
        if "boom" in message:
            raise ValueError("out of order")
        if "exit" in message:
            raise SystemExit
        if "mumble" in message:
            return Reply(pick="none")
        return super().reply(message, target)


class Hanging(Colours):
    """It waits for `go` if it is told to."""

    go = threading.Event()

    def reply(self, message, target=None):
        if "wait" in message:
            self.go.wait()
        return super().reply(message, target)
