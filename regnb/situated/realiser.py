"""From a frame and a scene to words."""

from dataclasses import dataclass

from regnb.errors import RegnbError
from regnb.situated.frames import Frame
from regnb.situated.modifiers import Modifier, modifiers
from regnb.situated.scene import Scene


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
