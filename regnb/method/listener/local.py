"""The listener as a SigLIP or CLIP model in transformers."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import transformers

from regnb.corpus import Picture
from regnb.errors import RegnbError
from regnb.models.checkpoint import Checkpoint
from regnb.models.devices import inference
from regnb.records.cache import Cache
from regnb.settings import Settings

LISTENER = str(Settings.listener)


class LocalListener:
    def __init__(
        self,
        model: str | Path = LISTENER,
        *,
        device: str = "auto",
        precision: str = "auto",
        cache: str | Path | None = None,
    ) -> None:
        # NF4 is there to fit large generative models; a listener stays unquantised.
        self._base = Checkpoint(model, device, "auto" if precision == "nf4" else precision)
        self._cache = Cache(cache)

    def __str__(self) -> str:
        return f"{self._base.name}@{self._base.revision[:7]},{self._base.precision}"

    @cached_property
    def scale(self) -> float:
        """The learned temperature. SigLIP's bias is the same for every pair, so it cancels in a softmax."""

        def read(_: list[str]) -> list[float]:
            return [self._model.logit_scale.float().exp().item()]

        return self._cache.map("Listener: scale", self._base.identity, ["scale"], read, 1)[0]

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        lowered = [text.lower() for text in texts]  # as SigLIP was trained
        return np.stack(self._cache.map("Listener: texts", self._base.identity, lowered, self._encode_texts, 16))

    def embed_pictures(self, pictures: Sequence[Picture]) -> np.ndarray:
        return np.stack(self._cache.map("Listener: pictures", self._base.identity, pictures, self._encode_pictures, 4))

    @cached_property
    def _processor(self) -> Any:
        return self._base.load(transformers.AutoProcessor)

    @cached_property
    def _model(self) -> Any:
        model = self._base.load_model(transformers.AutoModel)
        if not hasattr(model, "logit_scale"):
            raise RegnbError(f"{self._base.name} is not a dual encoder such as SigLIP or CLIP, so it cannot listen.")
        return model

    @inference()
    def _encode_texts(self, texts: list[str]) -> np.ndarray:
        # SigLIP reads a text's embedding off the last position, so every text is padded to the full length.
        length = self._model.config.text_config.max_position_embeddings
        inputs = self._processor.tokenizer(
            texts, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
        )
        output = self._model.get_text_features(inputs["input_ids"].to(self._model.device))
        return output.pooler_output.float().cpu().numpy()

    @inference()
    def _encode_pictures(self, pictures: list[Picture]) -> np.ndarray:
        model = self._model
        inputs = self._processor.image_processor(
            [picture.open(small=True) for picture in pictures], return_tensors="pt"
        )
        return model.get_image_features(**inputs.to(model.device, model.dtype)).pooler_output.float().cpu().numpy()
