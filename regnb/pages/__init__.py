"""What people see in a browser."""

import base64
import io
from pathlib import Path

import jinja2

from regnb.corpus import Picture

STYLE = Path(__file__).parent / "visits" / "static" / "page.css"


def templates_of(*packages: str) -> jinja2.Environment:
    """A template is taken from the first of these packages that has it."""
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(f"regnb.{package}") for package in packages]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def jpeg(picture: Picture, pixels: int) -> bytes:
    """The picture, at most `pixels` wide and high, and without its metadata."""
    image, buffer = picture.open(small=True), io.BytesIO()
    image.thumbnail((pixels, pixels))
    image.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def data_address(content: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
