"""What an experiment can set, with each default in its one home. Notebooks' parameters and flags share these names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError, ValidationInfo, model_validator
from pydantic.dataclasses import dataclass

from regnb.errors import RegnbError

Count = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Rate = Annotated[float, Field(gt=0)]
Precision = Literal["auto", "float32", "bfloat16", "nf4"]

SERVICE = "openai:"
JUDGES_LISTENER = "google/siglip2-base-patch16-224"
JUDGES_DESCRIBER = "HuggingFaceTB/SmolLM2-135M-Instruct"
FOLLOWING = "following-2"  # the default judge's version, by which results name it
ROUNDS = 6  # of a game
METHODS = {"speaker": "propose", "describer": "describe", "listener": "embed_texts", "judge": "weigh"}


def with_method(thing: Any, method: str) -> Any:
    """The object, or a new one of that class."""
    if not callable(getattr(thing, method, None)):
        kind = repr(thing) if isinstance(thing, str | type | None) else f"A {type(thing).__name__}"
        raise RegnbError(f"{kind} has no method `{method}`. Give an object that has, such as one from the manual.")
    return thing() if isinstance(thing, type) else thing


def is_own(model: object) -> bool:
    """Whether it is the model itself, and not its name."""
    return not isinstance(model, str | Path)


def _checked(model: Any, setting: ValidationInfo) -> Any:
    return with_method(model, METHODS[str(setting.field_name)]) if is_own(model) else model


# As flags, these take one word. In Python they take more.
Model = Annotated[Any, AfterValidator(_checked)]
Sets = Annotated[Any, AfterValidator(TypeAdapter(str | tuple[str, ...]).validate_python)]
Tables = Annotated[Any, AfterValidator(TypeAdapter(str | Path | tuple[str | Path, ...]).validate_python)]


@dataclass(frozen=True, kw_only=True, config=ConfigDict(allow_inf_nan=False))
class Settings:
    """The defaults run on a laptop's CPU. In Python, a speaker, describer, listener or judge may also be an object.

    Args:
        held_out: The sets to score, which training and support examples leave alone. Empty for all.
        mentions: How many targets to score, evenly spread. 0 for all.
        speaker: A chat model with vision, by hub name or folder, or openai:MODEL.
        speaker_adapter: A folder, `none`, `train`, or `auto` for the shipped one. `unseen` is the shipped one if it
            never saw the held-out sets, and else `train`.
        speaker_recipe: Other fields of `Recipe`, for training.
        speaker_precision: The speaker's, if it is not `precision`.
        training_mentions: How many the speaker trains on. 0 for all.
        shots: How many solved examples the speaker is shown, in place of an adapter.
        length_penalty: 0 ranks beams by probability, and 1 by probability per token.
        decoding: How the candidates are found. `contrastive` prefers tokens that fit the target, and no distractor.
        temperature: For `sample`.
        contrast: For `contrastive`, the weight of that preference.
        rivals: Show the distractors too, to a served speaker or one without an adapter.
        prompt: A template in the place of ours, with the fields {dialogue}, {picture} and {rivals}.
        describer: A text model, by hub name or folder, or openai:MODEL, or `none`.
        describer_adapter: As for the speaker.
        describe: Which candidates the describer spells out. The rest are heard as they stand.
        listener: A dual encoder, by hub name or folder, or open_clip:ARCHITECTURE/TAG.
        weight: Of TIM, against ITM.
        partner_speaker: The partner's own. Left empty, it is `speaker` if that was changed.
        experience: Earlier games for the partner to learn from.
        weights: A folder of the partner's weights, in the place of the shipped ones.
        judge: following, describing, bare, none, a listener's model, openai:MODEL or module:object.
        judge_describer: A describer to put before the judge's listener.
        service_url: The address for every openai:MODEL. Empty for `OPENAI_BASE_URL`, or else OpenAI's own.
        service_options: What goes into every request to a service, as a mapping or as JSON.
        service_budget: How many tokens one stage may send for one system and fold.
        window: How many earlier messages the models see.
        training_window: The window that adapters are trained with, if it is not `window`.
        allow_seen: Score models on dialogues that they learned from.
        device: auto, cpu, mps, cuda or cuda:N.
        unit: What the intervals count.
    """

    held_out: Sets = ""
    mentions: Count = 0

    speaker: Model = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
    speaker_adapter: str | Path = "unseen"
    speaker_epochs: Positive = 1
    speaker_rate: Rate = 1e-3
    speaker_recipe: dict[str, Any] = field(default_factory=dict)
    speaker_precision: Precision | Literal[""] = ""
    training_mentions: Count = 0
    shots: Count = 0
    beam_width: Positive = 6
    length_penalty: float = 0.0
    decoding: Literal["beam", "sample", "contrastive"] = "beam"
    temperature: Rate = 1.0
    contrast: Annotated[float, Field(ge=0)] = 1.0
    rivals: bool = False
    prompt: str = ""

    describer: Model = "google/flan-t5-base"
    describer_adapter: str | Path = "unseen"
    describer_epochs: Positive = 1
    describer_rate: Rate = 1e-3
    describe: Literal["all", "pronouns"] = "all"
    listener: Model = "google/siglip-base-patch16-224"
    weight: Annotated[float, Field(ge=0, le=1)] = 2 / 3

    partner_speaker: str | Path = ""
    experience: Tables = ""
    weights: str | Path = ""

    judge: Model = "following"
    judge_describer: str | Path = ""

    service_url: str = ""
    service_options: Any = ""
    service_budget: Count = 5_000_000

    window: Count = 7
    training_window: Count | None = None
    seed: Count = 0
    allow_seen: bool = False
    device: str = "auto"
    precision: Precision = "auto"
    unit: Literal["dialogue", "mention"] = "dialogue"

    @model_validator(mode="wrap")
    @classmethod
    def _name_a_mistake(cls, values: Any, check: Any) -> Any:
        try:
            return check(values)
        except ValidationError as error:
            first = error.errors()[0]
            raise RegnbError(f"{first['loc'][0]} is {first['input']!r}: {first['msg']}.") from error


NAMES = [setting.name for setting in fields(Settings)]
PROMPTING = ("shots", "rivals", "prompt")
DECODING = ("beam_width", "length_penalty", "decoding", "temperature", "contrast")
# The settings that matter only where a model of that role runs.
ROLES = {
    "speaker": (*(name for name in NAMES if name.startswith("speaker")), *PROMPTING, *DECODING),
    "describer": (*(name for name in NAMES if name.startswith("describe")), "weight"),
    "listener": ("listener",),
    "partner": ("partner_speaker", "experience", "weights"),
}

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
    return replace(settings, **changes)


def used(settings: Settings, roles: Iterable[str]) -> dict[str, Any]:
    """What a table saves of the settings, if only these roles' models ran."""
    unused = {name for role in ROLES.keys() - set(roles) for name in ROLES[role]}
    return stored({name: value for name, value in vars(settings).items() if name not in unused})


def stored(settings: Mapping[str, Any]) -> dict[str, Any]:
    """With the judge's version spelt out, and with a name in place of a model of the user's own and its adapter."""
    own = {role: name_of(settings[role]) for role in METHODS if is_own(settings.get(role, ""))}
    kept = {name: value for name, value in settings.items() if name.removesuffix("_adapter") not in own}
    return kept | own | ({"judge": FOLLOWING} if kept.get("judge") == "following" else {})


def name_of(model: object) -> str:
    """What `str` says of it, if its class defines that, or else the name of its class."""
    return type(model).__name__ if type(model).__str__ is object.__str__ else str(model)


def suggestion(name: str, known: Sequence[str]) -> str:
    nearest = get_close_matches(name, known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"There are {', '.join(known)}."


def is_served(name: object) -> bool:
    return isinstance(name, str) and name.startswith(SERVICE)


def served_at(name: str | Path) -> tuple[str, str | None]:
    """The model of `openai:MODEL`, and the address of `openai:MODEL@ADDRESS`, which has a service of its own."""
    model, *address = re.split(r"@(?=https?://)", str(name).removeprefix(SERVICE), maxsplit=1)
    return model, address[0] if address else None


def service_of(settings: Settings, name: str) -> dict[str, Any]:
    """The arguments of the service that `openai:MODEL` names."""
    model, address = served_at(name)
    options, mapping = settings.service_options or {}, TypeAdapter(dict[str, Any])
    try:
        options = mapping.validate_json(options) if isinstance(options, str) else mapping.validate_python(options)
    except ValidationError:
        raise RegnbError('service_options must be a JSON object, such as {"reasoning_effort": "low"}.') from None
    address = address or settings.service_url or None
    return {"model": model, "base_url": address, "options": options or None, "budget": settings.service_budget}


def split_names(typed: str | Sequence[str]) -> list[str]:
    return [name.strip() for name in typed.split(",") if name.strip()] if isinstance(typed, str) else list(typed)
