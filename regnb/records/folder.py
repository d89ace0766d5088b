"""An output folder. It holds one run, and nothing that was in it is lost."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from regnb.errors import RegnbError
from regnb.records.atomic import alone_at, check_writable, write_files
from regnb.records.cache import digest
from regnb.records.tables import read_header

LIST, VERSION = ".regnb-run.json", 1

logger = logging.getLogger("regnb")


class _Listed(BaseModel):
    """The run that a folder holds, with a checksum for each of its files."""

    version: int = VERSION
    run: str
    files: dict[str, str]


class Folder:
    """The same run may replace its own files. Another run's, or edited ones, move to `NAME-earlier-N`.

    Nothing moves until the new files are on disk, so a run that fails leaves the folder as it was.
    """

    def __init__(self, path: str | Path, run: object = None) -> None:
        self.path = Path(path).expanduser()
        self._run = digest(json.dumps(run, sort_keys=True, default=str))
        self._aside: Path | None = None
        self._written: dict[str, str] = {}

    def check(self, names: Iterable[str] = ()) -> None:
        """Refuse a folder in which these files could not be written. Call it before the work. It changes nothing."""
        for name in (LIST, *names):
            check_writable(self.path / name)

    def write(self, contents: Mapping[str, bytes], *, keep: bool = False) -> None:
        """With `keep`, what an earlier execution of the same run wrote is also set aside, if it differs."""
        self.check(contents)
        new = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
        with alone_at(self.path / LIST):
            listed = self._listed()  # afresh, since another run may have come in between
            ours = listed.files if listed.run == self._run else {}
            replaceable = self._written if keep else ours
            old = {name for name in listed.files.keys() - ours.keys() if self._holds(name)}
            for name in filter(self._holds, contents):
                held = hashlib.sha256((self.path / name).read_bytes()).hexdigest()
                if name not in ours or held not in (new[name], replaceable.get(name)):
                    old.add(name)
            aside = self._room_for(old, another_run=not ours)
            files = {**contents, LIST: _Listed(run=self._run, files=ours | new).model_dump_json().encode()}
            moves = {self.path / name: aside / name for name in sorted(old)}
            write_files({self.path / name: content for name, content in files.items()}, moves)
        self._written |= new
        if old:
            self._aside = aside
            logger.warning("To make room for this run, %s moved to %s.", ", ".join(sorted(old)), aside)

    def amend(self, contents: Mapping[str, bytes]) -> None:
        """Replace files in place, and keep no copy. One that the user had edited still counts as edited."""
        with alone_at(self.path / LIST):
            listed = self._listed()
            for name in filter(self._holds, contents):
                if listed.files.get(name) == hashlib.sha256((self.path / name).read_bytes()).hexdigest():
                    listed.files[name] = hashlib.sha256(contents[name]).hexdigest()
            files = {**contents, LIST: listed.model_dump_json().encode()} if listed.run else contents
            write_files({self.path / name: content for name, content in files.items()})

    def earlier(self) -> list[Path]:
        """The folders into which its files have been moved."""
        home = self.path.resolve()
        near = [*home.glob("*-earlier-*"), *home.parent.glob("*-earlier-*")]
        return sorted(path for path in near if path.is_dir() and path.name.rpartition("-earlier-")[0] == home.name)

    def others_in(self, name: str) -> list[Path]:
        """What a sub-folder holds that no run wrote."""
        ours = {self.path / file for file in self._listed().files}
        return [path for path in (self.path / name).glob("[!.]*") if path not in ours]

    def _listed(self) -> _Listed:
        """Without a sound list, no file counts as this run's own."""
        try:
            return _Listed.model_validate_json((self.path / LIST).read_bytes())
        except (OSError, ValueError):
            return _Listed(run="", files=dict.fromkeys(self._unlisted_run(), ""))

    def _unlisted_run(self) -> list[str]:
        """Release 956569e kept no list. Its tables name their `source`, and its exports come as CSV with LaTeX."""
        tables = []
        for path in self.path.glob("*.jsonl"):
            with suppress(RegnbError):
                tables += [path.name] * ("source" in read_header(path).settings)
        stems = [path.stem for path in self.path.glob("*.tex") if tables and path.with_suffix(".csv").exists()]
        return tables + [f"{stem}.{suffix}" for stem in stems for suffix in ("csv", "tex", "pdf")]

    def _holds(self, name: str) -> bool:
        return not Path(name).anchor and ".." not in Path(name).parts and (self.path / name).is_file()

    def _room_for(self, names: Iterable[str], another_run: bool) -> Path:
        if self._aside and not another_run and not any((self._aside / name).exists() for name in names):
            return self._aside
        home = self.path.resolve()
        # A container's mounted folder, or a home folder, has no room beside it.
        beside = home if os.path.ismount(home) or not os.access(home.parent, os.W_OK) else home.parent
        places = (beside / f"{home.name}-earlier-{number}" for number in count(1))
        return next(path for path in places if not path.exists())
