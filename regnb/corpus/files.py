"""Reading users' text and settings files, with errors that name the file and the row."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pooch
import yaml

from regnb.errors import RegnbError

MAX_BYTES = 200_000_000
UNCOMPUTED = "#FORMULA!"
"""Stands for a workbook's formula that has no stored result."""
SURROGATE = re.compile("[\ud800-\udfff]")


def data_folder() -> Path:
    """Where the corpora are kept."""
    return Path(os.environ.get("REGNB_DATA") or pooch.os_cache("regnb") / "data").expanduser()


def tidy(typed: str) -> str:
    """Make equal what looks equal: macOS decomposes accents, and pasted text brings unseen spaces."""
    spaced = unicodedata.normalize("NFC", typed).replace("\N{NO-BREAK SPACE}", " ")
    return spaced.strip().strip("\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}").strip()


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").replace("\n\ufeff", "\n")  # joined files each bring a mark
    except OSError as error:
        raise RegnbError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise RegnbError(f"{path}, row {row}: the text is not UTF-8. Save the file again as UTF-8.") from error


def read_json_lines(path: Path, numbers: Callable[[str], Any] = float) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file with its row number. NaN, which Python writes for a missing value, is None."""
    decoder = json.JSONDecoder(
        parse_float=numbers, parse_constant=lambda name: None if name == "NaN" else float(name), object_pairs_hook=_once
    )
    for row, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(line)
        except json.JSONDecodeError as error:
            raise RegnbError(f"{path}, row {row}: not JSON Lines ({error.msg}).") from error
        except (ValueError, RecursionError) as error:
            raise RegnbError(f"{path}, row {row}: {error}.") from error
        if not isinstance(record, dict):
            raise RegnbError(f"{path}, row {row}: expected one JSON object a line.")
        if "\\ud" in line.lower() and (half := SURROGATE.search(json.dumps(record, ensure_ascii=False))):
            raise RegnbError(f"{path}, row {row}: {half[0]!a} is half of a character, such as a cut emoji. Delete it.")
        yield row, record


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} comes twice")
    return record


class Unquoted(str):
    """What YAML would take for something other than text, such as 007, 1.10 or no."""


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise RegnbError(f"row {key.start_mark.line + 1}: {key.value} is set twice. Join the two")
            seen.add(str(key.value))
        return node


for _kind in ("bool", "float", "int", "null", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: Unquoted(node.value))


def read_yaml(path: Path) -> Any:
    """Mappings, lists and text."""
    text = read_text(path)
    try:
        return yaml.load(text, _Loader)
    except RegnbError as error:
        raise RegnbError(f"{path}, {error}.") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise RegnbError(f"{path}: not YAML. Put quotation marks round text that holds a colon: {cause}") from error
