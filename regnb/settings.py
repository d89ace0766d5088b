"""What an experiment can set, with each default in its one home. Notebooks' parameters and flags share these names."""

import re
from collections.abc import Sequence
from dataclasses import field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError
from pydantic.dataclasses import dataclass

from regnb.errors import RegnbError

Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Rate = Annotated[float, Field(gt=0)]
Precision = Literal["auto", "float32", "bfloat16", "nf4"]

SERVICE = "openai:"
JUDGES_LISTENER = "google/siglip2-base-patch16-224"
JUDGES_DESCRIBER = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROUNDS = 6  # of a game


@dataclass(frozen=True, kw_only=True, config=ConfigDict(allow_inf_nan=False))
class Settings:
    """The defaults run on a laptop's CPU."""

    held_out: str | tuple[str, ...] = ""
    """The sets to score, which training and support examples leave alone. Empty for all."""
    mentions: Count = 0
    """How many targets to score. 0 for all."""

    speaker: str | Path = "HuggingFaceTB/SmolVLM-256M-Instruct"
    speaker_adapter: str | Path = "unseen"
    """`unseen` is the shipped adapter if it never saw the held-out sets, and else `train`."""
    speaker_epochs: Positive = 1
    speaker_rate: Rate = 1e-3
    speaker_recipe: dict[str, Any] = field(default_factory=dict)
    speaker_precision: Precision | Literal[""] = ""
    training_mentions: Count = 0
    shots: Count = 0
    beam_width: Positive = 6
    length_penalty: float = 0.0

    describer: str | Path = "google/flan-t5-base"
    describer_adapter: str | Path = "unseen"
    describer_epochs: Positive = 1
    describer_rate: Rate = 1e-3
    describe: Literal["all", "pronouns"] = "all"
    """Which candidates the describer spells out. The rest are heard as they stand."""
    listener: str | Path = "google/siglip-base-patch16-224"
    weight: Annotated[float, Field(ge=0, le=1)] = 2 / 3

    partner_speaker: str | Path = ""
    """The partner's own. Left empty, it is `speaker` if that was changed, and else the partner's default."""
    experience: str | Path | tuple[str | Path, ...] = ""
    """Earlier games for the partner to learn from."""
    weights: str | Path = ""
    """A folder of the partner's weights, in the place of the shipped ones."""

    judge: str | Path = "following"
    judge_describer: str | Path = ""

    service_url: str = ""
    """The address for every `openai:MODEL`. Empty for `OPENAI_BASE_URL`, or else OpenAI's own."""
    service_options: str | dict[str, Any] = ""
    """What goes into every request to a service, as a mapping or as JSON."""
    service_budget: Count = 5_000_000
    """How many tokens one stage may send for one system and fold."""

    window: Count = 7
    training_window: Count | None = None
    """The window that adapters are trained with, if it is not `window`."""
    seed: Count = 0
    allow_seen: bool = False
    device: str = "auto"
    precision: Precision = "auto"
    unit: Literal["dialogue", "mention"] = "dialogue"


NAMES = [setting.name for setting in fields(Settings)]

# Table 6. The paper's describer can no longer be trained, and its listener needs code from the model hub.
PAPER: dict[str, Any] = {
    "speaker": "HuggingFaceM4/idefics-80b",
    "speaker_precision": "nf4",
    "speaker_adapter": "train",
    "speaker_rate": 7e-5,
    "speaker_recipe": {"batch_size": 1, "accumulation": 4, "rank": 16, "alpha": 32, "dropout": 0.1},
    "rates": [7e-5],
    "methods": ["qlora"],
}
PRESETS: dict[str, dict[str, Any]] = {
    "laptop": {"rates": [4e-4, 1e-3], "methods": ["lora", "qlora"]},
    "fast": {"describe": "pronouns"},
    "paper": PAPER,
}


def changed(settings: Settings, **changes: Any) -> Settings:
    """Other settings, checked. A misspelt or ill-typed one is named."""
    if unknown := [name for name in changes if name not in NAMES]:
        raise RegnbError(f"There is no setting {unknown[0]!r}. {suggestion(unknown[0], NAMES)}")
    try:
        return replace(settings, **changes)
    except ValidationError as error:
        first = error.errors()[0]
        raise RegnbError(f"{first['loc'][0]} is {first['input']!r}: {first['msg']}.") from error


def suggestion(name: str, known: Sequence[str]) -> str:
    nearest = get_close_matches(name, known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"There are {', '.join(known)}."


def is_served(name: str | Path) -> bool:
    return str(name).startswith(SERVICE)


def served_at(name: str | Path) -> tuple[str, str | None]:
    """The model of `openai:MODEL`, and the address of `openai:MODEL@ADDRESS`, which has a service of its own."""
    model, *address = re.split(r"@(?=https?://)", str(name).removeprefix(SERVICE), maxsplit=1)
    return model, address[0] if address else None


def split_names(typed: str | Sequence[str]) -> list[str]:
    return [name.strip() for name in typed.split(",") if name.strip()] if isinstance(typed, str) else list(typed)
