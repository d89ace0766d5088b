"""From settings to the speaker, describer and listener that they name. torch loads only when one is asked for."""

import json
import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regnb.corpus import SAMPLE, Corpus, Mention
from regnb.corpus.folds import spread
from regnb.errors import RegnbError
from regnb.method.describer import Describer, NoDescriber, PronounsOnly
from regnb.method.listener import Listener, listener_named
from regnb.method.speaker import Speaker
from regnb.method.speaker.prompts import support_examples
from regnb.models import Recipe
from regnb.models.service import CONCURRENCY, ChatService
from regnb.settings import Settings, changed, is_served, served_at, split_names

if TYPE_CHECKING:
    from regnb.partner.measures import Replaying

SERVICE_SHOTS = 8
ROLES = {
    "speaker": ("speaker", "speaker_adapter", "shots", "beam_width"),
    "describer": ("describer", "describer_adapter", "describe", "weight"),
    "listener": ("listener",),
    "partner": ("partner_speaker", "experience", "weights"),
}
LIKE_AGOS = ("agos", SAMPLE.name)

logger = logging.getLogger("regnb")


@dataclass(frozen=True)
class Stages:
    """Whatever is trained, or shown as an example, comes from `corpus` without the held-out sets."""

    settings: Settings
    corpus: Corpus
    latest: dict[str, Any] = field(default_factory=dict)
    """The last model in each role, so that folds and systems which ask for the same one load it once."""

    def varied(self, **changes: Any) -> "Stages":
        """A model that is asked for with another window is still the one trained with the first."""
        settings = changed(self.settings, **{"training_window": self._training["window"]} | changes)
        return replace(self, settings=settings)

    def holding_out(self, mentions: Sequence[Mention]) -> "Stages":
        """The models for one fold."""
        return self.varied(held_out=tuple(sorted({mention.dialogue.set for mention in mentions})))

    def speaker(self) -> Speaker:
        if self.settings.speaker == "partner":
            return self._built("speaker", lambda partner: partner, partner=self.partner())
        if is_served(self.settings.speaker):
            return self._served_speaker()
        from regnb.method.speaker.local import LocalSpeaker

        settings, adapter = self.settings, self._adapter("speaker")
        return self._built(
            "speaker",
            LocalSpeaker,
            model=settings.speaker,
            adapter=self.train_speaker() if adapter == "train" else adapter,
            support=self._support(),
            length_penalty=settings.length_penalty,
            allow_seen=settings.allow_seen,
            **self._running | {"precision": settings.speaker_precision or settings.precision},
        )

    def train_speaker(self) -> Path:
        from regnb.method.speaker.local import train_speaker

        if is_served(self.settings.speaker):
            raise RegnbError(f"{self.settings.speaker} runs at a service, so it cannot be trained here.")
        settings, rest = self.settings, self._rest()
        usable = [mention for mention in rest.targets if mention.expression and mention.target.path]
        options: dict[str, Any] = self._training | {"precision": settings.speaker_precision or settings.precision}
        recipe: dict[str, Any] = {
            "rate": settings.speaker_rate,
            "epochs": settings.speaker_epochs,
            "seed": settings.seed,
        }
        return train_speaker(
            replace(rest, mentions=tuple(spread(usable, settings.training_mentions))),
            model=settings.speaker,
            recipe=Recipe(**recipe | settings.speaker_recipe),
            **options,
        )

    def describer(self) -> Describer:
        return PronounsOnly(self._describer()) if self.settings.describe == "pronouns" else self._describer()

    def _describer(self) -> Describer:
        settings = self.settings
        if settings.describer == "none":
            return self._built("describer", NoDescriber)
        if is_served(settings.describer):
            return self._built("describer", lambda served: served, served=self._served_describer())
        from regnb.method.describer.local import LocalDescriber, train_describer

        adapter = self._adapter("describer")
        if adapter == "train" and not any(mention.description for mention in self._rest().mentions):
            logger.warning("There are no reference descriptions to train on, so the describer stays as it ships.")
            adapter = "auto"
        if adapter == "train":
            recipe = Recipe(rate=settings.describer_rate, epochs=settings.describer_epochs, seed=settings.seed)
            adapter = train_describer(self._rest(), model=settings.describer, recipe=recipe, **self._training)
        options = {"model": settings.describer, "adapter": adapter, "allow_seen": settings.allow_seen}
        return self._built("describer", LocalDescriber, **options, **self._running)

    def listener(self) -> Listener:
        settings = self.settings
        return self._built(
            "listener", listener_named, name=settings.listener, device=settings.device, precision=settings.precision
        )

    def partner(self, told: bool = False) -> "Replaying":
        """It keeps its own models, except for those that the settings change."""
        from regnb.partner.measures import Replaying
        from regnb.partner.memory.experience import Experience
        from regnb.partner.models.parts import shared_parts

        settings = self.settings
        speaker: Any = settings.partner_speaker or (
            settings.speaker not in (Settings.speaker, "partner") and settings.speaker
        )
        if is_served(speaker):
            speaker = self._built(
                "partner's service", ChatService, **self.service(speaker), concurrency=CONCURRENCY, cache=None
            )
        listener = settings.listener != Settings.listener and settings.listener
        models = {"speaker": speaker or None, "listener": listener or None, "weights": settings.weights or None}
        parts = self._built("partner", shared_parts, **models, device=settings.device)
        experience = self._built("experience", Experience.load, sources=settings.experience)
        return Replaying(parts, experience, told, settings.allow_seen)

    def used(self) -> dict[str, Any]:
        """The settings, without those of models that nothing has asked for so far."""
        unused = {name for role, names in ROLES.items() if role not in self.latest for name in names}
        used = {name: value for name, value in vars(self.settings).items() if name not in unused}
        return used | ({"partner_speaker": self.partner().parts.speaker} if "partner" in self.latest else {})

    def service(self, name: str | Path) -> dict[str, Any]:
        """The arguments for `openai:MODEL`, or for `openai:MODEL@ADDRESS`, which has a service of its own."""
        model, address = served_at(name)
        return {
            "model": model,
            "base_url": address or self.settings.service_url or None,
            "options": _request_options(self.settings.service_options),
            "budget": self.settings.service_budget,
        }

    @property
    def _running(self) -> dict[str, Any]:
        return {"window": self.settings.window, "device": self.settings.device, "precision": self.settings.precision}

    @property
    def _training(self) -> dict[str, Any]:
        window = self.settings.training_window
        return self._running | ({} if window is None else {"window": window})

    def _built(self, role: str, build: Callable[..., Any], **options: Any) -> Any:
        if self.latest.get(role, [None])[0] != options:
            self.latest[role] = options, build(**options)
        return self.latest[role][1]

    def _support(self) -> Sequence[Mention]:
        settings = self.settings
        return support_examples(self._rest(), settings.shots, seed=settings.seed) if settings.shots else ()

    def _served_speaker(self) -> Speaker:
        from regnb.method.speaker.service import OpenAISpeaker

        settings = self.settings
        if settings.speaker_adapter not in ("unseen", "auto", "none"):
            raise RegnbError(f"{settings.speaker} runs at a service, so it takes no adapter. Give it `shots` instead.")
        service = self.service(settings.speaker)
        return self._built("speaker", OpenAISpeaker, **service, support=self._support(), window=settings.window)

    def _served_describer(self) -> Describer:
        from regnb.method.describer.service import OpenAIDescriber, train_openai_describer

        settings, service = self.settings, self.service(self.settings.describer)
        if options := service.pop("options"):  # which would take the place of its own temperature
            options = {"temperature": 0} | options
        if settings.describer_adapter == "train":
            service["model"] = train_openai_describer(self._rest(), **service, window=self._training["window"])
            return OpenAIDescriber(**service, options=options, window=settings.window)
        few_shot = settings.held_out and settings.describer_adapter != "none"
        solved = [m for m in self._rest().mentions if m.expression and m.description] if few_shot else []
        support = random.Random(settings.seed).sample(solved, min(SERVICE_SHOTS, len(solved)))
        return OpenAIDescriber(**service, options=options, support=support, window=settings.window)

    def _adapter(self, role: str) -> str | Path:
        """Resolves `unseen`, and picks the speaker's by the corpus. Support examples take an adapter's place."""
        from regnb.models.adapters import shipped_adapter

        if (adapter := getattr(self.settings, f"{role}_adapter")) not in ("unseen", "auto"):
            return adapter
        if role == "speaker" and self.settings.shots:
            return "none"
        general = role == "speaker" and self.corpus.name not in LIKE_AGOS
        shipped = shipped_adapter(role, str(getattr(self.settings, role)), general)
        if adapter == "unseen":
            scored = self.corpus.only(*split_names(self.settings.held_out)).dialogues
            if not shipped or any(map(shipped.has_seen, scored)):
                return "train"
        return shipped.folder if shipped and general else "auto"

    def _rest(self) -> Corpus:
        if not self.settings.held_out:
            raise RegnbError("Training and support examples need `held_out`: the set to score, which they leave alone.")
        return self.corpus.without(*split_names(self.settings.held_out))


def _request_options(typed: str | dict[str, Any]) -> dict[str, Any] | None:
    try:
        options = json.loads(typed or "{}") if isinstance(typed, str) else typed
    except ValueError:
        options = None
    if not isinstance(options, dict):
        raise RegnbError('service_options must be a JSON object, such as {"reasoning_effort": "low"}.')
    return options or None
