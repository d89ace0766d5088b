"""What the neural stages share: devices, loading, adapters, LoRA training, decoding and the chat service."""

import logging
from dataclasses import dataclass

from regnb.errors import RegnbError
from regnb.settings import Settings

# peft imports bitsandbytes, which warns about an optional 4-bit kernel whether or not NF4 is in use.
logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of one LoRA training."""

    rate: float = Settings.speaker_rate
    epochs: int = 1
    batch_size: int = 4
    accumulation: int = 1
    """How many batches make one step."""
    rank: int = 16
    alpha: int = 32
    dropout: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("rate", "epochs", "batch_size", "accumulation", "rank", "alpha"):
            if not getattr(self, name) > 0:
                raise RegnbError(f"{name} is {getattr(self, name)}; it must be above 0.")
        if not 0 <= self.dropout < 1:
            raise RegnbError(f"dropout is {self.dropout}; it must be at least 0 and below 1.")


# Chosen with the cars held out; book/tuning.yml has the comparison.
SPEAKER_RECIPE = Recipe(rate=Settings.speaker_rate, epochs=Settings.speaker_epochs)
DESCRIBER_RECIPE = Recipe(rate=Settings.describer_rate, epochs=Settings.describer_epochs)
