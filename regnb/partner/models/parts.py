"""The partner's models. They hold no conversation, so any number of partners, in any threads, can share them."""

import logging
import threading
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

import numpy as np

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.method.listener import Listener, listener_named, name_of, unit, weights_of
from regnb.method.listener.local import LocalListener
from regnb.method.speaker.smolvlm import SmolNetwork
from regnb.method.speaker.trained import TrainedSpeaker
from regnb.models.adapters import CARD, Adapter
from regnb.models.adapters import SHIPPED as ADAPTERS
from regnb.models.checkpoint import Checkpoint
from regnb.models.choice import Weights
from regnb.partner.models.cards import SHIPPED, Card, check_model, read_cards
from regnb.partner.models.finder import Finder
from regnb.partner.models.lexicon import Lexicon
from regnb.partner.models.speakers import chat_speaker
from regnb.records.cache import Cache
from regnb.settings import Settings

NEUTRAL = "a photo"

logger = logging.getLogger("regnb")

_lock = threading.RLock()
_alive: WeakValueDictionary[str, "Parts"] = WeakValueDictionary()


class ScaledListener:
    """A listener's vectors, whose products are on the scale of the cosines that the weights were fitted for.

    Another listener is brought to it by its own temperature, and by how well it says that a neutral text fits.
    """

    def __init__(self, listener: Listener, card: Card) -> None:
        self.model, self._card, self._lock = listener, card, threading.RLock()
        self.text = lru_cache(maxsize=8192)(self._text)

    def pictures(self, pictures: Sequence[Picture]) -> np.ndarray:
        with self._lock:
            vectors = unit(self.model.embed_pictures(pictures))
            if self._is_fitted:
                return vectors
            scaled = vectors * self.model.scale / self._card.get("scale", self.model.scale)
            shift = self._card.get("neutral", 0.0) - (scaled @ self.text(NEUTRAL)[:-1]).mean()
        return np.column_stack([scaled, np.full(len(scaled), shift / 0.1)])

    def prepare(self, texts: Sequence[str]) -> None:
        """Embed many texts in batches, which is quicker than one by one."""
        with self._lock:
            self.model.embed_texts(sorted(set(texts))) if texts else None

    def _text(self, text: str) -> np.ndarray:
        with self._lock:
            [vector] = unit(self.model.embed_texts([text]))
            return vector if self._is_fitted else np.append(vector, 0.1)  # which takes up the pictures' shift

    @cached_property
    def _is_fitted(self) -> bool:
        own, fitted = weights_of(self.model), self._card["models"].get("listener", str(Settings.listener))
        check_model(self._card, "listener", own)
        if not (same := own.partition("@")[0] == fitted.partition("@")[0]):
            logger.warning("The partner's weights were fitted for %s, and are rescaled for %s.", fitted, own)
        return same


class Parts:
    """No weights are loaded until they are needed. The speaker and the listener are names or objects."""

    def __init__(
        self,
        speaker: Any = None,
        listener: Any = None,
        weights: str | Path | None = None,
        device: str = "auto",
        cache: str | Path | None = None,
    ) -> None:
        self._arguments, self._token = (speaker, listener, weights, device, cache), uuid4().hex
        self.speaker_name = name_of(speaker or Settings.speaker).partition("@http")[0]
        self.folder = Path(weights).expanduser() if weights else SHIPPED
        self.cards = read_cards(self.folder)
        self.lexicon = Lexicon(self.cards["words"]["counts"])
        tuned = isinstance(speaker, str | Path) and (Path(speaker).expanduser() / CARD).is_file()
        self._adapter = speaker if tuned else ADAPTERS / "speaker"
        own = tuned or not speaker or speaker == Settings.speaker
        self.chat_speaker = None if own else chat_speaker(speaker, device, Cache(cache))
        if not listener or isinstance(listener, str | Path):
            listener = listener_named(listener or Settings.listener, device, "auto", cache)
        if not all(hasattr(listener, name) for name in ("embed_texts", "embed_pictures")):
            raise RegnbError(f"listener is a {type(listener).__name__}. Give a model's name, or a regnb.Listener.")
        self.listener = ScaledListener(listener, self.cards["resolver"])
        card = self.cards["finder"]
        base = Checkpoint(card["models"]["finder"].partition("@")[0], device, "float32")
        self._finder = Finder(base, card["path"].with_suffix(".npz"), Cache(cache))
        _alive[self._token] = self

    @cached_property
    def finder(self) -> Finder:
        base = self._finder.base
        check_model(self.cards["finder"], "finder", f"{base.name}@{base.revision[:7]}")
        return self._finder

    @cached_property
    def speaker(self) -> TrainedSpeaker:
        """Even beside a `chat_speaker`, it listens and shortens."""
        adapter, (*_, device, cache) = Adapter(self._adapter), self._arguments
        if not adapter.card.get("tasks"):
            raise RegnbError(f"{self._adapter} did not go on from the shipped speaker, so it cannot be the partner's.")
        return TrainedSpeaker(SmolNetwork(Checkpoint(adapter.card["base"], device), adapter, Cache(cache)))

    @property
    def names(self) -> dict[str, str]:
        """What was asked for in the place of the defaults."""
        given = zip(("speaker", "listener", "weights"), self._arguments, strict=False)
        return {role: name_of(model).partition("@http")[0] for role, model in given if model}

    def load(self) -> list[Any]:
        """The local models. Where the first answers all come from the cache, a later turn would wait for them."""
        listener = self.listener.model
        return [self.finder.tagger, isinstance(listener, LocalListener) and listener._model, self.speaker.network.model]

    def weights(self, name: str) -> Weights:
        return self.cards[name]["weights"]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle shares these very models. In another process, those that have names are loaded again."""
        named = all(isinstance(argument, str | Path | None) for argument in self._arguments)
        return _revived, (self._token, self._arguments if named else None)


def shared_parts(
    speaker: Any = None,
    listener: Any = None,
    weights: str | Path | None = None,
    device: str = "auto",
    cache: str | Path | None = None,
) -> Parts:
    """Partners that name the same models get the same ones."""
    if not all(isinstance(model, str | Path | None) for model in (speaker, listener)):
        return Parts(speaker, listener, weights, device, cache)
    folder = Path(weights).expanduser().resolve() if weights else None
    dates = tuple(path.stat().st_mtime_ns for path in sorted(folder.glob("*.json"))) if folder else ()
    with _lock:
        return _named(speaker, listener, folder, device, Cache(cache).folder, dates)


@lru_cache(maxsize=2)
def _named(speaker: Any, listener: Any, weights: Path | None, device: str, cache: Path, dates: object) -> Parts:
    return Parts(speaker, listener, weights, device, cache)


def _revived(token: str, arguments: tuple[Any, ...] | None) -> Parts:
    if parts := _alive.get(token):
        return parts
    if arguments is None:
        raise RegnbError("This partner's models were objects, which a pickle does not hold. Use `save` and `load`.")
    return shared_parts(*arguments)
