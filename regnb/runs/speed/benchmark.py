"""Running the jobs one at a time, and setting their readings side by side."""

import logging
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any

from regnb.errors import RegnbError
from regnb.models.devices import choose_dtype
from regnb.records.cache import Cache
from regnb.runs.speed.jobs import Job
from regnb.runs.speed.meter import matmul_gflops, processor
from regnb.settings import split_names

STAGES = ("beam", "8-shot", "training", "pipeline")
# The stages that each variant applies to.
VARIANTS = {"float32": STAGES, "int8": ("beam",), "fast": ("pipeline",)}

logger = logging.getLogger("regnb")


class Benchmark:
    """Readings wait in `folder` until `finish`, so that a killed benchmark goes on at the job that it was in."""

    def __init__(self, corpus: str, held_out: str, mentions: int, folder: Path) -> None:
        self._corpus, self._held_out, self._mentions = corpus, held_out, mentions
        self._readings = Cache(folder / "readings")
        default = str(choose_dtype("auto", "cpu")).removeprefix("torch.")
        self._precisions = {"auto": default, "float32": "float32", "int8": "int8", "fast": "float32"}

    @cached_property
    def _rates(self) -> dict[str, float]:
        return {name: matmul_gflops(name) for name in {self._precisions["auto"], "float32"}}

    def rows(self, stages: str, variants: str) -> list[str]:
        """The rows for comma-separated stages and variants."""
        chosen, extra = split_names(stages), split_names(variants)
        if unknown := (set(chosen) - set(STAGES)) | (set(extra) - set(VARIANTS)):
            raise RegnbError(f"{unknown.pop()!r} is neither a stage ({', '.join(STAGES)}) nor {', '.join(VARIANTS)}.")
        extra = [path for path in extra if path != self._precisions["auto"]]  # or a row would come twice
        varied = [f"{stage}-{path}" for path in extra for stage in chosen if stage in VARIANTS[path]]
        return chosen + varied

    def compare(self, row: str) -> dict[str, Any]:
        """One row of the table: a stage, or a stage and a variant, such as `pipeline-fast`."""
        stage, _, path = (row, "", "auto") if row in STAGES else row.rpartition("-")
        precision = self._precisions[path]
        tuned = self._measure(stage, path, self._mentions)[stage]
        plain = self._measure("pipeline" if stage == "beam" else stage, "plain", self._mentions)[stage]
        same = [set(a) == set(b) for a, b in zip(plain.get("said", []), tuned.get("said", []), strict=True)]
        return {
            "stage": row,
            "speedup": plain["seconds"] / tuned["seconds"],
            "plain_seconds": plain["seconds"],
            "seconds": tuned["seconds"],
            "plain_peak_gb": plain["peak_gb"],
            "peak_gb": tuned["peak_gb"],
            "same": fmean(same) if same else None,
            "plain_accuracy": plain.get("accuracy"),
            "accuracy": tuned.get("accuracy"),
            "plain_gflops": plain["gflop"] / plain["seconds"],
            "plain_matmul_gflops": self._rates["float32"],
            # The meter cannot see into quantised layers.
            "gflops": tuned["gflop"] / tuned["seconds"] if precision in self._rates else None,
            "matmul_gflops": self._rates.get(precision),
            "precision": precision,
            "mentions": tuned["mentions"],
            "processor": processor(),
            **tuned.get("steps", {}),
        }

    def scale(self, mentions: int) -> dict[str, Any]:
        """The tuned pipeline's time and memory on so many mentions."""
        reading = self._measure("pipeline", "auto", mentions)["pipeline"]
        return {name: reading[name] for name in ("mentions", "seconds", "peak_gb")}

    def finish(self) -> None:
        shutil.rmtree(self._readings.folder, ignore_errors=True)

    def _measure(self, stage: str, path: str, mentions: int) -> dict[str, dict[str, Any]]:
        job = Job(self._corpus, self._held_out, mentions, stage, path)

        def alone(_: object) -> list[Any]:
            logger.info("Timing %s (%s). Mentions: %d.", stage, path, mentions)
            # A process of its own, so that peak memory is this job's.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                return [pool.submit(job.run).result()]

        return self._readings.map(f"{stage} ({path})", processor(), [astuple(job)], alone, 1)[0]
