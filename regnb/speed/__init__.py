"""The speed notebook's benchmark: our path beside plain transformers."""

from regnb.speed.benchmark import Benchmark

__all__ = ["Benchmark"]
