"""The listener as a model of the open_clip package."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from regnb.corpus import Picture
from regnb.errors import RegnbError, needs_extra
from regnb.models.checkpoint import VOCABULARIES, disk_first, on_disk
from regnb.models.devices import choose_device, inference
from regnb.records.cache import Cache

with needs_extra("open-clip"):
    import open_clip

CONFIG = "open_clip_config.json"
WEIGHTS = ("open_clip_model.safetensors", "open_clip_pytorch_model.bin")
PREPROCESSING = {
    "mean": open_clip.OPENAI_DATASET_MEAN,
    "std": open_clip.OPENAI_DATASET_STD,
    "interpolation": "bicubic",
    "resize_mode": "shortest",
}


class OpenClipListener:
    """`checkpoint` is one of open_clip's tags for the architecture, or a file. It runs in float32.

    A file does not say how its pictures were scaled and cropped. Write `FILE@TAG` to do it as for that tag.
    """

    def __init__(
        self, architecture: str, checkpoint: str | Path, *, device: str = "auto", cache: str | Path | None = None
    ) -> None:
        # open_clip would only warn about either mistake, and then score with the wrong tokenizer or activation.
        if (config := open_clip.get_model_config(architecture)) is None:
            raise RegnbError(f"open_clip has no architecture {architecture!r}; see open_clip.list_models().")
        tags, name = open_clip.list_pretrained_tags_by_model(architecture), str(checkpoint)
        named = bool(open_clip.get_pretrained_cfg(architecture, name))
        path, _, tag = name.rpartition("@") if "@" in name and not _is_file(name) else (name, "", name * named)
        tagged = open_clip.get_pretrained_cfg(architecture, tag)
        if tagged.get("quick_gelu") and not config.get("quick_gelu"):
            raise RegnbError(f"{checkpoint} was trained with QuickGELU. Use the architecture {architecture}-quickgelu.")
        if not (named or _is_file(path)) or (tag and not tagged):
            known = ", ".join(tags) or "none"
            raise RegnbError(f"{name!r} is neither a file nor a tag of {architecture}. Its tags: {known}.")
        file = Path(path).expanduser()
        self._architecture, self._checkpoint, self._name = architecture, name if named else str(file), Path(name).name
        self._preprocessing = _preprocessing(tagged or _beside(file) or _usual(architecture, tags, file))
        self._hub = tagged.get("hf_hub", "") if named else ""
        self._vocabulary = config.get("text_cfg", {}).get("hf_tokenizer_name")
        self._device, self._cache = choose_device(device), Cache(cache)
        stamp = [] if named else [file.stat().st_size, file.stat().st_mtime_ns, self._preprocessing]
        self._identity = ["open_clip", config, self._checkpoint, stamp, self._device.partition(":")[0]]

    def __str__(self) -> str:
        return f"open_clip:{self._architecture}/{self._name}"

    @cached_property
    def scale(self) -> float:
        def read(_: list[str]) -> list[float]:
            return [self._parts[0].logit_scale.exp().item()]

        return self._cache.map("Listener: scale", self._identity, ["scale"], read, 1)[0]

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        return np.stack(self._cache.map("Listener: texts", self._identity, texts, self._encode_texts, 16))

    def embed_pictures(self, pictures: Sequence[Picture]) -> np.ndarray:
        return np.stack(self._cache.map("Listener: pictures", self._identity, pictures, self._encode_pictures, 4))

    @cached_property
    def _parts(self) -> tuple[Any, Any, Any]:
        options = {f"image_{name}": value for name, value in self._preprocessing.items()}
        create = partial(open_clip.create_model_from_pretrained, self._architecture, device=self._device, **options)
        try:
            repository, _, file = self._hub.rpartition("/")
            stored = repository and on_disk(repository, [Path(file).stem + ".safetensors", file] if file else WEIGHTS)
            model, transform = disk_first(lambda: create(stored or self._checkpoint), bool(stored) or not repository)
            has_words = bool(self._vocabulary and on_disk(self._vocabulary, VOCABULARIES))
            return model.eval(), transform, disk_first(lambda: open_clip.get_tokenizer(self._architecture), has_words)
        except Exception as error:  # a download, an unpickling and a mismatch of shapes each raise their own
            raise RegnbError(f"Cannot load the model {self}: {str(error)[:200]}") from error

    @inference()
    def _encode_texts(self, texts: list[str]) -> np.ndarray:
        model, _, tokenizer = self._parts
        return model.encode_text(tokenizer(texts).to(self._device)).cpu().numpy()

    @inference()
    def _encode_pictures(self, pictures: list[Picture]) -> np.ndarray:
        model, transform, _ = self._parts
        pixels = torch.stack([transform(picture.open(small=True)) for picture in pictures])
        return model.encode_image(pixels.to(self._device)).cpu().numpy()


def _is_file(name: str) -> bool:
    return Path(name).expanduser().is_file()


def _preprocessing(config: dict[str, Any]) -> dict[str, Any]:
    return {name: config.get(name) or default for name, default in PREPROCESSING.items()}


def _beside(file: Path) -> dict[str, Any]:
    """What the configuration that the hub keeps beside a checkpoint says."""
    if not (path := file.with_name(CONFIG)).is_file():
        return {}
    try:
        return dict(json.loads(path.read_bytes()).get("preprocess_cfg", {}))
    except (ValueError, TypeError, AttributeError) as error:
        raise RegnbError(f"{path} is not a configuration of open_clip: {error}") from error


def _usual(architecture: str, tags: list[str], file: Path) -> dict[str, Any]:
    """What most of the architecture's tags have."""
    kinds = Counter(json.dumps(_preprocessing(open_clip.get_pretrained_cfg(architecture, tag))) for tag in tags)
    usual = max(kinds, key=kinds.__getitem__, default="{}")
    if len(kinds) > 1:
        message = "The tags of %s prepare pictures in different ways. Using %s; write %s@TAG to choose."
        logging.getLogger("regnb").warning(message, architecture, usual, file)
    return json.loads(usual)
