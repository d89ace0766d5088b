"""Running a notebook over a grid of parameters, here or on Slurm."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import papermill

from regnb.errors import RegnbError
from regnb.records.atomic import write_files, writing
from regnb.records.tables import read_results, write_results
from regnb.runs.grid import Cell, read_grid
from regnb.runs.slurm import on_slurm

FINISHED, SUMMARY = "finished", "summary.jsonl"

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


def _labelled(cell: Cell) -> pd.DataFrame:
    summary = read_results(cell.folder / SUMMARY)
    labelled = summary.assign(**cell.point, cell=cell.folder.name)
    return labelled[list(dict.fromkeys([*cell.point, *labelled.columns]))]
