"""An output folder. It holds one run, and nothing that was in it is lost."""

import hashlib
import json
import logging
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from regnb.errors import RegnbError
from regnb.records.atomic import write_files, writing
from regnb.records.cache import digest
from regnb.records.tables import read_header

LIST, VERSION = ".regnb-run.json", 1

logger = logging.getLogger("regnb")


class Folder:
    """The same run may replace its own files. Another run's, or edited ones, first move to `NAME-earlier-N`.

    Nothing moves until there is something to write, so a run that fails leaves the folder as it was.
    """

    def __init__(self, path: str | Path, run: object) -> None:
        self.path = Path(path).expanduser()
        self._run = digest(json.dumps(run, sort_keys=True, default=str))
        self._aside: Path | None = None
        self._files: dict[str, str] | None = None

    def write(self, contents: Mapping[str, bytes]) -> None:
        if self._files is None:
            self._files = self._take_over()
        self._set_aside([name for name in contents if self._checksum(name) not in (None, self._files.get(name))])
        self._files |= {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
        listed = json.dumps({"version": VERSION, "run": self._run, "files": self._files}).encode()
        write_files({self.path / name: content for name, content in {**contents, LIST: listed}.items()})

    def _take_over(self) -> dict[str, str]:
        try:
            listed = json.loads((self.path / LIST).read_bytes())
        except (OSError, ValueError):
            listed = {"run": "", "files": dict.fromkeys(self._unlisted_run(), "")}
        if listed["run"] == self._run:
            return listed["files"]
        self._set_aside([path.name for path in self.path.glob("*") if path.name in listed["files"]])
        return {}

    def _unlisted_run(self) -> list[str]:
        """Release 956569e kept no list. Its tables name their `source`, and its exports come as CSV with LaTeX."""
        tables = []
        for path in self.path.glob("*.jsonl"):
            with suppress(RegnbError):
                tables += [path.name] * ("source" in read_header(path).settings)
        stems = [path.stem for path in self.path.glob("*.tex") if tables and path.with_suffix(".csv").exists()]
        return tables + [f"{stem}.{suffix}" for stem in stems for suffix in ("csv", "tex", "pdf")]

    def _checksum(self, name: str) -> str | None:
        path = self.path / name
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None

    def _set_aside(self, names: list[str]) -> None:
        if not names:
            return
        home = self.path.resolve()
        siblings = (home.with_name(f"{home.name}-earlier-{number}") for number in count(1))
        if self._aside is None or any((self._aside / name).exists() for name in names):
            self._aside = next(path for path in siblings if not path.exists())
        with writing(self._aside):
            self._aside.mkdir(exist_ok=True)
            for name in names:
                (self.path / name).rename(self._aside / name)
        logger.warning("To make room for this run, %s moved to %s.", ", ".join(sorted(names)), self._aside)
