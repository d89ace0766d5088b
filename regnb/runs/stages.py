"""From a notebook's parameters to the models that it runs."""

import logging
import random
from pathlib import Path
from typing import Any

from regnb.corpus import WINDOW, Corpus
from regnb.describer import Describer, NoDescriber
from regnb.describer.local import LocalDescriber, train_describer
from regnb.errors import RegnbError
from regnb.listener import Listener
from regnb.listener.local import LocalListener
from regnb.models.adapters import shipped_adapter
from regnb.models.recipe import Recipe
from regnb.runs.mentions import split_names
from regnb.runs.presets import LAPTOP
from regnb.scoring import Judge
from regnb.speaker import Speaker
from regnb.speaker.local import LocalSpeaker, train_speaker
from regnb.speaker.support import support_examples

SERVICE_SHOTS = 8

Settings = dict[str, Any]

logger = logging.getLogger("regnb")


def speaker_for(settings: Settings, corpus: Corpus) -> Speaker:
    shots = settings["shots"]
    adapter = _adapter("speaker", settings, corpus)
    return LocalSpeaker(
        settings["speaker"],
        adapter=speaker_adapter_for(settings, corpus) if adapter == "train" else adapter,
        support=support_examples(_rest(settings, corpus), shots, seed=settings["seed"]) if shots else (),
        length_penalty=settings["length_penalty"],
        allow_seen=settings["allow_seen"],
        **_shared(settings, settings["speaker_precision"]),
    )


def speaker_adapter_for(settings: Settings, corpus: Corpus) -> Path:
    rate, epochs = settings["speaker_rate"], settings["speaker_epochs"]
    recipe = Recipe(rate=rate, epochs=epochs, seed=settings["seed"], **settings["speaker_recipe"])
    shared = _shared(settings, settings["speaker_precision"]) | {"window": settings["training_window"]}
    return train_speaker(_rest(settings, corpus), model=settings["speaker"], recipe=recipe, **shared)


def describer_for(settings: Settings, corpus: Corpus) -> Describer:
    if settings["describer"] == "none":
        return NoDescriber()
    if settings["describer"].startswith("openai:"):
        return _service(settings, corpus)
    adapter: str | Path = _adapter("describer", settings, corpus)
    if adapter == "train" and not any(mention.description for mention in _rest(settings, corpus).mentions):
        logger.warning("There are no reference descriptions to train on, so the describer stays as it ships.")
        adapter = "auto"
    shared = _shared(settings)
    if adapter == "train":
        recipe = Recipe(rate=settings["describer_rate"], epochs=settings["describer_epochs"], seed=settings["seed"])
        training = shared | {"window": settings["training_window"]}
        adapter = train_describer(_rest(settings, corpus), model=settings["describer"], recipe=recipe, **training)
    return LocalDescriber(settings["describer"], adapter=adapter, allow_seen=settings["allow_seen"], **shared)


def judge_for(settings: Settings, corpus: Corpus) -> Judge | None:
    """Whatever the guide's settings are, the judge's stay the same."""
    if settings["judge"] == "none":
        return None
    own = {name: settings[name] for name in ("held_out", "allow_seen", "device", "precision")}
    own |= {"describer": settings["judge_describer"], "describer_adapter": "unseen", "training_window": WINDOW}
    describer = describer_for(LAPTOP | own, corpus) if own["describer"] else None
    return Judge(listener_for(settings["judge"], own["device"], own["precision"]), describer)


def listener_for(name: str, device: str, precision: str) -> Listener:
    if not name.startswith("open_clip:"):
        return LocalListener(name, device=device, precision=precision)
    from regnb.listener.open_clip import OpenClipListener

    architecture, _, checkpoint = name.removeprefix("open_clip:").partition("/")
    return OpenClipListener(architecture, checkpoint, device=device)


def _service(settings: Settings, corpus: Corpus) -> Describer:
    from regnb.describer.service import OpenAIDescriber, train_openai_describer

    model, window = settings["describer"].removeprefix("openai:"), settings["window"]
    if settings["describer_adapter"] == "train":
        trained = train_openai_describer(_rest(settings, corpus), model, window=settings["training_window"])
        return OpenAIDescriber(trained, window=window)
    few_shot = settings["held_out"] and settings["describer_adapter"] != "none"
    solved = [m for m in _rest(settings, corpus).mentions if m.expression and m.description] if few_shot else []
    support = random.Random(settings["seed"]).sample(solved, min(SERVICE_SHOTS, len(solved)))
    return OpenAIDescriber(model, support=support, window=window)


def _adapter(role: str, settings: Settings, corpus: Corpus) -> str:
    """Resolves `unseen`: the shipped adapter if it fits and never saw the held-out sets, and else a new one."""
    if (adapter := settings[f"{role}_adapter"]) != "unseen":
        return adapter
    shipped, scored = shipped_adapter(role, settings[role]), corpus.only(*split_names(settings["held_out"])).dialogues
    return "auto" if shipped and not any(map(shipped.has_seen, scored)) else "train"


def _shared(settings: Settings, precision: str = "") -> Settings:
    return {"window": settings["window"], "device": settings["device"], "precision": precision or settings["precision"]}


def _rest(settings: Settings, corpus: Corpus) -> Corpus:
    if not settings["held_out"]:
        raise RegnbError("Training and support examples need `held_out`: the set to score, which they leave alone.")
    return corpus.without(*split_names(settings["held_out"]))
