"""Running a notebook over a grid of parameters, here or on Slurm."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import papermill

from regnb.errors import RegnbError, needs_extra
from regnb.records.atomic import write_files, writing
from regnb.records.tables import read_results, write_results
from regnb.runs.grid import Cell, read_grid

FINISHED, SUMMARY = "finished", "summary.jsonl"
SLURM_DEFAULTS = {"job_name": "regnb", "time": 240, "cpus_per_task": 2}

logger = logging.getLogger("regnb")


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
    causes = _on_slurm(todo, folder, grid.slurm) if slurm and todo else [run_cell(cell) for cell in todo]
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
            papermill.execute_notebook(
                cell.notebook,
                cell.folder / cell.notebook.name,
                cell.parameters | {"output": str(cell.folder)},
                kernel_name="python3",
                cwd=cell.home,
                progress_bar=False,
            )
        read_results(cell.folder / SUMMARY)
        write_files({cell.folder / FINISHED: b""})
    except papermill.PapermillExecutionError as error:
        return f"{error.ename}: {error.evalue}"
    except (RegnbError, RuntimeError) as error:  # a kernel that was killed, for memory say, is a RuntimeError
        return str(error)
    return None


def _on_slurm(cells: list[Cell], folder: Path, options: dict[str, Any]) -> list[str | None]:
    with needs_extra("slurm"):
        import submitit
        from submitit.core.utils import FailedSubmissionError, UncompletedJobError
    try:
        executor = submitit.SlurmExecutor(folder / "slurm")
        executor.update_parameters(**SLURM_DEFAULTS | options)
        jobs = executor.map_array(run_cell, cells)
    except (RuntimeError, ValueError, FailedSubmissionError) as error:
        raise RegnbError(f"Slurm did not take the sweep: {error}") from error
    logger.info("Submitted %d cells as job %s.", len(jobs), jobs[0].job_id.partition("_")[0])
    causes = []
    for job in jobs:
        try:
            causes.append(job.result())
        except UncompletedJobError:
            causes.append(f"Slurm job {job.job_id} did not complete; see {job.paths.stderr}.")
    return causes


def _labelled(cell: Cell) -> pd.DataFrame:
    summary = read_results(cell.folder / SUMMARY)
    labelled = summary.assign(**cell.point, cell=cell.folder.name)
    return labelled[list(dict.fromkeys([*cell.point, *labelled.columns]))]
