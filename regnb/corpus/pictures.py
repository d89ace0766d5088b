"""Pictures on disk, known by their file stems."""

import hashlib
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
        try:
            with Image.open(self._file()) as stored:
                upright = ImageOps.exif_transpose(stored).convert("RGBA")
        except (OSError, Image.DecompressionBombError) as error:
            raise RegnbError(f"{self.path}: cannot be read as a picture: {error}") from error
        return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")

    def _file(self) -> Path:
        if self.path is None or not self.path.is_file():
            raise RegnbError(f"Picture {self.id!r} is missing. For AGOS, `regnb fetch agos` downloads pictures.")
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
