"""Reading users' text and settings files, with errors that name the file and the row."""

import json
import lzma
import os
import re
import tarfile
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pooch
import yaml

from regnb.errors import RegnbError

MAX_BYTES = 200_000_000
SURROGATE = re.compile("[\ud800-\udfff]")
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"


def data_folder() -> Path:
    """Where the corpora are kept."""
    return Path(os.environ.get("REGNB_DATA") or pooch.os_cache("regnb") / "data").expanduser()


def tidy(typed: str) -> str:
    """Make equal what looks equal: macOS decomposes accents, and pasted text brings unseen spaces."""
    spaced = unicodedata.normalize("NFC", mended(typed)).replace("\N{NO-BREAK SPACE}", " ")
    return spaced.strip(BLANKS)


def mended(text: str) -> str:
    """Half of a character, such as a cut emoji, becomes U+FFFD, since no model or page takes it."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if SURROGATE.search(text) else text


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").replace("\n\ufeff", "\n")  # joined files each bring a mark
    except OSError as error:
        raise RegnbError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        row = error.object.count(b"\n", 0, error.start) + 1
        raise RegnbError(f"{path}, row {row}: the text is not UTF-8. Save the file again as UTF-8.") from error


def read_archive(path: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file in a tar archive whose name matches."""
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if fnmatch(member.name, pattern) and (file := archive.extractfile(member)):
                    yield member.name, file.read()
    except (tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError) as error:
        raise RegnbError(f"{path} cannot be read as an archive: {error}.") from error


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def parse_json(text: str, where: str, numbers: Callable[[str], Any] = float) -> Any:
    """NaN, which Python writes for a missing value, is None."""
    try:
        return json.loads(text, parse_float=numbers, parse_constant=_constant, object_pairs_hook=_once)
    except RecursionError:
        raise RegnbError(f"{where}: the JSON is nested too deeply.") from None
    except json.JSONDecodeError as error:
        raise RegnbError(f"{where}: not JSON ({error.msg}).") from None
    except ValueError as error:
        raise RegnbError(f"{where}: {error}.") from None


def read_json_lines(path: Path, numbers: Callable[[str], Any] = float) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file with its row number."""
    for row, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        if not isinstance(record := parse_json(line, f"{path}, row {row}", numbers), dict):
            raise RegnbError(f"{path}, row {row}: expected one JSON object a line.")
        yield row, record


def _constant(name: str) -> float | None:
    return None if name == "NaN" else float(name)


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
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise RegnbError(f"{path}: not YAML. Put quotation marks round text that holds a colon: {cause}") from error
