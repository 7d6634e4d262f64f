"""Copies quads to a store in memory: those of a pattern, or all along a path."""

from collections.abc import Mapping, Sequence, Set

from pyoxigraph import Store

from factloom.stores.graph.narrowing.outline import Either, Inverse, Path, Repeat, Steps
from factloom.stores.graph.sorted_quads import IN_DEFAULT, Row, Search, SortedQuads, Terms, quads_of

# None is any node.
Nodes = Set[bytes] | None


class Fetcher:
    def __init__(self, quads: SortedQuads, terms: Mapping[str, bytes]) -> None:
        self.store = Store()
        self.quads = quads
        self.most: int | None = None
        """If set, a search stops after about this many quads, and `is_cut` says so."""
        self.is_cut = False
        self._terms = terms

    def fetch(self, search: Search, places: Sequence[int] = ()) -> list[set[bytes]]:
        """Copy the quads that a search finds. Returns the terms that they have in each of `places`."""
        found: list[set[bytes]] = [set() for _ in places]
        count = 0
        for rows in self.quads.rows(search):
            self.keep(rows)
            for place, terms in zip(places, found, strict=True):
                terms.update([row[place] for row in rows])
            count += len(rows)
            if self.most is not None and count > self.most:
                self.is_cut = True
                break
        return found

    def keep(self, rows: list[Row]) -> None:
        self.store.extend(quads_of(rows))

    def keep_one(self, *places: Terms) -> bool:
        """Copy one quad that has these terms. Returns whether there is one."""
        rows = next(self.quads.rows(self.quads.search(*places), one_by_one=True), [])
        self.keep(rows[:1])
        return bool(rows)

    def walk(self, path: Path, starts: Nodes, backwards: bool, graphs: Terms) -> Nodes:
        """Copy the quads along a path. Returns at least the nodes where it can end."""
        match path:
            case Inverse(inner):
                return self.walk(inner, starts, not backwards, graphs)
            case Steps(steps):
                for step in reversed(steps) if backwards else steps:
                    starts = self.walk(step, starts, backwards, graphs)
                return starts
            case Either(choices):
                ends = [self.walk(choice, starts, backwards, graphs) for choice in choices]
                return None if None in ends else set().union(*filter(None, ends))
            case Repeat():
                return self._repeat(path, starts, backwards, graphs)
        predicates = None if path is None else {self._terms[path]}
        subjects, objects = (None, starts) if backwards else (starts, None)
        return self.fetch(self.quads.search(subjects, predicates, objects, graphs), [0 if backwards else 2])[0]

    def describe(self, nodes: Nodes, graphs: Terms) -> None:
        """Oxigraph also describes each blank node that a description mentions."""
        seen: set[bytes] = set()
        while nodes:
            seen |= nodes
            nodes = {end for end in self.walk(None, nodes, False, graphs) or () if end.startswith(b"_:")} - seen
        if nodes is None:
            self.fetch(self.quads.search(None, None, None, graphs))

    def _repeat(self, path: Repeat, starts: Nodes, backwards: bool, graphs: Terms) -> Nodes:
        if starts is None:
            if path.modifier == "+":
                return self.walk(path.path, None, backwards, graphs)
            # Every node of the graph is linked to itself by no steps.
            self.fetch(self.quads.search(None, None, None, graphs))
            return None
        reached: set[bytes] = set()
        frontier = starts
        while frontier:
            ends = self.walk(path.path, frontier, backwards, graphs) or set()
            frontier = set() if path.modifier == "?" else ends - reached
            reached |= ends
        if path.modifier == "+":
            return reached
        self._show_present(starts, graphs)
        return reached | starts

    def _show_present(self, nodes: Set[bytes], graphs: Terms) -> None:
        """A path of no steps matches a term only in the graphs that have it."""
        absent = set(nodes)
        for place in (0, 2):
            ends = (absent, None, None) if place == 0 else (None, None, absent)
            if graphs != IN_DEFAULT:
                self.fetch(self.quads.search(*ends, graphs))
            elif len(absent) == 1:
                if self.keep_one(*ends, graphs):
                    absent.clear()
            else:
                for rows in self.quads.rows(self.quads.search(*(end and set(end) for end in ends), graphs)):
                    examples = {row[place]: row for row in rows if row[place] in absent}
                    self.keep(list(examples.values()))
                    absent -= examples.keys()
