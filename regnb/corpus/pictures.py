"""Pictures on disk, known by their file stems."""

import hashlib
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from PIL import ExifTags, Image

from regnb.corpus.files import SURROGATE, tidy
from regnb.errors import RegnbError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}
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

    def open(self) -> Image.Image:
        """The picture as a viewer shows it: upright, in RGB, with white behind any transparency."""
        with self._stored() as stored:
            turn = _turn(stored)
            upright = stored.copy() if turn is None else stored.transpose(turn)
        if upright.mode == "I;16":  # Pillow would clip 16-bit grey to white
            upright = upright.point(lambda level: level / 256)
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
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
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
    """The pictures in a folder, by id. Other files and hidden ones are passed over."""
    if not folder.is_dir():
        raise RegnbError(f"{folder}: there is no such folder of pictures.")
    pictures: dict[str, Picture] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            name = tidy(path.stem)
            if SURROGATE.search(name):
                raise RegnbError(f"{folder}: the file name {path.name!a} is not UTF-8. Rename it.")
            if name in pictures:
                raise RegnbError(f"{pictures[name].path} and {path} would both be picture {name!r}. Rename one.")
            pictures[name] = Picture(name, path)
    return pictures
