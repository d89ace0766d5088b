"""Pictures on disk, known by their file stems."""

import hashlib
import io
import logging
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from PIL import Image

from regnb.corpus.files import SURROGATE, tidy
from regnb.corpus.pixels import check, decode
from regnb.errors import RegnbError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}
LESSER = (".jfif", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp", ".gif", ".svg")
"""Phones keep these beside a copy of the same name. The copy wins if it is in `SUFFIXES`, or earlier here."""
NO_PICTURES = {".csv", ".tsv", ".txt", ".md", ".json", ".jsonl", ".xlsx", ".db", ".ini", ".aae", ".xmp"}

logger = logging.getLogger("regnb")


@dataclass(frozen=True)
class Picture:
    id: str
    path: Path | None = field(default=None, repr=False)
    """None for a picture that the corpus names but that was not downloaded."""

    def __post_init__(self) -> None:
        if isinstance(self.path, str):
            object.__setattr__(self, "path", Path(self.path).expanduser())

    def digest(self) -> str:
        """A hash of the file as it is now, so that a replaced picture never meets an old cache entry."""
        return hashlib.sha256(self._file().read_bytes()).hexdigest()

    def appearance(self) -> str:
        """A hash of the pixels, which a picture shares with its `plain` copy and with one that only lost its tags."""
        return _appearance(self._file(), self.digest())

    def open(self, *, small: bool = False) -> Image.Image:
        """The picture as a viewer shows it: upright, in sRGB, and with a ground behind any transparency.

        A `small` one has at most 2,048 pixels a side, which is enough for any model, and takes far less memory.
        """
        return decode(self._file(), small)

    def plain(self) -> bytes:
        """A copy to share: a PNG file of just what models see, without a camera's place, date or other metadata."""
        self.open(small=True).save(buffer := io.BytesIO(), "PNG", compress_level=1)
        return buffer.getvalue()

    def verify(self) -> None:
        """Refuse a file that is no picture, is too large or was cut short."""
        check(self._file())

    def _file(self) -> Path:
        if self.path is not None and not self.path.is_file():
            raise RegnbError(f"Picture {self.id!r} is missing: there is no file {self.path}.")
        if self.path is None:
            raise RegnbError(f"Picture {self.id!r} is missing. `regnb fetch` downloads those of AGOS and PhotoBook.")
        return self.path


@lru_cache(maxsize=4096)
def _appearance(path: Path, content: str) -> str:
    """`content` keeps a changed file out of the cache."""
    image = decode(path, small=True)
    return hashlib.sha256(str(image.size).encode() + image.tobytes()).hexdigest()


def read_pictures(folder: Path) -> dict[str, Picture]:
    """The pictures in a folder, by id. A warning names whatever else may be or hold a picture."""
    if not folder.is_dir():
        raise RegnbError(f"{folder}: there is no such folder of pictures.")
    ranks = dict.fromkeys(SUFFIXES, 0) | {suffix: rank for rank, suffix in enumerate(LESSER, start=1)}
    paths: dict[str, Path] = {}
    left_out = []
    for path in sorted(folder.glob("[!.]*"), key=lambda path: (ranks.get(path.suffix.lower(), 0), path)):
        name, suffix = tidy(path.stem), path.suffix.lower()
        if path.is_dir():
            left_out.append(f"{path.name} (a folder)")
        elif suffix not in ranks:
            left_out += [f"{path.name} (not a format that is read)"] * (suffix not in NO_PICTURES)
        elif SURROGATE.search(path.stem):
            raise RegnbError(f"{folder}: the file name {path.name!a} is not UTF-8. Rename it.")
        elif name not in paths:
            paths[name] = path
        elif suffix in SUFFIXES:
            raise RegnbError(f"{paths[name]} and {path} would both be picture {name!r}. Rename one.")
        else:
            left_out.append(f"{path.name} ({paths[name].name} is read instead)")
    if left_out:
        more = f" and {len(left_out) - 10} more" * (len(left_out) > 10)
        logger.warning("%s: left out of the pictures: %s%s.", folder, ", ".join(left_out[:10]), more)
    return {name: Picture(name, path) for name, path in sorted(paths.items(), key=lambda item: item[1])}
