"""Sentences, with their offsets in the stored text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sentencex import get_sentence_boundaries

from factloom.documents.blocks import Block, Kind, split_blocks

# sentencex takes quadratic time on Chinese and on runs of quotation marks, so it sees this much at once.
_WINDOW = 2000
_SEGMENT = re.compile(r"[^\n•]+")
# Where sentencex ends a sentence that goes on: after an abbreviation that it lacks, and inside "ASP.NET".
_NO_END = re.compile(
    r"\b(?:Ms|Mx|Sra|Ft|Pt|Ste|Amb|Atty|Dipl)\.\s+|\b(?:approx|est|Vol)\.\s++(?![A-Z])|[.!?](?![A-Z][a-z])(?=[!-~])"
)
# Most list items and short paragraphs have no stop but at their end, and need no splitting.
_ONE_SENTENCE = re.compile(r"[\w ,'-]*+\.?")
_WORD = re.compile(r"[^\W_]")
_NOT_NEWLINE = re.compile(r"[^\n]")


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    paragraph: int
    """The items of a list share this number with the line that introduces them; so do the rows of a table."""
    kind: Kind


def readable(text: str) -> str:
    """The text with spaces in place of markup, code blocks and hard line wraps. Every offset stays valid."""
    return _readable(text, split_blocks(text))


def split_sentences(text: str) -> list[Sentence]:
    """The sentences of Markdown or plain text, in any script. A heading or a table row is one sentence."""
    return readable_sentences(text)[1]


def readable_sentences(text: str) -> tuple[str, list[Sentence]]:
    """What `readable` and `split_sentences` give, in one pass."""
    blocks = split_blocks(text)
    whole = _readable(text, blocks)
    sentences = []
    for block in blocks:
        plain = whole[block.start : block.start + sum(map(len, block.lines)) + len(block.lines) - 1]
        is_one = block.kind in ("heading", "row") or _ONE_SENTENCE.fullmatch(plain)
        for start, end in [(0, len(plain))] if is_one else _spans(plain):
            words = plain[start:end]
            if _WORD.search(words):
                first = block.start + end - len(words.lstrip())
                sentences.append(Sentence(first, first + len(words.strip()), block.paragraph, block.kind))
    return whole, sentences


def _readable(text: str, blocks: list[Block]) -> str:
    parts = []
    done = 0
    for block in blocks:
        parts += [_NOT_NEWLINE.sub(" ", text[done : block.start]), block.readable()]
        done = block.start + len(parts[-1])
    return "".join([*parts, _NOT_NEWLINE.sub(" ", text[done:])])


def _spans(plain: str) -> Iterator[tuple[int, int]]:
    for segment in _SEGMENT.finditer(plain):
        start = seen = segment.start()
        while seen < segment.end():
            stop = min(seen + _WINDOW, segment.end())
            # The window's last sentence may go on, so the next window starts with it.
            window = plain[seen:stop].encode(errors="replace").decode()
            starts = [seen + found["start_index"] for found in get_sentence_boundaries("en", window)[1:]]
            false_ends = {found.end() for found in _NO_END.finditer(plain, seen, stop)} if starts else ()
            for following in starts:
                if following not in false_ends:
                    yield start, following
                    start = following
            seen = starts[-1] if starts and stop < segment.end() else stop
        yield start, segment.end()
