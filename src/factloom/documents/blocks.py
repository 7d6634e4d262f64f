"""The paragraphs, headings, list items and table rows of Markdown or plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from factloom.documents.markup import without_marks

Kind = Literal["prose", "heading", "item", "row"]

_FENCE = re.compile(r"(`{3,}+)[^`]*|(~{3,}+)[^~]*")
_OPENING = re.compile(
    r"(?P<quote>\s*+(?:>(?:\s++|(?=>)|$))*+)"
    r"(?:(?P<heading>#{1,6}(?:\s+|$))"
    r"|(?P<item>(?:[-*+–](?:\s+|$)|[•◦▪‣●■]\s*|(?P<number>\d{1,3})[.)]\s+)(?:\[[ xX]\]\s+)?)"
    r"|(?P<row>\|))?"
)
_RULE = re.compile(r"[-=_*~|:+\s]{3,}+")
_LINK_DEFINITION = re.compile(r"\[[^\]^]+\]:\s*\S*[/#.]\S*+(?:\s+[\"'(].*)?", re.ASCII)
_STOP = re.compile(r"[.!?:。！？।؟۔።][\"'”’»)」』]{0,3}$")
_INNER_STOP = re.compile(r"[a-z]{4}[.!?] +[A-Z]|[。！？।؟].")
_UNFINISHED = re.compile(r"(?:[,、，(&]|\w-|\b(?:an?|and|as|at|by|for|from|in|is|of|on|or|the|to|was|with))$")
_NARROWEST_WRAP = 28
_WIDEST_WRAP = 200


@dataclass(slots=True)
class Block:
    start: int
    kind: Kind
    paragraph: int
    lines: list[str] = field(default_factory=list)

    def readable(self) -> str:
        """The block without markup. A newline is left only where the writer ended the line on purpose."""
        if len(self.lines) == 1:
            return without_marks(self.lines[0])
        lines = [line.strip() for line in self.lines]
        width = max((len(line) for line in lines if " " in line), default=len(lines[0]))
        stops = sum(ends_sentence(line) for line in lines)
        flowing = (
            stops < len(lines)
            and _NARROWEST_WRAP <= width <= _WIDEST_WRAP
            and (ends_sentence(lines[-1]) or any(_INNER_STOP.search(line) for line in lines))
        )
        joints = [" " if _wraps(*pair, width if flowing else None) else "\n" for pair in pairwise(lines)]
        return without_marks("".join(line + joint for line, joint in zip(self.lines, [*joints, ""], strict=True)))


def ends_sentence(line: str) -> bool:
    return bool(_STOP.search(line.rstrip(" *_")[-4:]))


def runs_on(line: str, following: str) -> bool:
    """Whether the words alone show that a sentence goes on from one line to the next."""
    word = following[:30].partition(" ")[0]
    return (word[:1].islower() and word.islower() and not word.endswith(":")) or bool(_UNFINISHED.search(line[-6:]))


def _wraps(line: str, following: str, width: int | None) -> bool:
    is_full = width is not None and len(line) + 1 + len(following[:30].partition(" ")[0]) > 0.8 * width
    return is_full or runs_on(line, following)


def split_blocks(text: str) -> list[Block]:
    """Blocks in order. Fenced code, rules and link definitions belong to none."""
    blocks: list[Block] = []
    above: Block | None = None
    for start, line in _lines_outside_code(text):
        opening = _OPENING.match(line)
        assert opening  # Every part of the pattern is optional.
        body = line[opening.end("quote") :].rstrip()
        if _RULE.fullmatch(body):
            above = _underline(above, body)
        elif not body or _LINK_DEFINITION.fullmatch(body[:500]):
            above = None
        elif (kind := _kind(opening, above)) == "prose" and above and _goes_on(above):
            above.lines.append(body.rjust(opening.end("quote") + len(body)).ljust(len(line)))
        else:
            skipped = opening.end("quote") if kind == "prose" else opening.end()
            above = Block(start + skipped, kind, _paragraph(kind, blocks, above), [_trimmed(line[skipped:], kind)])
            blocks.append(above)
    return blocks


def _lines_outside_code(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its offset; code comes as empty lines. A fence that nothing closes hides nothing."""
    lines = text.replace("\r\n", " \n").replace("\r", "\n").replace("\f", "\n").split("\n")
    last_closing = {line.strip()[0]: n for n, line in enumerate(lines) if line.strip().endswith(("```", "~~~"))}
    start, fence = 0, ""
    for n, line in enumerate(lines):
        bare = line.strip()
        if fence:
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
            line = ""
        elif (opened := _FENCE.fullmatch(bare)) and not _is_underline(bare, lines[n - 1] if n else ""):
            fence = (opened[1] or opened[2]) if last_closing.get(bare[0], 0) > n else ""
            line = ""
        yield start, line
        start += len(lines[n]) + 1


def _is_underline(line: str, above: str) -> bool:
    return not line.strip("~") and 0 < len(above.strip()) <= len(line)


def _underline(above: Block | None, rule: str) -> Block | None:
    """A rule makes a heading, or a table's header, of a single line above it. Gives the block that stays open."""
    if above and above.kind == "prose" and len(above.lines) == 1:
        if "|" in rule:
            above.kind = "row"
        elif rule[0] in "=-~" and not ends_sentence(above.lines[0]):
            above.kind = "heading"
    return above if above and above.kind == "row" else None


def _kind(opening: re.Match[str], above: Block | None) -> Kind:
    if opening["heading"]:
        return "heading"
    if opening["row"] or (above and above.kind == "row" and "|" in opening.string and not opening["item"]):
        return "row"
    if not opening["item"]:
        return "prose"
    # Wrapped prose can put a number that ends a sentence at the start of a line.
    if above and above.kind == "prose" and opening["number"] not in (None, "1") and not ends_sentence(above.lines[-1]):
        return "prose"
    return "item"


def _goes_on(above: Block) -> bool:
    """Whether a next line continues the block. Some files give each paragraph one long line, and no blank one."""
    last = above.lines[-1]
    return above.kind in ("prose", "item") and not (len(last) > _WIDEST_WRAP and ends_sentence(last))


def _paragraph(kind: Kind, blocks: list[Block], above: Block | None) -> int:
    if not blocks:
        return 0
    last = blocks[-1]
    in_list = kind == "item" and last.kind in ("prose", "item")
    in_table = kind == "row" and above is not None and above.kind == "row"
    return last.paragraph if in_list or in_table else last.paragraph + 1


def _trimmed(line: str, kind: Kind) -> str:
    if kind == "row":
        return line.rstrip().removesuffix("|")
    if kind == "heading" and (bare := line.rstrip().rstrip("#")).endswith(" "):
        return bare
    return line
