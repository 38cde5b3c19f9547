"""Raster images. An attached one is shown as a redrawn copy, with the pixels and nothing else of the file."""

import io
import threading
from typing import IO

from PIL import Image, ImageOps

FORMATS = ["PNG", "JPEG", "GIF", "WEBP"]
MOST_PIXELS = 30_000_000
LONGEST_SIDE = 1568  # Claude scales down anything larger

_decoding = threading.BoundedSemaphore(2)  # each may take 4 bytes a pixel, twice over


def kind_of(file: IO[bytes]) -> str | None:
    """Returns the format that the file's header gives, such as "png", or None if it is no picture."""
    try:
        kind = str(_open(file, LONGEST_SIDE).format).lower()
    except Exception:  # Pillow raises many kinds for a damaged file
        return None
    return "jpeg" if kind == "mpo" else kind  # Phones add a second picture to a JPEG.


def redraw(file: IO[bytes], *, longest_side: int = LONGEST_SIDE) -> bytes | None:
    """Returns the picture as a JPEG, upright and on white, or None if the file is damaged."""
    if (picture := _pixels(file, longest_side)) is None:
        return None
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    page.save(jpeg := io.BytesIO(), "JPEG", quality=88)
    return jpeg.getvalue()


def redraw_as_png(file: IO[bytes], *, longest_side: int) -> bytes | None:
    """Keeps what is transparent. Redrawing the result gives the same bytes again."""
    if (picture := _pixels(file, longest_side)) is None:
        return None
    picture.info.clear()  # Pillow would write a colour profile back.
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _pixels(file: IO[bytes], longest_side: int) -> Image.Image | None:
    with _decoding:
        try:
            picture = ImageOps.exif_transpose(_open(file, longest_side)).convert("RGBA")
        except Exception:
            return None
        picture.thumbnail((longest_side, longest_side))
    return picture


def _open(file: IO[bytes], longest_side: int) -> Image.Image:
    picture = Image.open(file, formats=FORMATS)
    picture.draft(None, (longest_side, longest_side))  # a large JPEG is decoded at a fraction of its size
    if picture.width * picture.height > MOST_PIXELS:
        raise ValueError("The picture has too many pixels.")
    return picture
