"""Reading users' text files, with errors that name the file and the row."""

import json
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pooch

from regnb.errors import RegnbError


def data_folder() -> Path:
    """Where the corpora are kept."""
    return Path(os.environ.get("REGNB_DATA") or pooch.os_cache("regnb") / "data").expanduser()


def tidy(typed: str) -> str:
    """Make equal what looks equal: macOS decomposes accents, and pasted text brings no-break spaces."""
    return unicodedata.normalize("NFC", typed).replace("\N{NO-BREAK SPACE}", " ").strip()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RegnbError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise RegnbError(f"{path}, row {row}: the text is not UTF-8. Save the file again as UTF-8.") from error


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file with its row number."""
    for row, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise RegnbError(f"{path}, row {row}: not JSON Lines ({error.msg}).") from error
        if not isinstance(record, dict):
            raise RegnbError(f"{path}, row {row}: expected one JSON object a line.")
        yield row, record
