"""From a picture's file to what a viewer shows."""

import io
import os
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageCms
from pillow_heif import register_heif_opener

from regnb.errors import RegnbError, cause_of

SMALL = 2048
SVG_WIDTH = 768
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
JPEGS, JPEG_END = ("JPEG", "MPO"), b"\xff\xd9"
PALE = 230  # a level from which a colour is lost on white

register_heif_opener()


def decode(path: Path, small: bool) -> Image.Image:
    with _stored(path) as image:
        if small and image.format in JPEGS:
            image.draft(None, (SMALL // 2, SMALL // 2))
        turn, profile = _turn(image), image.info.get("icc_profile")
        image = _in_eight_bits(image)
        if small:
            image.thumbnail((SMALL, SMALL))
        image = _on_a_ground(_in_srgb(image, profile), image.convert("RGBA").getchannel("A"))
    return image if turn is None else image.transpose(turn)


def check(path: Path) -> None:
    """Decoding a photograph takes long, so a PNG's checksums and a JPEG's last bytes will do."""
    with _stored(path) as image:
        if image.format == "PNG":
            image.verify()
        elif image.format not in JPEGS or not _ends_with(path, JPEG_END):
            image.draft("L", (1, 1))
            image.load()


@contextmanager
def _stored(path: Path) -> Iterator[Image.Image]:
    try:
        # Pillow refuses 179 million pixels, and warns from half of that, which some phones reach.
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(_drawn(path) if path.suffix.lower() == ".svg" else path)
        with image:
            yield image
    except Exception as error:  # each decoder raises its own
        raise RegnbError(f"{path}: cannot be read as a picture: {cause_of(error)}") from error


def _drawn(path: Path) -> io.BytesIO:
    """CairoSVG follows no link to a file or an address. Only those who read SVG need the system's Cairo."""
    import cairosvg

    return io.BytesIO(cairosvg.svg2png(path.read_bytes(), output_width=SVG_WIDTH))


def _ends_with(path: Path, ending: bytes) -> bool:
    with path.open("rb") as file:
        file.seek(-len(ending), os.SEEK_END)
        return file.read() == ending


def _turn(image: Image.Image) -> Image.Transpose | None:
    """Viewers show a picture whose EXIF data is damaged as it is stored."""
    image.load()
    with suppress(SyntaxError, ValueError, struct.error), warnings.catch_warnings(action="ignore"):
        return TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow would clip deeper levels. Floats run from 0 to 1, unless they reach further."""
    if image.mode not in ("F", "I") and not image.mode.startswith("I;16"):
        return image.convert("RGBA") if image.mode in ("1", "P") else image
    levels = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
    black = min(levels.min(), 0)
    white = max(levels.max(), 1 if image.mode in ("F", "I") else 65535)
    return Image.fromarray(np.rint((levels - black) / (white - black) * 255).astype(np.uint8))


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Viewers pass over a profile that is damaged, or is for other channels."""
    colours = image if image.mode in ("L", "CMYK") else image.convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            colours = ImageCms.profileToProfile(colours, io.BytesIO(profile), srgb, outputMode="RGB") or colours
    return colours.convert("RGB")


def _on_a_ground(colours: Image.Image, opacity: Image.Image) -> Image.Image:
    """The ground is white, or grey if white would swallow much of what is drawn. The result has no metadata."""
    levels = colours.convert("L").histogram(mask=opacity)
    ground = Image.new("RGB", colours.size, "grey" if sum(levels[PALE:]) > sum(levels) / 4 else "white")
    ground.paste(colours, mask=opacity)
    return ground
