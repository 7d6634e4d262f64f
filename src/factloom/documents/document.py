"""What every reader gives, and the little Markdown in which it writes structure."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

ENCRYPTED = "It is encrypted. Save a copy without the password."

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOOKS_LIKE_MARKUP = re.compile(r"#{1,6} |```|~~~|\|")


@dataclass(frozen=True)
class Document:
    text: str
    pages: tuple[int, ...] = ()
    """The offset at which each page starts. Only PDFs and pictures have pages."""
    notes: tuple[str, ...] = ()
    """What the user should know, such as pages that were not read."""


def tidy(words: str) -> str:
    """One line with single spaces, plain letters for ligatures, and no invisible characters."""
    return " ".join(_LIGATURE.sub(lambda found: normalize("NFKC", found[0]), _INVISIBLE.sub("", words)).split())


def raised(words: str) -> str:
    """With superscript digits, so that a power or a footnote's number does not join the number before it."""
    return words.translate(_SUPERSCRIPTS)


def paragraph(words: str, mark: str = "") -> str:
    """One line of Markdown, or nothing for no words. `mark` is "# " for a heading and "- " for a list item."""
    words = tidy(words)
    if not mark and _LOOKS_LIKE_MARKUP.match(words):
        mark = "\\"
    return mark + words if words else ""


def _row(cells: Sequence[str]) -> str:
    cells = [tidy(cell).replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(cells)} |" if any(cells) else ""


def table(rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(filter(None, map(_row, rows)))


def code(source: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("``+", source)), default=2))
    return "\n".join([fence, source.strip("\n").rstrip(), fence]) if source.strip() else ""


def gap(before: str, after: str) -> str:
    """What separates two blocks: a blank line, but only a newline between the items of a list."""
    if not before:
        return ""
    return "\n" if before.startswith("- ") and after.startswith("- ") else "\n\n"


def joined(blocks: Iterable[str]) -> str:
    written = [block for block in blocks if block]
    return "".join(gap(before, block) + block for before, block in pairwise(["", *written]))
