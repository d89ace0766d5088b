"""Pictures on disk, known by their file stems."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image, ImageOps

from regnb.corpus.files import tidy
from regnb.errors import RegnbError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp"}


@dataclass(frozen=True)
class Picture:
    id: str
    path: Path | None = field(default=None, repr=False)
    """None for a picture that the corpus names but that was not downloaded."""

    def digest(self) -> str:
        """A hash of the file as it is now, so that a replaced picture never meets an old cache entry."""
        return hashlib.sha256(self._file().read_bytes()).hexdigest()

    def open(self) -> Image.Image:
        """The picture as a viewer shows it: upright, in RGB, with white behind any transparency."""
        with self._stored() as stored:
            upright = ImageOps.exif_transpose(stored)
        if upright.mode == "I;16":  # Pillow would clip 16-bit grey to white
            upright = upright.point(lambda level: level / 256)
        upright = upright.convert("RGBA")
        return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")

    def verify(self) -> None:
        """Check the file's structure and size, without the time that decoding a photograph takes."""
        with self._stored() as stored:
            stored.verify()

    @contextmanager
    def _stored(self) -> Iterator[Image.Image]:
        # Pillow refuses 179 million pixels, and warns from half of that, which some phones reach.
        try:
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                stored = Image.open(self._file())
            with stored:
                yield stored
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise RegnbError(f"{self.path}: cannot be read as a picture: {error}") from error

    def _file(self) -> Path:
        if self.path is None or not self.path.is_file():
            raise RegnbError(f"Picture {self.id!r} is missing. `regnb fetch` downloads those of AGOS and PhotoBook.")
        return self.path


def read_pictures(folder: Path) -> dict[str, Picture]:
    """The pictures in a folder, by id. Other files and hidden ones are passed over."""
    if not folder.is_dir():
        raise RegnbError(f"{folder}: there is no such folder of pictures.")
    pictures: dict[str, Picture] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            name = tidy(path.stem)
            if name in pictures:
                raise RegnbError(f"{pictures[name].path} and {path} would both be picture {name!r}. Rename one.")
            pictures[name] = Picture(name, path)
    return pictures
