"""Time, memory and arithmetic of the current process."""

import platform
import re
import resource
import sys
import time
from pathlib import Path
from typing import Any

import torch


class Meter:
    """Runs from its creation. It counts the arithmetic of linear layers, which leaves out attention."""

    def __init__(self) -> None:
        self._operations = 0
        self._start = time.perf_counter()
        torch.nn.modules.module.register_module_forward_hook(self._count)

    def read(self) -> dict[str, float]:
        return {"seconds": time.perf_counter() - self._start, "peak_gb": peak_gb(), "gflop": self._operations / 1e9}

    def _count(self, module: torch.nn.Module, inputs: tuple[torch.Tensor, ...], output: Any) -> None:
        if isinstance(module, torch.nn.Linear):
            # The backward pass repeats the product for the input's gradient, and again for a trained weight's.
            passes = 1 + torch.is_grad_enabled() * (inputs[0].requires_grad + module.weight.requires_grad)
            self._operations += 2 * output.numel() * module.in_features * passes


def peak_gb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e9 if sys.platform == "darwin" else peak * 1024 / 1e9


def matmul_gflops(precision: str) -> float:
    """The best rate of five large matrix products."""
    matrix = torch.randn(2048, 2048).to(getattr(torch, precision))
    times = []
    for _ in range(5):
        start = time.perf_counter()
        torch.nn.functional.linear(matrix, matrix)
        times.append(time.perf_counter() - start)
    return 2 * len(matrix) ** 3 / min(times) / 1e9


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    bfloat16 = ", AVX-512 bfloat16" * torch.cpu._is_avx512_bf16_supported()
    return f"{named[1] if named else platform.processor()}, threads: {torch.get_num_threads()}{bfloat16}"
