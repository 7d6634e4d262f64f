"""A graph in a folder: as Oxigraph's own files, or as N-Quads if it is small enough to be read into memory."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from pyoxigraph import Quad, Store, parse

# About as many as can be written and read again in the time that it takes just to open and flush Oxigraph's files.
MOST_IN_MEMORY = 10_000
# Oxigraph sorts what it is given in memory, at about 600 bytes a quad.
_LOADED_AT_ONCE = 500_000
_SMALL = "graph.nq"


def open_graph(folder: Path) -> Store:
    if not (folder / _SMALL).exists():
        return Store.read_only(str(folder))
    store = Store()
    store.extend(parse(path=folder / _SMALL, lenient=True))  # `load` would rename the blank nodes.
    return store


def save_graph(quads: Iterator[Quad], folder: Path) -> None:
    first = list(islice(quads, MOST_IN_MEMORY + 1))
    if len(first) > MOST_IN_MEMORY:
        store = Store(folder)
        while first:
            store.bulk_extend(chain(first, islice(quads, _LOADED_AT_ONCE)))
            first = list(islice(quads, 1))
        store.flush()
    else:
        folder.mkdir()
        # Sorted, so that the order of a query's rows does not depend on the order of the writes.
        (folder / _SMALL).write_bytes("".join(sorted({f"{quad} .\n" for quad in first}, reverse=True)).encode())


def save_changed(earlier: Path, change: Callable[[Store], None], folder: Path) -> None:
    if (earlier / _SMALL).exists():
        change(store := open_graph(earlier))
        save_graph(iter(store), folder)
    else:
        # The copy is made of hard links, so it costs next to nothing.
        open_graph(earlier).backup(folder)
        change(store := Store(folder))
        store.flush()
