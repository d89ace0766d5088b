"""The `device` and `precision` settings, and where a model's layers lie: on one GPU, several, or offloaded."""

import gc
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import accelerate
import peft
import torch
from accelerate.hooks import AlignDevicesHook, add_hook_to_module

from regnb.errors import RegnbError

PRECISIONS = ("auto", "float32", "bfloat16", "nf4")
_MPS = threading.RLock()


@contextmanager
def inference() -> Iterator[None]:
    """`torch.inference_mode`, in one thread at a time on a Mac, where two threads on MPS can abort the process."""
    with _MPS if torch.backends.mps.is_available() else nullcontext(), torch.inference_mode():
        yield


def choose_device(device: str) -> str:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if device == "auto":
        return next(kind for kind, present in available.items() if present)
    if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", device):
        raise RegnbError(f"device is {device!r}; it must be auto, cpu, mps, cuda or cuda:N.")
    kind, _, number = device.partition(":")
    if not available[kind] or (number and int(number) >= torch.cuda.device_count()):
        raise RegnbError(f"device is {device!r}, but torch finds no such device on this machine.")
    return device


def choose_dtype(precision: str, device: str) -> torch.dtype:
    """The type to compute in: bfloat16 only where the hardware has it, since emulation is slower than float32.

    float16 is not offered, because T5's activations overflow it.
    """
    if precision not in PRECISIONS:
        raise RegnbError(f"precision is {precision!r}; it must be one of {', '.join(PRECISIONS)}.")
    if precision in ("float32", "bfloat16"):
        return getattr(torch, precision)
    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def gpu_map(size: float) -> str:
    """The first GPU that `size` bytes leave half free, or else even shares of all, so that each has room to compute."""
    free_memory()
    free = accelerate.utils.get_max_memory()
    return next((f"cuda:{gpu}" for gpu in free if isinstance(gpu, int) and size <= free[gpu] / 2), "balanced")


def device_of(module: torch.nn.Module) -> torch.device:
    """Where the module's input belongs. A model's own `device` is `meta` when its first layer is offloaded."""
    for part in module.modules():
        if (device := getattr(getattr(part, "_hf_hook", None), "execution_device", None)) is not None:
            return torch.device(device)
    return next(module.parameters()).device


def offloaded(module: torch.nn.Module) -> bool:
    return any(weight.is_meta for weight in module.parameters())


def with_adapter_layers(model: Any, config: Any) -> Any:
    """peft's model, with each new LoRA weight on the device where its layer computes.

    peft puts it beside the layer's own weight, which for an offloaded layer is an empty `meta` tensor.
    """
    adapted = peft.get_peft_model(model, config)
    for layer in adapted.modules():
        if isinstance(layer, peft.tuners.lora.LoraLayer) and hasattr(layer.get_base_layer(), "_hf_hook"):
            device = device_of(layer.get_base_layer())
            if offloaded(layer):
                for name in ("lora_A", "lora_B", "lora_embedding_A", "lora_embedding_B"):
                    getattr(layer, name).to_empty(device=device)
                layer.reset_lora_parameters("default", True)
            add_hook_to_module(layer, AlignDevicesHook(device))
    return adapted


def free_memory() -> None:
    """Models hold cycles of references, so one that nobody uses keeps its memory until the collector runs."""
    gc.collect()
    torch.cuda.empty_cache()


@contextmanager
def freeing_memory() -> Iterator[None]:
    """Decorates a function that loads a model for its own use."""
    yield
    free_memory()
