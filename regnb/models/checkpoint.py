"""A pretrained model by hub name or folder, and how to load it."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers
from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

from regnb.errors import RegnbError
from regnb.models.devices import choose_device, choose_dtype, gpu_map
from regnb.records.cache import digest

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


# NF4 leaves alone the head, the embeddings and, under the names that the common classes give it, the vision tower.
UNQUANTISED = [
    *("lm_head", "model.embed_tokens", "model.vision_model", "model.connector"),
    *("model.visual", "model.vision_tower", "model.multi_modal_projector"),
]
NF4_BYTES = 0.56  # four bits a weight, and a float32 scale for every 64


class Checkpoint:
    """Nothing is read until it is needed, so a run that finds all it needs in the cache loads no weights."""

    def __init__(self, model: str | Path, device: str = "auto", precision: str = "auto") -> None:
        folder = Path(model).expanduser()
        self.local = folder.is_dir()
        self.name, _, pin = (str(folder), "", "") if self.local else str(model).partition("@")
        self.pin = pin or None
        self.device = choose_device(device)
        self.dtype = choose_dtype(precision, self.device)
        self.quantised = precision == "nf4"
        self.precision = "nf4" if self.quantised else str(self.dtype).removeprefix("torch.")

    @cached_property
    def revision(self) -> str:
        """The hub's commit, as first downloaded; for a folder, a hash of its files' names, sizes and dates."""
        if self.local:
            files = sorted(path for path in Path(self.name).iterdir() if path.is_file())
            return digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])[:40]
        with self._loading():
            stored = on_disk(self.name, ["config.json"], self.pin)
            return Path(stored or hf_hub_download(self.name, "config.json", revision=self.pin)).parent.name

    @property
    def identity(self) -> list[str]:
        """The part of a cache key that stands for these weights and their arithmetic."""
        return [self.name, self.revision, self.precision, str(self.dtype), self.device.partition(":")[0]]

    def load(self, auto_class: Any, **options: Any) -> Any:
        """A tokenizer, processor or configuration."""
        revision = None if self.local else self.revision
        reads_text = auto_class in (transformers.AutoTokenizer, transformers.AutoProcessor)
        needs = [WEIGHTS, VOCABULARIES] if reads_text else [WEIGHTS]
        with self._loading():
            downloaded = not self.local and all(on_disk(self.name, files, revision) for files in needs)
            return disk_first(lambda: auto_class.from_pretrained(self.name, revision=revision, **options), downloaded)

    def skeleton(self, auto_class: Any) -> Any:
        """The model's layers, without weights."""
        config = self.load(transformers.AutoConfig)
        with self._loading(), torch.device("meta"):
            return auto_class.from_config(config)

    def load_model(self, auto_class: Any) -> Any:
        options: dict[str, Any] = {}
        if self.quantised:
            options["quantization_config"] = transformers.BitsAndBytesConfig(
                load_in_4bit=True,
                bnb_4bit_quant_type="nf4",
                bnb_4bit_compute_dtype=self.dtype,
                llm_int8_skip_modules=UNQUANTISED,
            )
        device_map = gpu_map(self._size(auto_class)) if self.device == "cuda" else self.device
        model, info = self.load(
            auto_class, dtype=self.dtype, device_map=device_map, output_loading_info=True, **options
        )
        if info["missing_keys"]:
            raise RegnbError(f"The model {self.name!r} has no weights for {min(info['missing_keys'])}.")
        if self.quantised:
            _keep_odd_layers_unpacked(model)
        return model.eval()

    def autocast(self) -> torch.autocast:
        """Lets float32 LoRA weights train beside a bfloat16 base."""
        return torch.autocast(self.device.partition(":")[0], torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def _size(self, auto_class: Any) -> float:
        return self.skeleton(auto_class).num_parameters() * (NF4_BYTES if self.quantised else self.dtype.itemsize)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        # The default models' configurations draw warnings that no user can act on. `load_model` reports the one
        # that matters, missing weights.
        with LOADING:
            verbosity = transformers.logging.get_verbosity()
            transformers.logging.set_verbosity_error()
            transformers.logging.disable_progress_bar()
            try:
                yield
            except (MemoryError, torch.OutOfMemoryError):
                raise
            except Exception as error:  # each HTTP library that the hub has used raises its own
                cause = str(error).strip().partition("\n")[0]
                advice = "Check the name and the connection, or give a folder."
                raise RegnbError(f"Cannot load the model {self.name!r}: {cause} ({advice})") from error
            finally:
                transformers.logging.set_verbosity(verbosity)


def _keep_odd_layers_unpacked(model: Any) -> None:
    """On a CPU with AVX-512 bfloat16, bitsandbytes repacks each layer in blocks, and fails if they do not fit it."""
    for layer in model.modules():
        if hasattr(layer, "support_avx512bf16_for_cpu") and (layer.out_features % 32 or layer.in_features % 64):
            layer.support_avx512bf16_for_cpu = False
