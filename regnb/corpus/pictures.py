"""Pictures on disk, known by their file stems."""

import hashlib
import logging
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from PIL import ExifTags, Image
from pillow_heif import register_heif_opener

from regnb.corpus.files import SURROGATE, tidy
from regnb.errors import RegnbError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}
LESSER = (".jfif", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp", ".gif")
"""Phones keep these beside a copy of the same name. The copy wins if it is in `SUFFIXES`, or earlier here."""
NO_PICTURES = {".csv", ".tsv", ".txt", ".md", ".json", ".jsonl", ".xlsx", ".db", ".ini", ".aae", ".xmp"}
SMALL = 2048
# By EXIF orientation. Pillow's `exif_transpose` writes the other tags again, and fails on a camera's odd ones.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
JPEG_END = b"\xff\xd9"

register_heif_opener()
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

    def open(self, *, small: bool = False) -> Image.Image:
        """The picture as a viewer shows it: upright, in RGB, with white behind any transparency.

        A `small` one has at most 2,048 pixels a side, which is enough for any model, and takes far less memory.
        """
        with self._stored() as stored:
            if small and stored.format in ("JPEG", "MPO"):
                stored.draft(None, (SMALL // 2, SMALL // 2))
            turn = _turn(stored)
            upright = stored.convert("RGBA") if stored.mode in ("1", "P") else stored
            if upright.mode.startswith("I;16"):  # Pillow would clip 16-bit grey to white
                upright = upright.convert("I").point(lambda level: level / 256)
            if small:
                upright.thumbnail((SMALL, SMALL))
            upright = upright.copy() if turn is None else upright.transpose(turn)
        upright = upright.convert("RGBA")
        return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")

    def verify(self) -> None:
        """Check the file's structure and size, without the time that decoding a photograph takes."""
        with self._stored() as stored:
            if stored.format in ("JPEG", "MPO") and not self._ends_with(JPEG_END):  # cut short, or with a trailer
                stored.draft("L", (1, 1))
                stored.load()
            else:
                stored.verify()

    def _ends_with(self, ending: bytes) -> bool:
        with self._file().open("rb") as file:
            file.seek(-len(ending), os.SEEK_END)
            return file.read() == ending

    @contextmanager
    def _stored(self) -> Iterator[Image.Image]:
        # Pillow refuses 179 million pixels, and warns from half of that, which some phones reach.
        try:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                stored = Image.open(self._file())
            with stored:
                yield stored
        except (OSError, EOFError, RuntimeError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise RegnbError(f"{self.path}: cannot be read as a picture: {error}") from error

    def _file(self) -> Path:
        if self.path is not None and not self.path.is_file():
            raise RegnbError(f"Picture {self.id!r} is missing: there is no file {self.path}.")
        if self.path is None:
            raise RegnbError(f"Picture {self.id!r} is missing. `regnb fetch` downloads those of AGOS and PhotoBook.")
        return self.path


def _turn(stored: Image.Image) -> Image.Transpose | None:
    """Viewers show a picture whose EXIF data is damaged as it is stored."""
    stored.load()
    with suppress(SyntaxError, ValueError, struct.error), warnings.catch_warnings(action="ignore"):
        return TURNS.get(stored.getexif().get(ExifTags.Base.Orientation, 1))
    return None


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
        elif SURROGATE.search(name):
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
