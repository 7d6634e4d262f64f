"""The manual's pages, and the fenced blocks in them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
}
FENCE = re.compile(
    r"(?:[Ss]ave\s[^`]*as\s`(?P<file>[^`]+)`:\n\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```$", re.M | re.S
)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    file: str | None
    """The NAME in "Save this as `NAME`:", if that comes just before."""


def blocks(page):
    return [Block(**found.groupdict()) for found in FENCE.finditer(PAGES[page])]
