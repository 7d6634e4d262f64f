"""Pictures of text, read by the engine of the `ocr` extra. Its models come inside its package."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from statistics import median
from typing import TYPE_CHECKING, Any

from factloom.documents.document import Document
from factloom.documents.layout.flow import read_pages
from factloom.documents.layout.page import Page, Piece
from factloom.errors import Error

if TYPE_CHECKING:
    from PIL.Image import Image

HOW_TO_INSTALL = "To read scans, install the ocr extra: pip install 'factloom[ocr]'."
LONGEST_SIDE = 2000
"""In pixels. Enough for the small print of a whole page."""


@dataclass(frozen=True)
class _Line:
    words: str
    box: list[complex]
    """Its corners, clockwise from the top left."""
    score: float

    @property
    def is_clear(self) -> bool:
        is_upright = len(self.words) < 3 or abs(self.box[1] - self.box[0]) > abs(self.box[3] - self.box[0])
        return is_upright and self.score > 0.8


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def read_picture(data: bytes) -> Document:
    if not is_installed():
        raise Error(f"It is a picture. {HOW_TO_INSTALL}")
    return read_pages([recognise(frame) for frame in _frames(data)])


def _frames(data: bytes) -> Iterator["Image"]:
    """Each page, upright and on white."""
    from PIL import Image, ImageOps, ImageSequence

    try:
        with Image.open(BytesIO(data), formats=("PNG", "JPEG", "TIFF")) as picture:
            for frame in ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]:
                upright = ImageOps.exif_transpose(frame)
                if upright.mode.startswith("I;16"):
                    upright = upright.convert("I").point(lambda value: value / 256)
                yield Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    except Image.DecompressionBombError as error:
        raise Error("It has too many pixels to read. Scan it at 300 dpi.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise Error("It is damaged, or not a PNG, JPEG or TIFF picture. Scan or export it again.") from error


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.text_score": 0,
            # Turning each line of an upside-down page would hide that their order is reversed.
            "Global.use_cls": False,
            # Lines are found faster and more surely on a smaller copy; they are still read at full size.
            "Det.limit_type": "max",
            "Det.limit_side_len": 1280,
            "Rec.rec_batch_num": 1,
        }
    )


def recognise(picture: "Image") -> Page:
    """The text that can be read with confidence, whichever way up the page was scanned."""
    from PIL import Image

    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # The engine cannot scale a thin strip.
    sheet = Image.new("RGB", (max(picture.width, 100), max(picture.height, 100)), "white")
    sheet.paste(picture)
    readings = []
    for angle in (0, 90, 270, 180):
        turned = sheet.rotate(angle, expand=True)
        lines = _lines(turned)
        clear = [line for line in lines if line.is_clear]
        unclear = not clear or _length(clear) < 0.9 * _length(lines)
        readings.append((_length(clear), Page(*turned.size, _pieces(clear), scanned=True, unclear=unclear)))
        if _length(clear) >= 0.7 * _length(lines):
            break
    return max(readings, key=lambda reading: reading[0])[1]


def _lines(picture: "Image") -> list[_Line]:
    found = _engine()(picture)
    if not getattr(found, "txts", None):
        return []
    return [
        _Line(words.strip(), [complex(x, y) for x, y in box], float(score))
        for words, box, score in zip(found.txts, found.boxes, found.scores, strict=True)
    ]


def _length(lines: list[_Line]) -> float:
    return sum(max(abs(line.box[1] - line.box[0]), abs(line.box[3] - line.box[0])) for line in lines)


def _pieces(lines: list[_Line]) -> list[Piece]:
    if not lines:
        return []
    # Turning the boxes by their usual slope straightens a crooked scan.
    boxes = [line.box for line in lines]
    slope = cmath.rect(1, median(cmath.phase(box[1] - box[0]) for box in boxes))
    usual = median(abs(box[3] - box[0]) for box in boxes)
    pieces = []
    for line in lines:
        first, _, last, below = (corner / slope for corner in line.box)
        # A box's height varies with the letters in it, so only a clear difference counts as another size.
        height = abs(below - first)
        size = 0.75 * (height if height > 1.35 * usual else usual)
        middle = (first + last).imag / 2
        pieces.append(Piece(line.words, first.real + 0.2 * size, last.real - 0.2 * size, middle + size / 3, size))
    return pieces
