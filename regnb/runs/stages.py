"""From a notebook's parameters to the models that it runs."""

from typing import Any

from regnb.corpus import Corpus
from regnb.describer import Describer, NoDescriber
from regnb.describer.local import LocalDescriber, train_describer
from regnb.errors import RegnbError
from regnb.models.recipe import Recipe
from regnb.runs.mentions import split_names
from regnb.speaker import Speaker
from regnb.speaker.local import LocalSpeaker, train_speaker
from regnb.speaker.support import support_examples


def speaker_for(settings: dict[str, Any], corpus: Corpus) -> Speaker:
    adapter, shared = settings["speaker_adapter"], _shared(settings)
    if adapter == "train":
        recipe = Recipe(rate=settings["speaker_rate"], epochs=settings["speaker_epochs"], seed=settings["seed"])
        adapter = train_speaker(_rest(settings, corpus), model=settings["speaker"], recipe=recipe, **shared)
    shots = settings["shots"]
    return LocalSpeaker(
        settings["speaker"],
        adapter=adapter,
        support=support_examples(_rest(settings, corpus), shots, seed=settings["seed"]) if shots else (),
        length_penalty=settings["length_penalty"],
        allow_seen=settings["allow_seen"],
        **shared,
    )


def describer_for(settings: dict[str, Any], corpus: Corpus) -> Describer:
    if settings["describer"] == "none":
        return NoDescriber()
    adapter, shared = settings["describer_adapter"], _shared(settings)
    if adapter == "train":
        recipe = Recipe(rate=settings["describer_rate"], epochs=settings["describer_epochs"], seed=settings["seed"])
        adapter = train_describer(_rest(settings, corpus), model=settings["describer"], recipe=recipe, **shared)
    return LocalDescriber(settings["describer"], adapter=adapter, allow_seen=settings["allow_seen"], **shared)


def _shared(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: settings[name] for name in ("window", "device", "precision")}


def _rest(settings: dict[str, Any], corpus: Corpus) -> Corpus:
    if not settings["held_out"]:
        raise RegnbError("Training and support examples need `held_out`: the set to score, which they leave alone.")
    return corpus.without(*split_names(settings["held_out"]))
