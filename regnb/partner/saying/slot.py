"""The place in a message of ours where words for a picture are wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from regnb.corpus import Picture
from regnb.partner import english
from regnb.partner.english import content
from regnb.partner.hearing.hearer import Hearer
from regnb.partner.memory.state import Heard, Miss

RIVALS = 3


@dataclass
class Slot:
    """The place after `lead`. `hearer` is a copy that has heard the lead."""

    hearer: Hearer
    lead: str
    target: Picture
    descriptions: Sequence[str] = ()
    """The user's own, which take the place of the speaker's."""
    alone: bool = False
    """Whether the words are all that the message is for, as in a game."""
    offered: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """What we have lately offered for pictures."""

    @cached_property
    def place(self) -> int:
        return self.hearer.memory.place(self.target.id)

    @cached_property
    def miss(self) -> Miss:
        """What has not worked. To ask what somebody means, their own words are no use either."""
        memory, talk = self.hearer.memory, self.hearer.memory.talk
        miss = memory.misses.get(self.place, Miss())
        unclear = talk and not talk.last.ours and (talk.waiting or english.GUESSING.search(self.lead))
        return Miss(miss.rivals, miss.tried | talk.words) if talk and unclear else miss

    @cached_property
    def names(self) -> list[Heard]:
        """What the picture has been called, other than by what it is not."""
        own = [name for name in self.hearer.memory.standing_names() if name.place == self.place]
        return [name for name in own if name.affirmed and not english.OTHER.search(name.text)]

    @cached_property
    def rivals(self) -> list[Picture]:
        """The pictures that were taken for the target, and then those in play that look most like it."""
        memory = self.hearer.memory
        likeness = memory.vectors @ memory.vectors[self.place - 1]
        alike = [place for place in np.argsort(-likeness) + 1 if memory.in_play[place]]
        places = dict.fromkeys([*sorted(self.miss.rivals), *alike])
        return [memory.seen[place - 1] for place in places if place and place != self.place][:RIVALS]

    def has_failed(self, words: str) -> bool:
        """Whether the words were denied, have been missed, or are already on offer for another picture."""
        stems, memory = content(words), self.hearer.memory
        return bool(
            stems & memory.untrue.get(self.place, frozenset())
            or (self.miss.tried and stems <= self.miss.tried)
            or self.hearer.experience.of(self.target).balance[stems] < 0
            or self.offered.get(words, (self.target.id,)) != (self.target.id,)
        )

    def phrased(self, words: str) -> str:
        """With an article, unless the lead ends in one."""
        bare = english.undetermined(words)
        return bare if english.DETERMINED.search(self.lead) else english.definite(bare)
