"""PDF files: where each word stands. The layout package makes paragraphs of that."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from threading import Lock

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from factloom.documents import ocr
from factloom.documents.document import ENCRYPTED, Document, raised
from factloom.documents.layout.flow import read_pages
from factloom.documents.layout.page import Page, Piece, name_pages, usual_size
from factloom.errors import Error

# PDFium may not be called from two threads at once, even for different files.
_PDFIUM = Lock()
# PDFium gives a hyphen at the end of a line as \x02, with no line break after it.
_WORD = re.compile(r"[^\s\x02]+\x02?|\x02")
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|bx\d", re.IGNORECASE)
_WIDEST_SPACE = 0.85


@dataclass(frozen=True, slots=True)
class _Font:
    size: float
    bold: bool
    direction: complex
    """The way the text runs, as a number of length 1."""


def read_pdf(data: bytes) -> Document:
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise Error(ENCRYPTED) from error
            raise Error("It is damaged, or not a PDF. Download or export it again.") from error
        with closing(document):
            return _read(document)


def _read(document: pdfium.PdfDocument) -> Document:
    pages: list[Page] = []
    pictures, damaged = [], []
    for number in range(1, len(document) + 1):
        try:
            with closing(document[number - 1]) as source:
                page = _page(source)
                if _is_picture(source, page):
                    if ocr.is_installed():
                        scale = ocr.LONGEST_SIDE / max(source.get_size())
                        scan = ocr.recognise(source.render(scale=scale).to_pil())
                        page = page if _characters(page) > _characters(scan) else scan
                    else:
                        pictures.append(number)
        except pdfium.PdfiumError:
            page = Page(1, 1, [])
            damaged.append(number)
        pages.append(page)
    notes = []
    if pictures:
        notes.append(f"Pictures were not read on {name_pages(pictures)}. {ocr.HOW_TO_INSTALL}")
    if damaged:
        notes.append(f"Damage kept {name_pages(damaged)} from being read. Download or export it again.")
    return read_pages(pages, tuple(notes))


def _characters(page: Page) -> int:
    return sum(len(piece.text) for piece in page.pieces)


def _is_picture(source: pdfium.PdfPage, page: Page) -> bool:
    """A scan, which may bear a stamp or a page number in real text, or letters that are only shapes."""
    characters = _characters(page)
    if characters > 200:
        return False
    objects = list(source.get_objects())
    boxes = [drawn.get_bounds() for drawn in objects if drawn.type == raw.FPDF_PAGEOBJ_IMAGE]
    if not characters:
        return bool(boxes) or len(objects) > 50 or any(drawn.type == raw.FPDF_PAGEOBJ_TEXT for drawn in objects)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > 0.5 * page.width * page.height)


def _page(source: pdfium.PdfPage) -> Page:
    """The page, turned so that most of its text is upright."""
    left, bottom, right, top = source.get_bbox()
    by_direction: defaultdict[complex, list[Piece]] = defaultdict(list)
    with closing(source.get_textpage()) as text:
        for direction, word in _words(text.raw):
            by_direction[direction].append(word)
    upright = max(by_direction, key=lambda direction: len(by_direction[direction]), default=1 + 0j)
    low, high = complex(left, bottom) / upright, complex(right, top) / upright
    x, y = min(low.real, high.real), max(low.imag, high.imag)
    pieces = [
        replace(piece, left=piece.left - x, right=piece.right - x, baseline=piece.baseline + y)
        for piece in _pieces(by_direction.pop(upright, []))
    ]
    sideways = tuple(" ".join(word.text for word in words) for words in by_direction.values())
    return Page(abs(high.real - low.real), abs(high.imag - low.imag), pieces, sideways)


def _words(text: raw.FPDF_TEXTPAGE) -> Iterator[tuple[complex, Piece]]:
    characters = "".join(
        [chr(min(raw.FPDFText_GetUnicode(text, n), 0x10FFFF)) for n in range(raw.FPDFText_CountChars(text))]
    )
    # Fonts that do not say which letters they draw give nonsense; such a page counts as a picture.
    if len(_UNREADABLE.findall(characters)) > 0.3 * len(characters):
        return
    fonts: dict[bytes, _Font] = {}
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    for word in _WORD.finditer(characters):
        first = word.start()
        drawn = bytes(raw.FPDFText_GetTextObject(text, first))
        font = fonts.get(drawn) or fonts.setdefault(drawn, _font(text, first))
        direction = complex(round(font.direction.real), round(font.direction.imag))
        # Slanting text is a watermark.
        if abs(direction - font.direction) > 0.2:
            continue
        edges: list[float] = []
        for index in (first, word.end() - 1):
            raw.FPDFText_GetLooseCharBox(text, index, box)
            edges += [(complex(box.left, box.top) / direction).real, (complex(box.right, box.bottom) / direction).real]
        raw.FPDFText_GetCharOrigin(text, first, x, y)
        baseline = -(complex(x.value, y.value) / direction).imag
        letters = word[0]
        if direction == 1 and not letters.isalpha():
            letters = _with_raised_digits(text, word, y.value + 0.22 * font.size)
        letters = letters.replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield direction, Piece(letters, min(edges), max(edges), baseline, font.size, font.bold)


def _with_raised_digits(text: raw.FPDF_TEXTPAGE, word: re.Match[str], least_height: float) -> str:
    letters = list(word[0])
    left, right, bottom, top = (ctypes.c_double() for _ in range(4))
    for n, letter in enumerate(letters):
        if letter.isdecimal():
            raw.FPDFText_GetCharBox(text, word.start() + n, left, right, bottom, top)
            letters[n] = raised(letter) if bottom.value > least_height else letter
    return "".join(letters)


def _font(text: raw.FPDF_TEXTPAGE, index: int) -> _Font:
    matrix, name = raw.FS_MATRIX(1, 0, 0, 1, 0, 0), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
    along = complex(matrix.a, matrix.b) or 1
    return _Font(max(round(size, 1), 1), bool(_BOLD.search(name.value)), along / abs(along))


def _pieces(words: list[Piece]) -> Iterator[Piece]:
    start = 0
    for stop in range(1, len(words) + 1):
        if stop == len(words) or not _are_neighbours(words[stop - 1], words[stop]):
            run = words[start:stop]
            size = usual_size(run)
            yield Piece(
                " ".join(word.text for word in run),
                min(word.left for word in run),
                max(word.right for word in run),
                next(word.baseline for word in run if word.size == size),
                size,
                all(word.bold for word in run),
            )
            start = stop


def _are_neighbours(word: Piece, following: Piece) -> bool:
    size = max(word.size, following.size)
    space = max(following.left - word.right, word.left - following.right)
    return abs(word.baseline - following.baseline) < 0.5 * size and space < _WIDEST_SPACE * size
