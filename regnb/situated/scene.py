"""One moment of a world: where the listener stands and looks, and what is there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from regnb.errors import RegnbError

FIELD_OF_VIEW = 100.0


@dataclass(frozen=True)
class Thing:
    """An object, with x and y on the floor and z up. Things of one category and colour look the same."""

    id: str
    category: str
    x: float
    y: float
    z: float = 0.0
    colour: str = ""
    room: str = ""

    @property
    def look(self) -> str:
        return f"{self.colour} {self.category}".strip()


@dataclass(frozen=True)
class Pose:
    """The listener's eye. `heading` is in degrees from the x axis towards the y axis, and `pitch` in degrees up."""

    x: float
    y: float
    heading: float
    z: float = 0.0
    pitch: float = 0.0
    room: str = ""

    def locate(self, thing: Thing) -> tuple[float, float, float]:
        """How far ahead of the listener, to their left and above their eye a thing is."""
        cos, sin = math.cos(math.radians(self.heading)), math.sin(math.radians(self.heading))
        x, y = thing.x - self.x, thing.y - self.y
        return x * cos + y * sin, y * cos - x * sin, thing.z - self.z

    def distance(self, thing: Thing) -> float:
        return math.hypot(*self.locate(thing))

    def angle(self, thing: Thing) -> float:
        """Degrees between the gaze and the thing's centre, from 0 to 180."""
        ahead, left, up = self.locate(thing)
        cos, sin = math.cos(math.radians(self.pitch)), math.sin(math.radians(self.pitch))
        return math.degrees(math.atan2(math.hypot(left, up * cos - ahead * sin), ahead * cos + up * sin))


@dataclass(frozen=True)
class Scene:
    """`field_of_view` is the full width of the cone that the listener sees, in degrees."""

    pose: Pose
    things: Sequence[Thing]
    field_of_view: float = FIELD_OF_VIEW

    def __post_init__(self) -> None:
        if not 0 < self.field_of_view <= 360:
            raise RegnbError(f"field_of_view is {self.field_of_view}; it must be above 0 and at most 360 degrees.")
        if len({thing.id for thing in self.things}) < len(self.things):
            raise RegnbError("Two things in the scene have the same id.")

    def __getitem__(self, name: str) -> Thing:
        for thing in self.things:
            if thing.id == name:
                return thing
        raise RegnbError(f"The scene has no thing {name!r}.")

    @cached_property
    def nearby(self) -> tuple[Thing, ...]:
        """What no wall hides: all but the things that are known to be in another room."""
        return tuple(thing for thing in self.things if not self.pose.room or thing.room in ("", self.pose.room))

    @cached_property
    def visible(self) -> tuple[Thing, ...]:
        """What is in the field of view. Things do not hide each other."""
        # Rounded, so that a thing on the very edge stays there when the scene is turned.
        return tuple(thing for thing in self.nearby if round(self.pose.angle(thing), 6) <= self.field_of_view / 2)
