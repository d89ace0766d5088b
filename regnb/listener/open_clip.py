"""The listener as a model of the open_clip package."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from regnb.corpus import Picture
from regnb.errors import RegnbError, needs_extra
from regnb.models.devices import choose_device
from regnb.records.cache import Cache

with needs_extra("open-clip"):
    import open_clip


class OpenClipListener:
    """`checkpoint` is one of open_clip's tags for the architecture, or a file. It runs in float32."""

    def __init__(
        self, architecture: str, checkpoint: str | Path, *, device: str = "auto", cache: str | Path | None = None
    ) -> None:
        # open_clip would only warn about either mistake, and then score with the wrong tokenizer or activation.
        if (config := open_clip.get_model_config(architecture)) is None:
            raise RegnbError(f"open_clip has no architecture {architecture!r}; see open_clip.list_models().")
        tagged = open_clip.get_pretrained_cfg(architecture, str(checkpoint))
        if tagged.get("quick_gelu") and not config.get("quick_gelu"):
            raise RegnbError(f"{checkpoint} was trained with QuickGELU. Use the architecture {architecture}-quickgelu.")
        file = Path(checkpoint).expanduser()
        if not tagged and not file.is_file():
            tags = ", ".join(open_clip.list_pretrained_tags_by_model(architecture)) or "none"
            raise RegnbError(f"{str(checkpoint)!r} is neither a file nor a tag of {architecture}. Its tags: {tags}.")
        self._architecture, self._checkpoint = architecture, str(checkpoint if tagged else file)
        self._device, self._cache = choose_device(device), Cache(cache)
        stamp = [] if tagged else [file.stat().st_size, file.stat().st_mtime_ns]
        self._identity = ["open_clip", config, self._checkpoint, stamp, self._device.partition(":")[0]]

    def __str__(self) -> str:
        return f"open_clip:{self._architecture}/{Path(self._checkpoint).name}"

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
        try:
            model, transform = open_clip.create_model_from_pretrained(
                self._architecture, self._checkpoint, device=self._device
            )
            return model.eval(), transform, open_clip.get_tokenizer(self._architecture)
        except Exception as error:  # a download, an unpickling and a mismatch of shapes each raise their own
            raise RegnbError(f"Cannot load the model {self}: {str(error)[:200]}") from error

    @torch.inference_mode()
    def _encode_texts(self, texts: list[str]) -> np.ndarray:
        model, _, tokenizer = self._parts
        return model.encode_text(tokenizer(texts).to(self._device)).cpu().numpy()

    @torch.inference_mode()
    def _encode_pictures(self, pictures: list[Picture]) -> np.ndarray:
        model, transform, _ = self._parts
        pixels = torch.stack([transform(picture.open()) for picture in pictures])
        return model.encode_image(pixels.to(self._device)).cpu().numpy()
