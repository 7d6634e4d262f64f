"""A file's bytes or text as a stream, gzipped or not."""

import gzip
from io import BufferedIOBase, TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from factloom.decoding import likeliest_encoding
from factloom.errors import Error

LONGEST_ROW = 16_000_000
_TELLING_LINES = 500


def open_bytes(path: Path) -> BufferedIOBase:
    with path.open("rb") as file:
        is_gzipped = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_gzipped else path.open("rb")


def open_text(path: Path, encoding: str, newline: str | None = None) -> TextIO:
    return TextIOWrapper(cast(BinaryIO, open_bytes(path)), encoding, newline=newline)


def read_lines(file: TextIO, size: int) -> str:
    """So many characters, and the rest of the line that they end in."""
    text, rest = file.read(size), file.readline(LONGEST_ROW)
    if len(rest) == LONGEST_ROW:
        raise Error(f"It has a line of over {LONGEST_ROW:,} characters. Check that it is a table.")
    return text + rest


def guess_encoding(path: Path) -> str:
    """The encoding of a file that is not UTF-8. It may be too large to hold, and only lines beyond ASCII tell."""
    with open_text(path, "latin-1") as file:
        telling = ((number, line.encode("latin-1")) for number, line in enumerate(file, 1) if not line.isascii())
        lines = dict(islice(telling, _TELLING_LINES))
    broken = [number for number, line in lines.items() if "\ufffd" in line.decode(errors="replace")]
    if len(broken) <= len(lines) / 2:
        place = f"line {broken[0]}" if broken else "a later line"
        raise Error(f"It is UTF-8, but {place} is not. Correct that line, or give the option encoding.")
    return likeliest_encoding(b"".join(lines.values()))
