"""A file's bytes or text as a stream, gzipped or not."""

import codecs
import gzip
from collections.abc import Callable
from io import BufferedIOBase, TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO, TypeVar, cast

from factloom.documents.text import CODE_PAGES, guess_encoding
from factloom.errors import Error

T = TypeVar("T")

LONGEST_ROW = 16_000_000
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def open_bytes(path: Path) -> BufferedIOBase:
    return gzip.open(path) if is_gzipped(path) else path.open("rb")


def open_text(path: Path, encoding: str, newline: str | None = None) -> TextIO:
    return TextIOWrapper(cast(BinaryIO, open_bytes(path)), encoding, newline=newline)


def read_lines(file: TextIO, size: int) -> str:
    """Whole lines."""
    text, rest = file.read(size), file.readline(LONGEST_ROW)
    if len(rest) == LONGEST_ROW:
        raise Error(f"It has a line of over {LONGEST_ROW:,} characters. Check that it is a table.")
    return text + rest


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    if marked := next((name for mark, name in _MARKS.items() if start.startswith(mark)), None):
        return marked
    even, odd = start[:200:2].count(0), start[1:200:2].count(0)
    if abs(even - odd) > len(start[:200]) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def decoding(path: Path, known: str | None, read: Callable[[str], T]) -> tuple[T, list[str]]:
    """What `read` gives for the file's encoding, and a note if that had to be guessed."""
    try:
        return read(known or "utf-8"), []
    except UnicodeError:
        if known:
            raise Error(f"It is not in the encoding {known}. Give another as the option encoding.") from None
    guess = _guess(path)
    try:
        return read(guess), [f"It is not UTF-8, and was read as {guess}. If letters look wrong, give an encoding."]
    except UnicodeError:
        raise Error("Its encoding is not known. Save it as UTF-8, or give the option encoding.") from None


def _guess(path: Path) -> str:
    with open_text(path, "latin-1") as file:
        telling = ((number, line.encode("latin-1")) for number, line in enumerate(file, 1) if not line.isascii())
        lines = dict(islice(telling, 500))
    broken = [number for number, line in lines.items() if "\ufffd" in line.decode(errors="replace")]
    if len(broken) <= len(lines) / 2:
        place = f"line {broken[0]}" if broken else "a later line"
        raise Error(f"It is UTF-8, but {place} is not. Correct that line, or give the option encoding.")
    return guess_encoding(b"".join(lines.values()), CODE_PAGES)
