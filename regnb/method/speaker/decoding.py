"""How a speaker's beam is filled. Its greedy answer is the same under each."""

from dataclasses import dataclass
from typing import Any

from regnb.corpus import Mention
from regnb.method.speaker.prompts import rivals_of
from regnb.records.cache import digest
from regnb.settings import Settings, changed


@dataclass(frozen=True)
class Decoding:
    kind: str
    temperature: float
    contrast: float
    seed: int

    def __post_init__(self) -> None:
        changed(Settings(), decoding=self.kind, temperature=self.temperature, contrast=self.contrast)  # checks them

    def __str__(self) -> str:
        """The end of a speaker's name."""
        sample = f",sample,temperature={self.temperature:g},seed={self.seed}"
        return {"beam": "", "sample": sample, "contrastive": f",contrastive={self.contrast:g}"}[self.kind]

    def options(self, mention: Mention) -> dict[str, Any]:
        """For `BeamSearch`. Each mention has a seed of its own, so its samples do not depend on the others."""
        if self.kind == "sample":
            return {"temperature": self.temperature, "seed": int(digest(self.seed, mention.id)[:8], 16)}
        if self.kind == "contrastive" and self.contrast:
            return {"contrast": self.contrast, "rivals": rivals_of(mention)}
        return {}
