"""The `device` and `precision` settings."""

import re

import torch

from regnb.errors import RegnbError

PRECISIONS = ("auto", "float32", "bfloat16", "nf4")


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
