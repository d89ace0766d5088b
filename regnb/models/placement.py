"""Where a model's layers lie: on one GPU, spread over several, or offloaded by accelerate to memory or disk."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import accelerate
import peft
import torch
from accelerate.hooks import AlignDevicesHook, add_hook_to_module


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
