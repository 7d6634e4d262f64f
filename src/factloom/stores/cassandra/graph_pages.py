"""One tree's pages and roots. No key is ever used twice, so what was read can be kept, and no clock matters."""

import secrets
import threading
import time
import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from factloom.errors import Replaced
from factloom.stores.cassandra.session import Keyspace
from factloom.stores.graph.tree import EMPTY, Root

TABLES = {
    "graph_trees": "(owner text, tree text, epoch text, PRIMARY KEY (owner, tree))",
    "graph_roots": "(tree text, version bigint, page bigint, height int, made double, replaced frozen<list<bigint>>, "
    "PRIMARY KEY (tree, version)) WITH CLUSTERING ORDER BY (version DESC)",
    "graph_shelves": "(tree text, shelf bigint, PRIMARY KEY (tree, shelf))",
    "graph_pages": "(tree text, shelf bigint, page bigint, piece int, data blob, "
    "PRIMARY KEY ((tree, shelf), page, piece)) WITH compression = {'enabled': false}",
}
# A deletion that is dated ahead of every writer's clock.
FOR_GOOD = f"USING TIMESTAMP {2**62}"
# A shelf is a partition. A page is in several pieces only if it has a very long literal.
_SHELF_PAGES, _SHELF_BYTES, _PIECE_BYTES = 64, 4_000_000, 500_000


class Version(NamedTuple):
    number: int
    root: Root


class _Kept:
    """The pages that this process has used last."""

    def __init__(self) -> None:
        self._pages: OrderedDict[tuple[str, int], tuple[list[bytes], int]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: tuple[str, int]) -> list[bytes] | None:
        with self._lock:
            if key not in self._pages:
                return None
            self._pages.move_to_end(key)
            return self._pages[key][0]

    def put(self, key: tuple[str, int], text: bytes, room: int) -> list[bytes]:
        lines = text.split(b"\n")
        with self._lock:
            self._size += 0 if key in self._pages else len(text)
            self._pages[key] = lines, len(text)
            while self._size > room:
                self._size -= self._pages.popitem(last=False)[1][1]
        return lines


_kept = _Kept()


class CassandraPages:
    def __init__(self, keyspace: Keyspace, tree: str, cache_mb: int) -> None:
        self._keyspace = keyspace
        self._room = cache_mb << 20
        self.tree = tree
        self._unsent: dict[int, bytes] = {}
        self._shelf = 0

    def read(self, numbers: Sequence[int]) -> list[list[bytes]]:
        pages = {number: [] if number == EMPTY.page else _kept.get((self.tree, number)) for number in numbers}
        if missing := [number for number, lines in pages.items() if lines is None]:
            pieces = defaultdict(list)
            cql = "SELECT page, data FROM graph_pages WHERE tree = ? AND shelf = ? AND page IN ?"
            for number, data in self._keyspace.read_many(cql, self._by_shelf(missing)):
                pieces[number].append(data)
            try:
                for number in missing:
                    text = zlib.decompress(b"".join(pieces[number]))
                    pages[number] = _kept.put((self.tree, number), text, self._room)
            except zlib.error:
                raise Replaced("The graph was replaced while it was being read. Try again.") from None
        return [pages[number] or [] for number in numbers]

    def write(self, lines: list[bytes]) -> int:
        if len(self._unsent) == _SHELF_PAGES or sum(map(len, self._unsent.values())) > _SHELF_BYTES:
            self._send()
        if not self._unsent:
            self._shelf = secrets.randbits(56) + 1
        number = self._shelf * _SHELF_PAGES + len(self._unsent)
        self._unsent[number] = zlib.compress(b"\n".join(lines), 1)
        return number

    def latest(self) -> Version | None:
        cql = "SELECT version, page, height FROM graph_roots WHERE tree = ? LIMIT 1"
        return next((Version(number, Root(*root)) for number, *root in self._keyspace.read(cql, [self.tree])), None)

    def publish(self, version: Version, replaced: Sequence[int]) -> None:
        self._send()
        cql = "INSERT INTO graph_roots (tree, version, page, height, made, replaced) VALUES (?, ?, ?, ?, ?, ?)"
        self._keyspace.run(cql, [self.tree, version.number, *version.root, time.time(), replaced])

    def retire(self, seconds: float) -> None:
        """Delete the pages that were replaced longer ago than this. The latest root is left as it is."""
        cql = "SELECT version, made, replaced FROM graph_roots WHERE tree = ?"
        _, *earlier = self._keyspace.read(cql, [self.tree])
        if newest := next((version for version, made, _ in earlier if made < time.time() - seconds), None):
            pages = [page for version, _, replaced in earlier if version <= newest for page in replaced or ()]
            cql = f"DELETE FROM graph_pages {FOR_GOOD} WHERE tree = ? AND shelf = ? AND page IN ?"
            self._keyspace.write(cql, ([key] for key in self._by_shelf(pages)))
            self._keyspace.run("DELETE FROM graph_roots WHERE tree = ? AND version <= ?", [self.tree, newest])

    def drop(self) -> None:
        """Delete the tree. If that is cut short, it has no root, and its remaining shelves are still listed."""
        keyspace = self._keyspace
        keyspace.run(f"DELETE FROM graph_roots {FOR_GOOD} WHERE tree = ?", [self.tree])
        shelves = keyspace.read("SELECT tree, shelf FROM graph_shelves WHERE tree = ?", [self.tree])
        keyspace.write(f"DELETE FROM graph_pages {FOR_GOOD} WHERE tree = ? AND shelf = ?", ([key] for key in shelves))
        keyspace.run(f"DELETE FROM graph_shelves {FOR_GOOD} WHERE tree = ?", [self.tree])

    def _send(self) -> None:
        if self._unsent:
            self._keyspace.run("INSERT INTO graph_shelves (tree, shelf) VALUES (?, ?)", [self.tree, self._shelf])
            rows = [
                (self.tree, self._shelf, number, piece, data[start : start + _PIECE_BYTES])
                for number, data in self._unsent.items()
                for piece, start in enumerate(range(0, len(data), _PIECE_BYTES))
            ]
            cql = "INSERT INTO graph_pages (tree, shelf, page, piece, data) VALUES (?, ?, ?, ?, ?)"
            self._keyspace.write(cql, [rows])
            self._unsent = {}

    def _by_shelf(self, numbers: Sequence[int]) -> list[tuple[str, int, list[int]]]:
        shelves = defaultdict(list)
        for number in numbers:
            shelves[number // _SHELF_PAGES].append(number)
        return [(self.tree, shelf, pages) for shelf, pages in shelves.items()]
