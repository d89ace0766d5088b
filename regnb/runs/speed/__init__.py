"""The speed notebook's benchmark: our path beside plain transformers."""

from regnb.runs.speed.benchmark import Benchmark

__all__ = ["Benchmark"]
