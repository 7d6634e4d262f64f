"""A sorted set of lines, as a B-tree whose pages never change. A root is thus one state of the set."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple, Protocol

PAGE_BYTES = 32_000
_READ_AHEAD = 32
# For estimates: the lines in a page, and what it is worth in lines to visit one.
_LINES, _VISIT = 250, 16
# No UTF-8 text has this byte.
LAST = b"\xff"

Range = tuple[bytes, bytes]
# A branch's line is the least key that can be under a page, then a tab and that page's number.
_Entry = tuple[bytes, int]


class Pages(Protocol):
    def read(self, numbers: Sequence[int]) -> list[list[bytes]]: ...

    def write(self, lines: list[bytes]) -> int: ...


class Root(NamedTuple):
    page: int
    height: int


EMPTY = Root(0, 0)
"""Its page has no lines, and is not stored."""


class Tree:
    def __init__(self, pages: Pages, root: Root) -> None:
        self._pages = pages
        self._branch = cache(lambda number: pages.read([number])[0])
        self.root = root
        self.replaced: list[int] = []
        """The pages that `change` has left to earlier roots."""

    @classmethod
    def build(cls, pages: Pages, lines: Iterable[bytes]) -> "Tree":
        """The lines are sorted and distinct."""
        return cls(pages, _crown(pages, _write_leaves(pages, _packed(lines, PAGE_BYTES), b""), 0))

    def scan(self, ranges: Sequence[Range], ahead: int = _READ_AHEAD) -> Iterator[list[bytes]]:
        """The lines in these ranges, which are sorted, a page's worth at a time."""
        found: Iterator[tuple[int, Sequence[Range]]] = iter([(self.root.page, ranges)] if ranges else [])
        for _ in range(self.root.height):
            found = (child for number, within in found for child in _children(self._branch(number), within))
        while batch := dict(islice(found, ahead)):
            for page, within in zip(self._pages.read(list(batch)), batch.values(), strict=True):
                yield [line for low, high in within for line in page[bisect_left(page, low) : bisect_left(page, high)]]

    def estimate(self, within: Range) -> int:
        """Roughly how many lines the range has. No leaf is read."""
        numbers = [self.root.page]
        for height in reversed(range(self.root.height)):
            numbers = [child for number in numbers for child, _ in _children(self._branch(number), [within])]
            if len(numbers) > 4:
                return int((len(numbers) - 1) * _LINES ** (height + 1))
        return max(_VISIT, (len(numbers) - 2) * _LINES)

    def change(self, removed: Iterable[bytes], added: Iterable[bytes]) -> None:
        changes = dict.fromkeys(removed, False) | dict.fromkeys(added, True)
        if changes:
            entries = self._changed(b"", *self.root, sorted(changes), changes)
            self.root = _crown(self._pages, entries, self.root.height)

    def _changed(
        self, low: bytes, number: int, height: int, keys: list[bytes], kept: dict[bytes, bool]
    ) -> list[_Entry]:
        """The pages that take the place of this one."""
        [page] = self._pages.read([number])
        self.replaced.append(number)
        if not height:
            return _write_leaves(
                self._pages, _split(sorted(line for line in {*page, *keys} if kept.get(line, True))), low
            )
        before, after = list(map(_entry, page)), []
        before[0] = low, before[0][1]
        edges = [0, *(bisect_left(keys, key) for key, _ in before[1:]), len(keys)]
        shares = [keys[start:end] for start, end in pairwise(edges)]
        self._pages.read([child for (_, child), share in zip(before, shares, strict=True) if share])  # All at once.
        for entry, share in zip(before, shares, strict=True):
            after += self._changed(*entry, height - 1, share, kept) if share else [entry]
        return _write_branches(self._pages, after)


def _children(branch: list[bytes], ranges: Sequence[Range]) -> Iterator[tuple[int, Sequence[Range]]]:
    wanted: dict[int, list[Range]] = {}
    for low, high in ranges:
        # The first child also takes whatever is below its key.
        for place in range(bisect_right(branch, low, 1, key=_key) - 1, bisect_left(branch, high, 1, key=_key)):
            wanted.setdefault(place, []).append((low, high))
    return ((_entry(branch[place])[1], within) for place, within in wanted.items())


def _key(line: bytes) -> bytes:
    return line.rpartition(b"\t")[0]


def _entry(line: bytes) -> _Entry:
    key, _, number = line.rpartition(b"\t")
    return key, int(number)


def _packed(lines: Iterable[bytes], room: int) -> Iterator[list[bytes]]:
    page, size = [], 0
    for line in lines:
        page.append(line)
        size += len(line)
        # With at least two a page, each level is smaller than the one below, however long the lines.
        if size >= room and page[1:]:
            yield page
            page, size = [], 0
    if page:
        yield page


def _split(lines: list[bytes]) -> Iterator[list[bytes]]:
    """A page may grow to twice the size, or each new line would split a full one."""
    return _packed(lines, PAGE_BYTES if sum(map(len, lines)) > 2 * PAGE_BYTES else 2 * PAGE_BYTES)


def _write_leaves(pages: Pages, leaves: Iterable[list[bytes]], low: bytes) -> list[_Entry]:
    entries, last = [], None
    for leaf in leaves:
        key = low if last is None else _between(last, leaf[0])
        entries.append((key, pages.write(leaf)))
        last = leaf[-1]
    return entries


def _between(lower: bytes, upper: bytes) -> bytes:
    """The shortest key that parts two lines, which may be long."""
    return upper[: bisect_right(range(len(upper)), lower, key=lambda length: upper[:length])]


def _write_branches(pages: Pages, entries: list[_Entry]) -> list[_Entry]:
    return [(_key(branch[0]), pages.write(branch)) for branch in _split([b"%s\t%d" % entry for entry in entries])]


def _crown(pages: Pages, entries: list[_Entry], height: int) -> Root:
    while entries[1:]:
        entries, height = _write_branches(pages, entries), height + 1
    return Root(entries[0][1], height) if entries else EMPTY
