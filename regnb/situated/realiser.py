"""From a frame and a scene to words, by what can be said of the target from the listener's point of view."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from regnb.errors import RegnbError
from regnb.situated.frames import Frame
from regnb.situated.scene import Pose, Scene, Thing

# Two things closer than this along an axis are level: about three degrees, or a twentieth of the distance.
MARGIN = 0.05
ORDINALS = ("second", "third", "fourth", "fifth")
ENDS = {
    "left": ("leftmost", "on the left"),
    "right": ("rightmost", "on the right"),
    "top": ("top", "at the top"),
    "bottom": ("bottom", "at the bottom"),
    "near": ("nearest", "nearest to you"),
    "far": ("farthest", "farthest from you"),
}
Places = dict[Thing, float]


class Modifier(NamedTuple):
    before: str
    after: str
    fits: Sequence[Thing]


def modifiers(scene: Scene, target: Thing, pool: Sequence[Thing]) -> Iterator[Modifier]:
    """Every modifier that is true of the target among `pool`, the plainest first."""
    groups = {"": pool}
    if target.colour:
        groups[target.colour] = [thing for thing in pool if thing.colour == target.colour]
        yield Modifier(target.colour, "", groups[target.colour])
    compared = len(pool) > 1 and target in scene.visible
    for way in (_ends, _corners, _ranks, _direction) if compared else (_direction,):
        for colour, group in groups.items():
            for before, after, fits in way(scene, target, group):
                yield Modifier(f"{before} {colour}".strip(), after, fits)


def _ends(scene: Scene, target: Thing, group: Sequence[Thing]) -> Iterator[Modifier]:
    for end, places in _axes(scene.pose, target, group).items():
        if target in (fits := _first(places)):
            adjective, phrase = ENDS[end]
            yield from (Modifier("", phrase, fits), Modifier(adjective, "", fits))


def _corners(scene: Scene, target: Thing, group: Sequence[Thing]) -> Iterator[Modifier]:
    axes = _axes(scene.pose, target, group)
    for end in ("top", "bottom"):
        level = _first(axes[end])
        for side in ("left", "right", "near", "far"):
            if target in (fits := _first({thing: axes[side][thing] for thing in level})):
                yield Modifier(ENDS[side][0], ENDS[end][1], fits)


def _ranks(scene: Scene, target: Thing, group: Sequence[Thing]) -> Iterator[Modifier]:
    """Counting from the nearer end, where no two things up to the target are level."""
    axes, ranks = _axes(scene.pose, target, group), {}
    for end in ("left", "right", "top", "bottom"):
        places, counted = dict(axes[end]), []
        while target not in counted and len(first := _first(places)) == 1:
            counted += first
            del places[first[0]]
        if target in counted[1 : len(ORDINALS) + 1]:
            ranks[end] = len(counted)
    if ranks and len(group) == 3:
        yield Modifier("", "in the middle", [target])
    for end in sorted(ranks, key=ranks.__getitem__):
        yield Modifier(ORDINALS[ranks[end] - 2], f"from the {end}", [target])


def _direction(scene: Scene, target: Thing, group: Sequence[Thing]) -> Iterator[Modifier]:
    phrase = _whereabouts(scene, target)
    yield Modifier("", phrase, [thing for thing in group if _whereabouts(scene, thing) == phrase])


def _whereabouts(scene: Scene, thing: Thing) -> str:
    if thing not in scene.nearby:
        return "in another room"
    ahead, left, up = scene.pose.locate(thing)
    ways = {"in front of you": ahead, "behind you": -ahead, "to your left": left, "to your right": -left}
    ways |= {"above you": up, "below you": -up}
    return max(ways, key=ways.__getitem__)


def _axes(pose: Pose, target: Thing, group: Sequence[Thing]) -> dict[str, Places]:
    """How far each thing is from each end of the group, in units in which `MARGIN` is just noticeable."""
    scale, axes = pose.distance(target) or 1.0, {end: Places() for end in ENDS}
    for thing in group:
        ahead, left, up = pose.locate(thing)
        # Depth is harder to judge than the other two.
        bearing, height, depth = math.atan2(left, ahead), up / scale, math.hypot(ahead, left) / scale / 2
        for end, place in zip(ENDS, (-bearing, bearing, -height, height, depth, -depth), strict=True):
            axes[end][thing] = place
    return axes


def _first(places: Places) -> list[Thing]:
    least = min(places.values())
    return [thing for thing, place in places.items() if place < least + MARGIN]


@dataclass(frozen=True)
class Realisation:
    text: str
    rivals: tuple[str, ...]
    """The other things that the words fit, by the scene alone. The dialogue may still make "it" clear."""

    @property
    def singles_out(self) -> bool:
        return not self.rivals


def realise(frame: Frame | str, scene: Scene, target: str) -> Realisation:
    """Words with that frame for the thing whose id is `target`.

    The modifier is the plainest that singles the target out, or else the one that leaves the fewest rivals.
    """
    frame, thing = Frame.parse(str(frame)), scene[target]
    if not frame.well_formed:
        raise RegnbError(f"No English phrase has the frame {frame}.")
    # A listener who cannot see the target has to look around, and may then see anything.
    pool = scene.visible if thing in scene.visible else scene.things
    pool = [other for other in pool if frame.head != "noun" or other.category == thing.category]
    options = list(modifiers(scene, thing, pool)) if frame.mod == "yes" else [Modifier("", "", pool)]
    if frame.head == "none":
        options = [option for option in options if option.before] or options
    best = min(options, key=lambda option: len(option.fits))
    return Realisation(_words(frame, best, thing.category), tuple(other.id for other in best.fits if other != thing))


def _words(frame: Frame, modifier: Modifier, noun: str) -> str:
    # "The red" can do without a head, but "the behind you" cannot.
    unsaid = "one" if modifier.after and not modifier.before else ""
    head = {"noun": noun, "none": unsaid}.get(frame.head, frame.head)
    rest = " ".join(filter(None, (modifier.before, head, modifier.after)))
    det = "" if frame.det == "none" else frame.det
    if det == "a":
        det = "another" if frame.head != "noun" and not modifier.before else "an" if rest[0] in "aeiou" else "a"
    return f"{det} {rest}".strip()
