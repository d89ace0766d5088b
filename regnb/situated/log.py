"""A log: who referred to what, while the listener moved through a changing world."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter

from regnb.errors import RegnbError
from regnb.situated.scene import FIELD_OF_VIEW, Pose, Scene, Thing

GIVER, FOLLOWER = "giver", "follower"
KINDS = ("single", "set", "vague", "abandoned", "empty")


@dataclass(frozen=True)
class Reference:
    """A noun phrase and the objects that it refers to."""

    id: str
    time: float
    role: str
    speaker: str
    text: str
    objects: tuple[str, ...]
    kind: str = "single"
    word: float | None = None
    """How many words both speakers had said before it."""
    found: float | None = None
    """When the follower showed that they had found the object."""
    rule: str = ""
    """What derived the link, where nobody annotated it."""
    history_only: bool = False


@dataclass(frozen=True)
class Change:
    """An object appears or moves; without a `thing`, it is gone."""

    time: float
    id: str
    thing: Thing | None


@dataclass(frozen=True)
class Episode:
    """One dialogue. Each sequence is in order of time, and a pose or a change holds until the next."""

    id: str
    references: tuple[Reference, ...] = field(repr=False)
    poses: tuple[tuple[float, Pose], ...] = field(repr=False)
    changes: tuple[Change, ...] = field(repr=False)

    def scene(self, time: float, field_of_view: float = FIELD_OF_VIEW) -> Scene:
        latest = {change.id: change.thing for change in self.changes if change.time <= time}
        return Scene(self.pose(time), [thing for thing in latest.values() if thing], field_of_view)

    def left_room(self, start: float, end: float) -> bool:
        """Whether the listener changed rooms between two times, even if they came back."""
        return self._doors_passed[self._pose_at(end)] > self._doors_passed[self._pose_at(start)]

    def pose(self, time: float) -> Pose:
        return self.poses[self._pose_at(time)][1]

    @cached_property
    def _doors_passed(self) -> list[int]:
        return list(accumulate((a.room != b.room for (_, a), (_, b) in pairwise(self.poses)), initial=0))

    def _pose_at(self, time: float) -> int:
        return max(0, bisect_right(self.poses, time, key=itemgetter(0)) - 1)


@dataclass(frozen=True)
class Log:
    name: str
    episodes: tuple[Episode, ...] = field(repr=False)
    spatial: bool = True
    """False where the poses tell only the room, and the objects have no place."""

    def scene(self, mention: str, field_of_view: float = FIELD_OF_VIEW) -> Scene:
        """The world at the moment of a mention."""
        if not self.spatial:
            raise RegnbError(f"{self.name} has no positions, so it has no scenes.")
        for episode in self.episodes:
            for reference in episode.references:
                if reference.id == mention:
                    return episode.scene(reference.time, field_of_view)
        raise RegnbError(f"{self.name} has no mention {mention!r}.")
