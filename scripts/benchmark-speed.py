"""Time regnb beside the plain loop, and write the tables that the speed chapter shows.

It takes over an hour, and needs AGOS, Linux or macOS, and cores that nothing else uses.
Readings wait in the output folder until the end, so a killed run goes on at the job that it was in.
"""

import argparse
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
from speed.jobs import Job
from speed.meter import matmul_gflops, processor

import regnb
from regnb.models.devices import choose_dtype
from regnb.records.cache import Cache

SPEAKER = "HuggingFaceTB/SmolVLM-256M-Instruct"
STAGES = ("beam", "8-shot", "training", "pipeline")
ROWS = (*STAGES, *(f"{stage}-float32" for stage in STAGES), "beam-int8", "pipeline-fast")
AUTO = str(choose_dtype("auto", "cpu")).removeprefix("torch.")
PRECISIONS = {"auto": AUTO, "float32": "float32", "int8": "int8", "fast": "float32"}
best_rate = cache(matmul_gflops)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("rows", nargs="+", choices=ROWS)
parser.add_argument("--corpus", default="agos")
parser.add_argument("--held-out", default="dogs", help="the set whose first mentions are timed")
parser.add_argument("--mentions", type=int, default=48)
parser.add_argument("--scaling", type=int, default=100, help="also time so many mentions, and a tenth of them")
parser.add_argument("--output", type=Path, default=Path("outputs/benchmark"))


def alone(job: Job) -> dict[str, Any]:
    """In a process of its own, so that peak memory is this job's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job.run).result()


def measure(stage: str, path: str, mentions: int) -> dict[str, Any]:
    job = Job(arguments.corpus, arguments.held_out, mentions, stage, path, SPEAKER, adapter)
    return readings.map(f"{stage} ({path})", processor(), [repr(job)], lambda _: [alone(job)], 1)[0]


def compare(row: str) -> dict[str, Any]:
    stage, path = (row, "auto") if row in STAGES else row.rsplit("-", 1)
    tuned = measure(stage, path, arguments.mentions)[stage]
    plain = measure("pipeline" if stage == "beam" else stage, "plain", arguments.mentions)[stage]
    same = [set(a) == set(b) for a, b in zip(plain.get("said", []), tuned.get("said", []), strict=True)]
    metered = path != "int8"  # the meter cannot see into quantised layers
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
        "plain_matmul_gflops": best_rate("float32"),
        "gflops": tuned["gflop"] / tuned["seconds"] if metered else None,
        "matmul_gflops": best_rate(PRECISIONS[path]) if metered else None,
        "precision": PRECISIONS[path],
        "mentions": tuned["mentions"],
        "processor": processor(),
        **tuned.get("steps", {}),
    }


if __name__ == "__main__":
    arguments = parser.parse_args()
    adapter = regnb.train_speaker(regnb.load_corpus(arguments.corpus).without(arguments.held_out), model=SPEAKER)
    readings = Cache(arguments.output / "readings")
    speed = pd.DataFrame(map(compare, arguments.rows))
    sizes = max(1, arguments.scaling // 10), arguments.scaling
    scaling = pd.DataFrame(measure("pipeline", "auto", size)["pipeline"] for size in sizes)
    for name, table in {"speed": speed, "scaling": scaling[["mentions", "seconds", "peak_gb"]]}.items():
        regnb.write_results(table, arguments.output / f"{name}.jsonl", origin="our models", settings=vars(arguments))
    shutil.rmtree(readings.folder)
