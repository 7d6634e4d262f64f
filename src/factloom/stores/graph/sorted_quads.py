"""Quads in a tree, sorted in enough orders that every pattern is a range."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack
from heapq import merge
from itertools import chain, groupby, islice, product
from math import prod
from operator import itemgetter
from tempfile import TemporaryFile
from typing import NamedTuple

from pyoxigraph import DefaultGraph, Quad, RdfFormat, Store, parse, serialize

from factloom.stores.graph.statements import Graph, Term
from factloom.stores.graph.tree import LAST, Pages, Range, Tree

# Subject, predicate, object and graph, as N-Quads spells them, which is with no tab or line break.
Row = tuple[bytes, ...]
# The terms that can be in one place. None is any, and for a graph, any but the default one.
Terms = Collection[bytes] | None
_Given = Iterable[Term] | None
IN_DEFAULT = frozenset([b""])

# A line is the letter of its order, then its terms. A query on facts never has to pass over provenance.
_OF_DEFAULT = {b"a": (0, 1, 2, 3), b"b": (1, 2, 0, 3), b"c": (2, 0, 1, 3)}
_OF_NAMED = {b"d": (0, 1, 2, 3), b"e": (1, 2, 0, 3), b"f": (2, 0, 1, 3), b"g": (3, 1, 2, 0)}
_ROW_OF = {key: itemgetter(*(order.index(n) + 1 for n in range(4))) for key, order in (_OF_DEFAULT | _OF_NAMED).items()}
_SORTED_BYTES = 64_000_000
_BATCH, _SAMPLE, _MOST_COMBINATIONS = 5000, 3, 1000


class Search(NamedTuple):
    cost: int
    order: bytes
    leading: list[Collection[bytes]]
    places: tuple[Terms, ...]


class SortedQuads:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @classmethod
    def build(cls, pages: Pages, quads: Iterable[Quad]) -> "SortedQuads":
        return cls(Tree.build(pages, _in_order(_lines(quads))))

    def change(self, removed: Iterable[Quad], added: Iterable[Quad]) -> None:
        self.tree.change(chain.from_iterable(_lines(removed)), chain.from_iterable(_lines(added)))

    def search(self, *places: Terms) -> Search:
        """The cheapest way to the quads that have these subjects, predicates, objects and graphs."""
        orders = _OF_DEFAULT if places[3] == IN_DEFAULT else _OF_NAMED
        ways = [(key, leading) for key, order in orders.items() for leading in _beginnings([places[n] for n in order])]
        ways = ways or [(next(iter(orders)), [])]
        searches = (Search(self._cost(key, leading), key, leading, places) for key, leading in ways)
        return min(searches, key=lambda search: (search.cost, -len(search.leading)))

    def rows(self, search: Search, one_by_one: bool = False) -> Iterator[list[Row]]:
        ranges, row_of = sorted(_ranges(search.order, search.leading)), _ROW_OF[search.order]
        rest = (_OF_DEFAULT | _OF_NAMED)[search.order][len(search.leading) :]
        tests = [(n, terms) for n in rest if (terms := search.places[n]) not in (None, IN_DEFAULT)]
        for lines in self.tree.scan(ranges, 1) if one_by_one else self.tree.scan(ranges):
            rows = [row_of(line.split(b"\t")) for line in lines]
            for place, terms in tests:
                rows = [row for row in rows if row[place] in terms]
            if rows:
                yield rows

    def one_of_each_graph(self) -> Iterator[Row]:
        low = b"g\t"
        while line := next(chain.from_iterable(self.tree.scan([(low, b"g" + LAST)], 1)), None):
            yield (row := _ROW_OF[b"g"](line.split(b"\t")))
            low = b"g\t" + row[3] + b"\t" + LAST

    def matching(self, subjects: _Given, predicates: _Given, objects: _Given, graph: Graph | None) -> Iterator[Quad]:
        """For terms as Oxigraph would keep them. With no graph, it is all of them."""
        places = [None if terms is None else set(map(_spelt, terms)) for terms in (subjects, predicates, objects)]
        for graphs in (IN_DEFAULT, None) if graph is None else ({_spelt(graph)},):
            for rows in self.rows(self.search(*places, graphs)):
                yield from quads_of(rows)

    def quads_for_pattern(
        self, subject: Term | None, predicate: Term | None, object: Term | None, graph: Graph | None = None
    ) -> Iterator[Quad]:
        """As an Oxigraph store's."""
        subjects, predicates, objects = (None if term is None else [term] for term in (subject, predicate, object))
        return self.matching(subjects, predicates, objects, graph)

    def _cost(self, order: bytes, leading: list[Collection[bytes]]) -> int:
        sample = list(islice(_ranges(order, [list(islice(terms, _SAMPLE)) for terms in leading]), _SAMPLE))
        return sum(map(self.tree.estimate, sample)) * prod(map(len, leading)) // len(sample) if sample else 0


def quads_of(rows: Iterable[Row]) -> Iterator[Quad]:
    return parse(b"".join([b"%s %s %s %s .\n" % row for row in rows]), RdfFormat.N_QUADS, lenient=True)


def _spelt(term: Term | Graph) -> bytes:
    return b"" if isinstance(term, DefaultGraph) else str(term).encode()


def _beginnings(places: list[Terms]) -> Iterator[list[Collection[bytes]]]:
    leading: list[Collection[bytes]] = []
    for terms in places:
        if terms is None or (
            leading and min(sizes := (prod(map(len, leading)), len(terms))) > 1 and prod(sizes) > _MOST_COMBINATIONS
        ):
            break
        if leading and len(terms) > 1:
            yield leading
        leading = [*leading, terms]
    if leading:
        yield leading


def _ranges(order: bytes, leading: list[Collection[bytes]]) -> Iterator[Range]:
    for terms in product([order], *leading):
        yield (start := b"\t".join((*terms, b""))), start + LAST


def _lines(quads: Iterable[Quad]) -> Iterator[list[bytes]]:
    remaining = iter(quads)
    while batch := list(islice(remaining, _BATCH)):
        lines: list[bytes] = []
        for line in (serialize(_as_kept(batch), format=RdfFormat.N_QUADS) or b"").split(b" .\n")[:-1]:
            s, p, rest = line.split(b" ", 2)
            end = rest.find(b" ", rest.rfind(b'"') + 1)
            o, g = (rest, b"") if end < 0 else (rest[:end], rest[end + 1 :])
            terms = s, p, o, g
            for key, (a, b, c, d) in (_OF_NAMED if g else _OF_DEFAULT).items():
                lines.append(b"\t".join((key, terms[a], terms[b], terms[c], terms[d], b"")))
        yield lines


def _as_kept(quads: list[Quad]) -> Iterable[Quad]:
    """Oxigraph keeps numbers and dates by value, so that 01 matches 1."""
    store = Store()
    store.extend(quads)
    return store


def _in_order(batches: Iterable[list[bytes]]) -> Iterator[bytes]:
    """Sorted and distinct. What does not fit in memory waits in temporary files."""
    with ExitStack() as files:
        runs: list[Iterable[bytes]] = []
        lines: list[bytes] = []
        size = 0
        for batch in batches:
            lines += batch
            if (size := size + sum(map(len, batch))) > _SORTED_BYTES:
                lines.sort()
                file = files.enter_context(TemporaryFile())
                file.writelines(line + b"\n" for line in lines)
                file.seek(0)
                runs.append(line[:-1] for line in file)
                lines, size = [], 0
        lines.sort()
        yield from map(itemgetter(0), groupby(merge(lines, *runs)))
