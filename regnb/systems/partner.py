"""The partner, which replays a corpus's raw text up to each mention."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from regnb.corpus import Corpus, Mention
from regnb.settings import Settings
from regnb.stages import Stages


@dataclass(frozen=True)
class Replaying:
    """It reads no links, unless it is `told` those of the earlier mentions, which shows what its hearing costs."""

    stages: Stages
    told: bool = False
    needs_pictures = guided = True

    def choose(self, corpus: Corpus, mentions: Sequence[Mention]) -> pd.DataFrame:
        from regnb.partner.measures import say_corpus  # loads torch
        from regnb.partner.parts import shared_parts
        from regnb.partner.shipped import refuse_seen

        if not self.stages.settings.allow_seen:
            refuse_seen(mention.dialogue for mention in mentions)
        return say_corpus(corpus, mentions, shared_parts(self.stages.settings.device, None), self.told)


def replaying(stages: Stages, told: bool = False) -> Replaying:
    """The partner's weights were fitted for the default listener, so it hears with that one whatever the settings."""
    return Replaying(stages.varied(listener=Settings.listener), told)
