"""The graph on Cassandra: an index of the record, brought up to date by whoever first needs it."""

import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple, TypeVar

from factloom.errors import Replaced
from factloom.settings import Settings
from factloom.stores.cassandra.graph_pages import FOR_GOOD, TABLES, CassandraPages, Version
from factloom.stores.cassandra.session import Keyspace, open_keyspace
from factloom.stores.graph.index import changes
from factloom.stores.graph.ntriples import quads_of
from factloom.stores.graph.sorted_quads import SortedQuads
from factloom.stores.graph.statements import Statements
from factloom.stores.graph.tree import EMPTY, LAST, Root, Tree
from factloom.stores.record.record import Record, State
from factloom.telemetry import measured

T = TypeVar("T")
# How long a replaced page is kept for running queries, in units of query_timeout.
_GRACE = 2
# To patch one node takes as long as to build this many lines.
_LINES_A_NODE, _FEW_NODES = 50, 1000


class CassandraSnapshot(NamedTuple):
    """One state of the graph, which can be sent to another process."""

    settings: Settings
    tree: str
    root: Root

    def open(self) -> SortedQuads:
        return SortedQuads(Tree(_pages(self.settings, self.tree), self.root))


class _Finished(NamedTuple):
    """A tree that has been built, and its latest version."""

    tree: str
    version: Version


class CassandraGraph:
    def __init__(self, record: Record, settings: Settings) -> None:
        self._record = record
        self._settings = settings
        self._known: tuple[State, CassandraSnapshot] | None = None

    def current(self) -> CassandraSnapshot:
        with self._record.database.reading():
            state = self._record.state()
        if (known := self._known) and known[0] == state:
            return known[1]
        snapshot = self._published(state) or self._catch_up()
        self._known = state, snapshot
        return snapshot

    def read(self, work: Callable[[SortedQuads], T]) -> T:
        """Do some work on the graph in this process, and again if the graph is replaced meanwhile."""
        snapshot = self.current()
        try:
            return work(snapshot.open())
        except Replaced:
            self.doubt(snapshot)
        return work(self.current().open())

    def is_current(self) -> bool:
        with self._record.database.reading():
            state = self._record.state()
        return self._published(state) is not None

    def doubt(self, snapshot: object) -> None:
        """Act on a snapshot that has lost a page. If it is the latest, the cluster has lost data: it is dropped."""
        with self._lock():
            for tree in self._trees():
                if (latest := self._pages(tree).latest()) and self._snapshot(tree, latest) == snapshot:
                    self._drop(tree)
            self._known = None

    def discard(self) -> None:
        with self._lock():
            self._known = None
            for tree in self._trees():
                self._drop(tree)

    def _published(self, state: State) -> CassandraSnapshot | None:
        if state == State():
            return CassandraSnapshot(self._settings, "", EMPTY)
        trees = self._trees()
        # With more than one, something is being built, or has yet to be dropped.
        if len(trees) == 1 and (best := self._best(trees, state)) and best.version.number >= state.version:
            return self._snapshot(*best)
        return None

    def _catch_up(self) -> CassandraSnapshot:
        with self._lock(), self._record.database.reading():
            state = self._record.state()
            # A caller's transaction may be from before a removal, and must not bring back what was removed.
            if _outside_transaction(self._record.state).epoch == state.epoch:
                return self._update(state)
        return _outside_transaction(self.current)

    @measured("index")
    def _update(self, state: State) -> CassandraSnapshot:
        trees = self._trees()
        best = self._best(trees, state)
        for tree in trees:
            if not best or tree != best.tree:
                self._drop(tree)
        if best and best.version.number >= state.version:
            return self._snapshot(*best)
        if best and (nodes := self._record.changed_since(best.version.number)) is not None:
            with suppress(Replaced):  # The cluster has lost a page.
                if patched := self._patch(*best, nodes, state):
                    return patched
        snapshot = self._build(state)
        if best:
            self._drop(best.tree)
        return snapshot

    def _build(self, state: State) -> CassandraSnapshot:
        pages, statements = self._pages(secrets.token_hex(12)), Statements(self._record)
        cql = "INSERT INTO graph_trees (owner, tree, epoch) VALUES (?, ?, ?)"
        _keyspace(self._settings).run(cql, [self._owner(), pages.tree, state.epoch])
        quads = SortedQuads.build(pages, quads_of(statements.all()))
        version = Version(state.version, quads.tree.root)
        pages.publish(version, [])
        return self._snapshot(pages.tree, version)

    def _patch(self, tree: str, earlier: Version, nodes: set[str], state: State) -> CassandraSnapshot | None:
        """Bring a tree up to date by changing these nodes. Returns None if it is quicker to build afresh."""
        pages = self._pages(tree)
        quads = SortedQuads(Tree(pages, earlier.root))
        if len(nodes) > max(_FEW_NODES, quads.tree.estimate((b"", LAST)) / _LINES_A_NODE):
            return None
        quads.change(*changes(quads, self._record, nodes))
        version = Version(state.version, quads.tree.root)
        pages.publish(version, quads.tree.replaced)
        pages.retire(_GRACE * self._settings.query_timeout)
        return self._snapshot(tree, version)

    def _best(self, trees: dict[str, str], state: State) -> _Finished | None:
        """Of the finished trees of the state's epoch, the one that has come furthest."""
        ours = (tree for tree, epoch in trees.items() if epoch == state.epoch)
        finished = (_Finished(tree, latest) for tree in ours if (latest := self._pages(tree).latest()))
        return max(finished, key=lambda built: built.version, default=None)

    def _trees(self) -> dict[str, str]:
        """The epoch of each of the collection's trees."""
        keyspace = _keyspace(self._settings)
        for table, definition in TABLES.items():
            keyspace.define(table, definition)
        return dict(keyspace.read("SELECT tree, epoch FROM graph_trees WHERE owner = ?", [self._owner()]))

    def _drop(self, tree: str) -> None:
        self._pages(tree).drop()
        cql = f"DELETE FROM graph_trees {FOR_GOOD} WHERE owner = ? AND tree = ?"
        _keyspace(self._settings).run(cql, [self._owner(), tree])

    def _owner(self) -> str:
        return f"{self._record.database.identity}/{self._record.folder_name}"

    def _pages(self, tree: str) -> CassandraPages:
        return _pages(self._settings, tree)

    def _snapshot(self, tree: str, version: Version) -> CassandraSnapshot:
        return CassandraSnapshot(self._settings, tree, version.root)

    def _lock(self) -> AbstractContextManager[None]:
        return self._record.database.lock(f"{self._record.folder_name}-graph")


def _keyspace(settings: Settings) -> Keyspace:
    assert settings.graph_url
    return open_keyspace(settings.graph_url, settings)


def _pages(settings: Settings, tree: str) -> CassandraPages:
    return CassandraPages(_keyspace(settings), tree, settings.graph_cache_mb)


def _outside_transaction(work: Callable[[], T]) -> T:
    with ThreadPoolExecutor(1) as other_thread:
        return other_thread.submit(work).result()
