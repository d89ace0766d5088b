"""Result tables: JSON Lines, whose first line says what the table is and what produced it."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from regnb.corpus.files import read_json_lines
from regnb.errors import RegnbError
from regnb.records.atomic import write_own
from regnb.records.secrets import without_secrets

FORMAT, VERSION = "regnb-table", 1
SIGN = re.compile(rf'.*"format": ?"{FORMAT}"'.encode())

Model = TypeVar("Model", bound=BaseModel)


class Header(BaseModel):
    version: int
    origin: str
    settings: dict[str, Any]
    columns: list[Any]
    rows: int


def write_results(
    table: pd.DataFrame,
    path: str | Path,
    *,
    origin: str = "our models",
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> None:
    """Row labels other than numbers become columns. Without `overwrite`, only another result table is replaced."""
    write_own(path, results_bytes(_flat(table), origin, settings), SIGN.match, overwrite)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in table.columns]
    if twice := [name for name in names if names.count(name) > 1]:
        raise RegnbError(f"The table has two columns called {twice[0]!r}. Rename one.")
    table, index = table.set_axis(names, axis=1), table.index
    labels = [
        level
        for level, name in enumerate(index.names)
        if name not in names and (name is not None or len(table) and index.get_level_values(level).dtype.kind != "i")
    ]
    return table.reset_index(labels) if labels else table


def results_bytes(table: pd.DataFrame, origin: str, settings: Mapping[str, Any] | None) -> bytes:
    header = {"format": FORMAT, "version": VERSION, "origin": origin, "settings": without_secrets(dict(settings or {}))}
    header |= {"columns": list(table.columns), "rows": len(table)}
    lines = [json.dumps(header, default=str)]
    for row in table.to_dict("records"):
        lines.append(json.dumps(_plain(row), ensure_ascii=False, separators=(",", ":"), default=str))
    return "".join(f"{line}\n" for line in lines).encode(errors="backslashreplace")  # as JSON spells half an emoji


def _plain(value: Any) -> Any:
    """As JSON can hold it, with six decimals."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, dict):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | set):
        return list(map(_plain, value))
    if isinstance(value, float):
        return round(value, 6) if math.isfinite(value) else None
    return value


def read_results(path: str | Path) -> pd.DataFrame:
    """The table, with its `origin` and `settings` in `attrs`."""
    first, *rows = [record for _, record in read_json_lines(Path(path).expanduser())] or [{}]
    header = _header(path, first)
    if len(rows) != header.rows:
        raise RegnbError(f"{path} has {len(rows)} rows, but its header says {header.rows}. Was it cut short?")
    table = pd.DataFrame(rows, columns=header.columns)
    table = table.astype({name: float for name in table.columns if rows and table[name].isna().all()})
    table.attrs = {"origin": header.origin, "settings": header.settings}
    return table


def is_results(path: Path) -> bool:
    return path.suffix.lower() == ".jsonl" and _first(path).get("format") == FORMAT


def read_header(path: Path) -> Header:
    return _header(path, _first(path))


def _first(path: Path) -> dict[str, Any]:
    return next((record for _, record in read_json_lines(path)), {})


def parse_row(model: type[Model], record: dict[str, Any], path: str | Path, row: int) -> Model:
    """The record as a `model`, or an error that names the row and its first wrong field."""
    try:
        return model.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        raise RegnbError(f"{path}, row {row}: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error


def _header(path: str | Path, record: dict[str, Any]) -> Header:
    if record.get("format") != FORMAT:
        raise RegnbError(f"{path}, row 1: this is not the header of a regnb result table.")
    if str(record.get("version", VERSION)) != str(VERSION):
        raise RegnbError(f"{path} has format version {record['version']}. Upgrade regnb to read it.")
    return parse_row(Header, record, path, 1)
