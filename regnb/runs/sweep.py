"""Running a notebook over a grid of parameters, here or on Slurm."""

import logging
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import papermill
from traitlets.config import Config

from regnb.errors import RegnbError, needs_extra
from regnb.records.atomic import write_files, writing
from regnb.records.secrets import without_secrets
from regnb.records.tables import read_results, write_results
from regnb.runs.grid import Cell, read_grid

# Unless a cluster says otherwise, Slurm refuses an array of more than 1,001 jobs.
DEFAULTS = {"job_name": "regnb", "time": 240, "cpus_per_task": 2, "array_size": 1000}

logger = logging.getLogger("regnb")


def on_slurm(
    run: Callable[[Any], str | None], items: Sequence[Any], folder: Path, options: dict[str, Any]
) -> list[str | None]:
    """What `run` returns for each item, or the reason why its job gave nothing."""
    with needs_extra("slurm"):
        import submitit
        from submitit.core.utils import UncompletedJobError
    options = DEFAULTS | options
    size, options["time"] = options.pop("array_size"), minutes(options["time"])
    if type(size) is not int or size < 1:
        raise RegnbError(f"slurm.array_size is {size!r}; it must be a whole number above 0.")
    jobs: list[Any] = []
    refused: list[str | None] = []
    try:
        executor = submitit.SlurmExecutor(folder)
        executor.update_parameters(**options)
        for start in range(0, len(items), size):
            jobs += executor.map_array(run, items[start : start + size])
            logger.info("Submitted %d cells as job %s.", len(jobs) - start, jobs[-1].job_id.partition("_")[0])
    except (RuntimeError, ValueError) as error:
        if not jobs:
            raise RegnbError(f"Slurm did not take the sweep: {error}") from error
        refused = [f"Slurm did not take it: {error}"] * (len(items) - len(jobs))  # the others are running by now
    results = []
    for job in jobs:
        try:
            results.append(job.result())
        except UncompletedJobError:
            results.append(f"Slurm job {job.job_id} did not complete; see {job.paths.stderr}.")
    return results + refused


def minutes(time: object) -> int:
    """A time limit in any of sbatch's forms. submitit computes with it, and needs minutes."""
    if not (found := re.fullmatch(r"(?:(\d+)-)?(\d+(?::\d+){0,2})", str(time))):
        raise RegnbError(f"slurm.time is {time!r}; write minutes, H:MM:SS or D-H:MM:SS.")
    days, parts = found[1], list(map(int, found[2].split(":")))
    seconds = (3600, 60, 1) if days or len(parts) == 3 else (60, 1)
    return int(days or 0) * 1440 + math.ceil(sum(part * unit for part, unit in zip(parts, seconds, strict=False)) / 60)


FINISHED, SUMMARY = "finished", "summary.jsonl"


@dataclass(frozen=True)
class Sweep:
    folder: Path
    table: pd.DataFrame
    ran: int
    skipped: int
    failed: dict[str, str]
    """The cause for each failed cell, by the path of its executed notebook."""


def sweep(path: Path, slurm: bool = False) -> Sweep:
    grid, folder, cells = read_grid(path)
    todo = [cell for cell in cells if not (cell.folder / FINISHED).exists()]
    causes = on_slurm(run_cell, todo, folder / "slurm", grid.slurm) if slurm and todo else list(map(run_cell, todo))
    failed = {str(cell.folder / cell.notebook.name): cause for cell, cause in zip(todo, causes, strict=True) if cause}

    tables = [_labelled(cell) for cell in cells if (cell.folder / FINISHED).exists()]
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    if tables:
        settings = {"notebook": grid.notebook.name, "parameters": grid.parameters, "grid": grid.grid}
        write_results(table, folder / SUMMARY, settings=settings)
    return Sweep(folder, table, len(todo) - len(failed), len(cells) - len(todo), failed)


def run_cell(cell: Cell) -> str | None:
    """Returns the cause if the cell fails. Its executed notebook is kept either way."""
    logger.info("Running %s", cell.folder.name)
    try:
        with writing(cell.folder):
            cell.folder.mkdir(parents=True, exist_ok=True)
            parameters = cell.parameters | {"output": str(cell.folder)}
            execute(cell.notebook, cell.folder / cell.notebook.name, parameters, cell.home)
        read_results(cell.folder / SUMMARY)
        write_files({cell.folder / FINISHED: b""})
    except papermill.PapermillExecutionError as error:
        return f"{error.ename}: {error.evalue}"
    except (RegnbError, RuntimeError) as error:  # a kernel that was killed, for memory say, is a RuntimeError
        return str(error)
    return None


def execute(notebook: Path, executed: Path, parameters: Mapping[str, Any], home: Path) -> None:
    """Through papermill. Where it can, the kernel listens on files of its own, and not on unencrypted TCP."""
    with TemporaryDirectory() as sockets:
        transport = {"transport": "ipc", "ip": f"{sockets}/kernel"} if os.name == "posix" else {}
        options = {"kernel_name": "python3", "progress_bar": False, "config": Config(KernelManager=transport)}
        papermill.execute_notebook(notebook, executed, dict(parameters), cwd=home, **options)


def _labelled(cell: Cell) -> pd.DataFrame:
    summary = read_results(cell.folder / SUMMARY)
    labelled = summary.assign(**without_secrets(cell.point), cell=cell.folder.name)
    return labelled[list(dict.fromkeys([*cell.point, *labelled.columns]))]
