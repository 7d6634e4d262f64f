"""Joining a line to the next, where a word may be broken between them."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_HYPHENS = ("-", "\u2010", "\xad")


class Speller:
    """Tells "har-bour" from "long-term" by how the document writes its words elsewhere."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._words: set[str] = set()
        broken: list[str] = []
        head: list[str] = []
        for line in lines:
            words = _WORD.findall(line.lower())
            if head and words:
                broken.append(head[0] + words.pop(0))
            head = [words.pop()] if words and line.endswith(_HYPHENS) else []
            self._words.update(words)
        # Word processors seldom break words, and then a hyphen at the end of a line is the writer's own.
        self._breaks_words = len(broken) > 0.04 * len(lines) or not self._words.isdisjoint(broken)

    def lead_in(self, line: str, following: str) -> str:
        """The line as it should stand before the one that follows."""
        if line.endswith("\xad"):
            return line[:-1]
        if line.endswith((*_HYPHENS, "–", "—", "/")) and line[-2:-1].strip():
            if following.startswith(("and ", "or ")):
                return line + " "
            return line[:-1] if line.endswith(_HYPHENS) and self._is_one_word(line[:-1], following) else line
        return line if _UNSPACED.match(line[-1]) and _UNSPACED.match(following) else line + " "

    def _is_one_word(self, line: str, following: str) -> bool:
        if not (line[-1].isalpha() and following[0].isalpha()):
            return False
        head, tail = _WORD.findall(line)[-1].lower(), _WORD.findall(following)[0].lower()
        if f"{head}-{tail}" in self._words:
            return False
        if head + tail in self._words:
            return True
        head, tail = head.rpartition("-")[2], tail.partition("-")[0]
        is_compound = len(head) > 2 and head in self._words and tail in self._words
        return self._breaks_words and following[0].islower() and not line[-1].isupper() and not is_compound
