"""Pictures made small enough for a page."""

import base64
import io

from regnb.corpus import Picture


def jpeg(picture: Picture, pixels: int) -> bytes:
    """The picture, at most `pixels` wide and high, and without its metadata."""
    image, buffer = picture.open(small=True), io.BytesIO()
    image.thumbnail((pixels, pixels))
    image.info.clear()
    image.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def data_address(content: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
