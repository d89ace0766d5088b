"""The settings behind the parameter `preset`. `laptop` also stands in for a parameter that a notebook lacks."""

from typing import Any

LAPTOP: dict[str, Any] = {
    "held_out": "",
    "mentions": 0,
    "speaker": "HuggingFaceTB/SmolVLM-256M-Instruct",
    "speaker_adapter": "auto",
    "speaker_epochs": 1,
    "speaker_rate": 1e-3,
    "speaker_recipe": {},
    "rates": [4e-4, 1e-3],
    "methods": ["lora", "qlora"],
    "shots": 0,
    "length_penalty": 0.0,
    "describer": "google/flan-t5-base",
    "describer_adapter": "auto",
    "describer_epochs": 1,
    "describer_rate": 1e-3,
    "listener": "google/siglip-base-patch16-224",
    "judge": "none",
    "judge_describer": "",
    "window": 7,
    "seed": 0,
    "allow_seen": False,
    "device": "auto",
    "precision": "auto",
    "speaker_precision": "",
    "unit": "dialogue",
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
# `best` keeps the laptop's models, and the pipeline notebook adds the system of that name.
PRESETS = {"laptop": {}, "best": {}, "paper": PAPER}


def preset_changes(settings: dict[str, Any]) -> dict[str, Any]:
    """What the preset sets. A parameter that the user has changed from the laptop's stays as it is."""
    preset = PRESETS[settings.get("preset", "laptop")]
    untouched = {name for name, value in LAPTOP.items() if settings.get(name, value) in (value, "unseen")}
    return {name: value for name, value in preset.items() if name in untouched}
