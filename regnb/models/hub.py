"""Loading what is on disk without a call to the hub, which may be down or silent for minutes."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from huggingface_hub import constants, try_to_load_from_cache

WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin", "pytorch_model.bin.index.json")
# Without one of these, transformers makes a tokenizer that knows no word, and raises no error.
VOCABULARIES = ("tokenizer.json", "tokenizer.model", "spiece.model", "vocab.json", "vocab.txt")
# While a model loads, transformers patches torch and we switch the hub off, both for the whole process.
LOADING = threading.RLock()

Loaded = TypeVar("Loaded")


def on_disk(name: str, files: Iterable[str], revision: str | None = None) -> str | None:
    """The path of the first of the model's `files` that has been downloaded."""
    paths = (try_to_load_from_cache(name, file, revision=revision) for file in files)
    return next((path for path in paths if isinstance(path, str)), None)


def disk_first(load: Callable[[], Loaded], downloaded: bool) -> Loaded:
    """`load` with the hub switched off if the model seems `downloaded`. Failing that, with the hub."""
    with LOADING:
        if downloaded:
            # Unlike `local_files_only`, this reaches open_clip too, and transformers' conversion of old weights.
            offline, constants.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE, True
            try:
                with suppress(OSError, ValueError):
                    return load()
            finally:
                constants.HF_HUB_OFFLINE = offline
        return load()
