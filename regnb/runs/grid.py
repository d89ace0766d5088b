"""A sweep's YAML file, and the cells that it spans."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import chain, product
from math import prod
from pathlib import Path
from typing import Annotated, Any, TypeVar

import papermill
import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from regnb.corpus.files import Unquoted, read_text, read_yaml
from regnb.errors import RegnbError
from regnb.records.cache import digest
from regnb.records.secrets import without_secrets
from regnb.runs.parameters import refuse_unknown
from regnb.settings import split_names

MAX_CELLS = 10_000

Value = bool | int | float | str
Item = TypeVar("Item")
OneOrMore = Annotated[list[Item], Field(min_length=1), BeforeValidator(lambda x: x if isinstance(x, list) else [x])]


class Grid(BaseModel):
    model_config = ConfigDict(extra="forbid")

    notebook: Path
    output: Path | None = None
    parameters: dict[str, Value] = {}
    grid: OneOrMore[dict[str, OneOrMore[Value]]]
    slurm: dict[str, Any] = {}


@dataclass(frozen=True)
class Cell:
    notebook: Path
    home: Path
    """Where the notebook runs: the grid file's folder."""
    folder: Path
    point: dict[str, Value]
    parameters: dict[str, Value]


def read_grid(path: Path) -> tuple[Grid, Path, list[Cell]]:
    """The file's settings, the sweep's folder and its cells. Paths in the file start from the file's own folder."""
    typed, home = read_yaml(path), path.resolve().parent
    notebook = (home / _validated(path, typed).notebook.expanduser()).resolve()
    if notebook.suffix != ".ipynb" or not notebook.is_file():
        raise RegnbError(f"{path}: there is no notebook {notebook}.")
    found = papermill.inspect_notebook(notebook)
    grid = _validated(path, typed, {name for name, parameter in found.items() if _is_text(parameter)})
    declared = [name for name in found if name != "output"]
    refuse_unknown(list(chain(grid.parameters, *grid.grid)), declared)
    if sum(prod(map(len, axes.values())) for axes in grid.grid) > MAX_CELLS:
        raise RegnbError(f"{path}: the grid has more than the limit of {MAX_CELLS} cells.")

    output = (home / (grid.output or Path("outputs") / path.stem).expanduser()).resolve()
    code = [cell["source"] for cell in json.loads(read_text(notebook))["cells"] if cell["cell_type"] == "code"]
    cells = {}
    for point in (dict(zip(axes, values, strict=True)) for axes in grid.grid for values in product(*axes.values())):
        parameters = grid.parameters | point
        named = [name for value in parameters.values() for name in _names_in(value)]
        key = digest(code, parameters, [_stamps(home, name) for name in named])
        shown = without_secrets(point).items()
        label = re.sub(r"[^\w.=,-]+", "_", ",".join(f"{name}={value}" for name, value in shown))
        cells[key] = Cell(notebook, home, output / f"{label[:100]}-{key[:8]}", point, parameters)
    return grid, output, list(cells.values())


def _validated(path: Path, typed: Any, texts: Container[str] = ()) -> Grid:
    try:
        return Grid.model_validate(_interpreted(typed, texts))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:3])).removesuffix(".bool") or "the file"
        cause = "it has no value" if first["input"] is None else first["msg"]
        raise RegnbError(f"{path}: {place}: {cause}.") from error


def _is_text(parameter: dict[str, Any]) -> bool:
    kind = parameter["inferred_type_name"]
    return kind == "str" or (kind == "None" and parameter["default"].startswith(("'", '"')))


def _interpreted(typed: Any, texts: Container[str], name: str = "") -> Any:
    """The parameters in `texts` stay as typed. For the others, 010 is ten, and 4:00:00 is no number."""
    if isinstance(typed, dict):
        return {str(key): _interpreted(value, texts, key) for key, value in typed.items()}
    if isinstance(typed, list):
        return [_interpreted(value, texts, name) for value in typed]
    if not isinstance(typed, Unquoted) or name in ("notebook", "output") and typed:
        return typed
    if re.fullmatch("[-+]?[0-9]+", typed) and (name not in texts or str(int(typed)) == typed):
        return int(typed)
    return str(typed) if typed and (name in texts or re.search(r":|\d-\d", typed)) else yaml.safe_load(typed)


def _names_in(value: Value) -> list[Value]:
    """A parameter may list several files or folders."""
    return [value, *split_names(value)] if isinstance(value, str) and "," in value else [value]


def _stamps(home: Path, value: Value) -> list[tuple[str, int, int]]:
    """Sizes and dates of the files that a parameter names, so that a changed input makes a new cell."""
    if not isinstance(value, str) or not value or not (path := home / Path(value).expanduser()).exists():
        return []
    files = [path, *(path.parent / "pictures").glob("*")] if path.is_file() else path.iterdir()
    return sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file())
