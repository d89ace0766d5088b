"""A cache of model output: one file an entry, named by a hash of everything that shapes it."""

import hashlib
import io
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pooch

from regnb.corpus import Picture
from regnb.progress import progress
from regnb.records.atomic import write_files

# Raise this when a change to the code alters what the same model makes of the same prompt.
GENERATION = 1

Item = TypeVar("Item")


def _own(part: Any) -> str:
    return part.digest()


def digest(*parts: object, by: Callable[[Any], str] = _own) -> str:
    """Hash JSON-like values. Anything else among them, such as a picture, is asked for its own `digest()`."""
    text = json.dumps([GENERATION, *parts], sort_keys=True, default=lambda part: {"digest": by(part)})
    return hashlib.sha256(text.encode()).hexdigest()


class Cache:
    """Entries appear by renaming and carry a checksum, so runs can share a folder without locks."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder or os.environ.get("REGNB_CACHE") or pooch.os_cache("regnb") / "cache").expanduser()

    def read(self, key: str) -> bytes | None:
        """The entry, or None if it is absent or damaged."""
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        return stored[32:] if hashlib.sha256(stored[32:]).digest() == stored[:32] else None

    def write(self, entries: Mapping[str, bytes]) -> None:
        write_files({self._path(key): hashlib.sha256(value).digest() + value for key, value in entries.items()})

    def drop(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def file(self, content: bytes, suffix: str) -> Path:
        """A file with this content, whose name says nothing else."""
        path = self.folder / "files" / (hashlib.sha256(content).hexdigest() + suffix)
        if not path.is_file() or path.read_bytes() != content:
            write_files({path: content})
        return path

    def map(
        self,
        label: str,
        settings: object,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Iterable[Any]],
        batch_size: int,
        order: Callable[[Item], Any] = lambda item: 0,
    ) -> list[Any]:
        """`compute` each distinct item that has no entry, in batches sorted by `order`, storing batch by batch.

        Values are arrays or JSON. A resumed run forms the same batches as the killed one would have, and so
        rounds its numbers the same way.
        """
        keys = [digest(label, settings, item, by=_seen) for item in items]
        distinct = dict(zip(keys, items, strict=True))
        entries = {key: entry for key in distinct if (entry := self.read(key)) is not None}
        missing = sorted((key for key in distinct if key not in entries), key=lambda key: order(distinct[key]))
        with progress(label, len(distinct), len(entries)) as bar:
            for start in range(0, len(missing), batch_size):
                batch = missing[start : start + batch_size]
                fresh = dict(zip(batch, map(_encode, compute([distinct[key] for key in batch])), strict=True))
                self.write(fresh)
                entries |= fresh
                bar.update(len(batch))
        values = {key: _decode(entry) for key, entry in entries.items()}
        return [values[key] for key in keys]

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / key[2:]


def _seen(part: Any) -> str:
    """A picture counts by what a model sees of it, so that its copies share their entries."""
    return part.appearance() if isinstance(part, Picture) else part.digest()


def _encode(value: Any) -> bytes:
    if not isinstance(value, np.ndarray):
        return json.dumps(value).encode()
    buffer = io.BytesIO()
    np.save(buffer, value)
    return buffer.getvalue()


def _decode(entry: bytes) -> Any:
    return np.load(io.BytesIO(entry)) if entry.startswith(np.lib.format.MAGIC_PREFIX) else json.loads(entry)
