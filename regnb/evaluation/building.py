"""From settings to the models that they name. torch loads only when one is asked for.

Whatever is trained, or shown as an example, comes from the corpus without the held-out sets.
"""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import regnb
from regnb.corpus import Corpus, Mention
from regnb.corpus.folds import spread
from regnb.errors import RegnbError
from regnb.method.describer import Describer, NoDescriber, PronounsOnly
from regnb.method.listener import Listener, listener_named
from regnb.method.speaker import Speaker
from regnb.models import Recipe
from regnb.models.service import CONCURRENCY, ChatService
from regnb.settings import Settings, is_own, is_served, service_of, split_names

if TYPE_CHECKING:
    from regnb.partner.measures import Replaying

SERVICE_SHOTS = 8

logger = logging.getLogger("regnb")
_latest: ContextVar[dict[str, Any]] = ContextVar("latest")


@contextmanager
def sharing_models() -> Iterator[None]:
    """Meanwhile the last model in each role is kept, so that folds and systems which ask for it load it once."""
    before = _latest.set({})
    try:
        yield
    finally:
        _latest.reset(before)


def build_speaker(settings: Settings, corpus: Corpus | None = None) -> Speaker:
    """A `LocalSpeaker` or an `OpenAISpeaker`, trained first if the settings say so."""
    if is_own(settings.speaker):
        return settings.speaker
    if settings.speaker == "partner":
        return build_partner(settings)
    prompting: dict[str, Any] = {"window": settings.window, "rivals": settings.rivals, "prompt": settings.prompt}
    if settings.shots:
        prompting["support"] = regnb.support_examples(_rest(settings, corpus), settings.shots, seed=settings.seed)
    if is_served(settings.speaker):
        if settings.speaker_adapter not in ("unseen", "auto", "none"):
            raise RegnbError(f"{settings.speaker} runs at a service, so it takes no adapter. Give it `shots` instead.")
        if settings.decoding == "contrastive":
            raise RegnbError(f"{settings.speaker} runs at a service, which gives no logits for contrastive decoding.")
        service = service_of(settings, settings.speaker)
        if settings.decoding == "sample":
            sampling = {"temperature": settings.temperature, "seed": settings.seed}
            service["options"] = sampling | (service["options"] or {})
        return _shared("speaker", regnb.OpenAISpeaker, **service, **prompting)
    adapter = adapter_of("speaker", settings, corpus)
    return _shared(
        "speaker",
        regnb.LocalSpeaker,
        model=settings.speaker,
        adapter=build_adapter(settings, corpus) if adapter == "train" else adapter,
        decoding=settings.decoding,
        temperature=settings.temperature,
        contrast=settings.contrast,
        seed=settings.seed,
        length_penalty=settings.length_penalty,
        allow_seen=settings.allow_seen,
        device=settings.device,
        precision=settings.speaker_precision or settings.precision,
        **prompting,
    )


def build_adapter(settings: Settings, corpus: Corpus | None) -> Path:
    """Train the speaker, and return its adapter's folder."""
    if is_served(settings.speaker) or is_own(settings.speaker):
        raise RegnbError(f"{settings.speaker} is no model of transformers on this machine, so it cannot be trained.")
    rest = _rest(settings, corpus)
    usable = [mention for mention in rest.targets if mention.expression and mention.target.path]
    recipe: dict[str, Any] = {"rate": settings.speaker_rate, "epochs": settings.speaker_epochs, "seed": settings.seed}
    return regnb.train_speaker(
        replace(rest, mentions=tuple(spread(usable, settings.training_mentions))),
        model=settings.speaker,
        recipe=Recipe(**recipe | settings.speaker_recipe),
        window=_training_window(settings),
        device=settings.device,
        precision=settings.speaker_precision or settings.precision,
    )


def build_describer(settings: Settings, corpus: Corpus | None = None) -> Describer:
    """A `LocalDescriber`, an `OpenAIDescriber` or a `NoDescriber`, trained first if the settings say so."""
    if is_own(settings.describer):
        describer = settings.describer
    elif settings.describer == "none":
        describer = NoDescriber()
    else:
        describer = (_served_describer if is_served(settings.describer) else _local_describer)(settings, corpus)
    return PronounsOnly(describer) if settings.describe == "pronouns" else describer


def build_listener(settings: Settings) -> Listener:
    """A `LocalListener` or an `OpenClipListener`."""
    if is_own(settings.listener):
        return settings.listener
    options = {"name": settings.listener, "device": settings.device, "precision": settings.precision}
    return _shared(f"listener {settings.listener}", listener_named, **options)


def build_partner(settings: Settings, told: bool = False) -> "Replaying":
    """It keeps its own models, except for those that the settings change."""
    from regnb.partner.measures import Replaying
    from regnb.partner.memory.experience import Experience
    from regnb.partner.models.parts import shared_parts

    named = not is_own(settings.speaker) and settings.speaker not in (Settings.speaker, "partner")
    speaker: Any = settings.partner_speaker or (settings.speaker if named else None)
    if is_served(speaker):
        service = service_of(settings, speaker)
        speaker = _shared("partner's service", ChatService, **service, concurrency=CONCURRENCY, cache=None)
    listener = None if settings.listener == Settings.listener else settings.listener
    models = {"speaker": speaker, "listener": listener, "weights": settings.weights or None}
    parts = _shared("partner", shared_parts, **models, device=settings.device)
    experience = _shared("experience", Experience.load, sources=settings.experience)
    return Replaying(parts, experience, told, settings.allow_seen)


def for_fold(settings: Settings, mentions: Sequence[Mention]) -> Settings:
    """The settings with these mentions' sets held out."""
    return replace(settings, held_out=tuple(sorted({mention.dialogue.set for mention in mentions})))


def adapter_of(role: str, settings: Settings, corpus: Corpus | None) -> str | Path:
    """Resolves `unseen`. Support examples, rivals or a prompt take an adapter's place."""
    from regnb.models.adapters import shipped_adapter

    if (adapter := getattr(settings, f"{role}_adapter")) not in ("unseen", "auto"):
        return adapter
    if role == "speaker" and (settings.shots or settings.rivals or settings.prompt):
        return "none"
    shipped = shipped_adapter(role, str(getattr(settings, role)))
    if adapter == "unseen" and corpus is not None:
        scored = corpus.only(*split_names(settings.held_out)).dialogues
        if not shipped or any(map(shipped.has_seen, scored)):
            return "train"
    return "auto"


def _local_describer(settings: Settings, corpus: Corpus | None) -> Describer:
    adapter = adapter_of("describer", settings, corpus)
    model = {"model": settings.describer, "device": settings.device, "precision": settings.precision}
    if adapter == "train" and not any(mention.description for mention in _rest(settings, corpus).mentions):
        logger.warning("There are no reference descriptions to train on, so the describer stays as it ships.")
        adapter = "auto"
    if adapter == "train":
        recipe = Recipe(rate=settings.describer_rate, epochs=settings.describer_epochs, seed=settings.seed)
        window = _training_window(settings)
        adapter = regnb.train_describer(_rest(settings, corpus), recipe=recipe, window=window, **model)
    options = {"adapter": adapter, "window": settings.window, "allow_seen": settings.allow_seen}
    return _shared(f"describer {settings.describer}", regnb.LocalDescriber, **model, **options)


def _served_describer(settings: Settings, corpus: Corpus | None) -> Describer:
    service, solved = service_of(settings, settings.describer), []
    if options := service.pop("options"):  # which would take the place of its own temperature
        options = {"temperature": 0} | options
    if settings.describer_adapter == "train":
        window = _training_window(settings)
        service["model"] = regnb.train_openai_describer(_rest(settings, corpus), **service, window=window)
    elif settings.held_out and settings.describer_adapter != "none":
        solved = [mention for mention in _rest(settings, corpus).mentions if mention.expression and mention.description]
    support = random.Random(settings.seed).sample(solved, min(SERVICE_SHOTS, len(solved)))
    return regnb.OpenAIDescriber(**service, options=options, support=support, window=settings.window)


def _shared(role: str, build: Callable[..., Any], **options: Any) -> Any:
    latest = _latest.get({})
    if role not in latest or latest[role][0] != options:
        latest[role] = options, build(**options)
    return latest[role][1]


def _training_window(settings: Settings) -> int:
    return settings.window if settings.training_window is None else settings.training_window


def _rest(settings: Settings, corpus: Corpus | None) -> Corpus:
    if corpus is None or not settings.held_out:
        raise RegnbError("Training and support examples need a corpus and `held_out`: the set that they leave alone.")
    return corpus.without(*split_names(settings.held_out))
