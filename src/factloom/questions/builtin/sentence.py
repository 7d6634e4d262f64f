"""A row of items, and patterns over their tags.

A pattern is a regular expression in which the name of a tag stands for one item, and spaces mean nothing. So
"^ WHAT BE? [CLASS ROLE]" matches the start of "Which ships ..." and of "What is the operator ...". A match's places
are those of items.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import get_args

import regex

from factloom.questions.builtin.items import Item, Tag

Match = regex.Match[str]

_LETTERS = {tag: chr(0x100 + number) for number, tag in enumerate(get_args(Tag))}


class Sentence:
    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        self._letters = "".join(_LETTERS[item.tag] for item in items)

    def tag(self, at: int) -> Tag | None:
        return self.items[at].tag if 0 <= at < len(self.items) else None

    def places(self, *tags: Tag) -> list[int]:
        return [at for at, item in enumerate(self.items) if item.tag in tags]

    def match(self, pattern: str, at: int = 0, end: int | None = None) -> Match | None:
        """The match that starts at this place."""
        return _compiled(pattern).match(self._letters, at, end)

    def before(self, at: int, pattern: str) -> Match | None:
        """The match that ends just before this place."""
        return _compiled(f"(?:{pattern})$").search(self._letters, 0, at)

    def after(self, at: int, pattern: str) -> Match | None:
        """The match that starts just after this place."""
        return self.match(pattern, at + 1)

    def between(self, first: int, last: int, pattern: str) -> bool:
        """Whether it matches all that lies between these two places."""
        return bool(_compiled(pattern).fullmatch(self._letters[first + 1 : last]))

    def find(self, pattern: str) -> Match | None:
        return _compiled(pattern).search(self._letters)

    def find_all(self, pattern: str, overlapped: bool = False) -> Iterator[Match]:
        return _compiled(pattern).finditer(self._letters, overlapped=overlapped)

    def item(self, match: Match, group: str) -> Item:
        """The group's first."""
        return self.items[match.start(group)]

    def tags(self, match: Match, group: str | int = 0) -> list[Tag]:
        return [item.tag for item in self.items[slice(*match.span(group))]]


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(regex.sub(r"[A-Z_]+", lambda tag: _LETTERS[tag[0]], pattern).replace(" ", ""))
