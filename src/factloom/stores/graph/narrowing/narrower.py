"""Works out which quads can bear on a query, and has them fetched.

Each part of a query is given `Bounds`: a solution in which a variable has any other value is of no use to the rest.
It fetches enough that its useful solutions are the same as in the whole graph, whatever else is fetched. It returns
bounds for the variables that all of those solutions bind.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import islice

from pyoxigraph import QuerySolutions, Store

from factloom.stores.graph.narrowing.fetching import Fetcher, Nodes
from factloom.stores.graph.narrowing.outline import (
    Dependent,
    Group,
    InGraph,
    Outline,
    Pattern,
    Select,
    Union,
    Values,
    is_variable,
)
from factloom.stores.graph.narrowing.reading import read_outline
from factloom.stores.graph.narrowing.tokens import Unreadable
from factloom.stores.graph.sorted_quads import IN_DEFAULT, Search, SortedQuads, Terms

Bounds = dict[str, Nodes]
Part = Pattern | Values | Union | InGraph
Run = Callable[[Store, str], QuerySolutions]

_GROWTH = 8
_WIDE = 10**12
# A path may be followed for many steps from each node.
_PATH_COST = 100


def narrowed(quads: SortedQuads, query: str, run: Run, default_graphs: Sequence[str] | None, most_rows: int) -> Store:
    """A store on which the query gives what it would on all the quads."""
    try:
        outline = read_outline(query)
        return _Narrower(quads, outline, _meanings(outline, run), run).narrowed(default_graphs, most_rows)
    except (Unreadable, RecursionError, SyntaxError):
        fetcher = Fetcher(quads, {})
        for graphs in (IN_DEFAULT, None):
            fetcher.fetch(quads.search(None, None, None, graphs))
        return fetcher.store


def _meanings(outline: Outline, run: Run) -> dict[str, bytes]:
    """Each constant as it is stored. Prefixes, escapes and the forms of numbers are left to Oxigraph."""
    rows = "".join(f"({place} {term})" for place, term in enumerate(outline.constants))
    solutions = run(Store(), f"{outline.prologue} SELECT ?place ?term {{ VALUES (?place ?term) {{ {rows} }} }}")
    return {outline.constants[int(place.value)]: str(term).encode() for place, term in solutions}


class _Narrower:
    def __init__(self, quads: SortedQuads, outline: Outline, terms: Mapping[str, bytes], run: Run) -> None:
        self._quads, self._outline, self._terms, self._run = quads, outline, terms, run
        self._fetcher = Fetcher(quads, terms)

    def narrowed(self, default_graphs: Sequence[str] | None, most_rows: int) -> Store:
        """`default_graphs` are those of the protocol, which win over the query's FROM."""
        outline = self._outline
        graphs: Terms = IN_DEFAULT
        if default_graphs is not None:
            graphs = {f"<{iri}>".encode() for iri in default_graphs}
        elif outline.default_graphs is not None:
            graphs = {self._terms[graph] for graph in outline.default_graphs}
        limits = outline.select.limit, {"SELECT": most_rows + 1, "ASK": 1}.get(outline.form)
        bounds = self._enough(outline.select, graphs, min((n for n in limits if n is not None), default=None))
        if outline.form == "DESCRIBE":
            wanted = [None] if outline.described is None else [self._nodes(term, bounds) for term in outline.described]
            for nodes in wanted:
                self._fetcher.describe(nodes, graphs)
        return self._fetcher.store

    def _enough(self, select: Select, graphs: Terms, wanted: int | None) -> Bounds:
        """Fetch for a whole query. Where any `wanted` solutions will do, it looks among a few quads, then more."""
        fetcher, where = self._fetcher, select.where
        if select.probe is None or wanted is None:
            # Nothing can be fetched after the only subquery, so the solutions that it has found stay its choice.
            if (
                isinstance(where, Select)
                and where.limit is not None
                and not (select.tests or self._outline.form == "DESCRIBE")
            ):
                return self._enough(where, graphs, where.limit)
            return self._select(select, {}, graphs)
        fetcher.most = wanted
        while True:
            fetcher.is_cut = False
            self._select(select, {}, graphs)
            if not fetcher.is_cut:
                return {}
            solutions = self._run(fetcher.store, self._outline.prologue + select.probe)
            if len(list(islice(solutions, wanted))) == wanted:
                return {}
            fetcher.most = max(fetcher.most, 100) * _GROWTH

    def _select(self, select: Select, given: Bounds, graphs: Terms) -> Bounds:
        def shown(bounds: Bounds) -> Bounds:
            return bounds if select.shown is None else _only(bounds, select.shown)

        demanded = reduce(_both, map(self._values, select.demands), {} if select.sliced else given)
        bounds = self._group(select.where, shown(demanded), graphs)
        for test in select.tests:
            self._group(test, {}, graphs)
        return shown(bounds)

    def _group(self, group: Group | Select, given: Bounds, graphs: Terms, around: Bounds | None = None) -> Bounds:
        """Fetch for a group, the cheapest part first. Its filters also see the variables of `around`."""
        if isinstance(group, Select):
            return self._select(group, given, graphs)
        bounds = reduce(_both, map(self._values, group.demands), given)
        waiting = {place: part for place, part in enumerate(group.parts) if not isinstance(part, Dependent)}
        binds: dict[int, Iterable[str]] = {}
        while waiting:
            place = self._cheapest(waiting, bounds, graphs)
            binds[place] = its_bounds = self._part(waiting.pop(place), bounds, graphs)
            bounds = _both(bounds, its_bounds)
        # Bounds on other variables must not reach these: to miss a match there is to gain a wrong solution.
        bound: set[str] = set()
        for place, part in enumerate(group.parts):
            if isinstance(part, Dependent):
                before = _only(bounds, bound)
                self._group(part.group, before, graphs, around=before)
            bound.update(binds.get(place, ()))
        for test in group.tests:
            seen = _only(bounds, bound | set(around or ()))
            self._group(test, seen, graphs, around=seen)
        return _only(bounds, bound)

    def _part(self, part: Part, bounds: Bounds, graphs: Terms) -> Bounds:
        match part:
            case Values():
                return self._values(part)
            case Union(branches):
                return reduce(_either, [self._group(branch, bounds, graphs) for branch in branches])
            case InGraph(name, group):
                named = None if is_variable(name) else self._nodes(name, {})
                if not (isinstance(group, Group) and any(map(_is_link, group.parts))):
                    self._show_graphs(named)
                return self._group(group, bounds, named)
        return self._link(part, bounds, graphs) if _is_link(part) else self._path(part, bounds, graphs)

    def _link(self, pattern: Pattern, bounds: Bounds, graphs: Terms) -> Bounds:
        variables = {term: place for place, term in enumerate(pattern) if isinstance(term, str) and is_variable(term)}
        found = self._fetcher.fetch(self._search(pattern, bounds, graphs), list(variables.values()))
        return dict(zip(variables, found, strict=True))

    def _path(self, pattern: Pattern, bounds: Bounds, graphs: Terms) -> Bounds:
        start, end = pattern.subject, pattern.object
        if backwards := _size(self._nodes(end, bounds)) < _size(self._nodes(start, bounds)):
            start, end = end, start
        ends = self._fetcher.walk(pattern.path, self._nodes(start, bounds), backwards, graphs)
        return {term: nodes for term, nodes in ((start, None), (end, ends)) if is_variable(term)}

    def _show_graphs(self, named: Terms) -> None:
        """A group can match in a graph without reading from it, but only if the graph exists."""
        if named is None:
            self._fetcher.keep(list(self._quads.one_of_each_graph()))
        else:
            self._fetcher.keep_one(None, None, None, named)

    def _cheapest(self, parts: Mapping[int, Part], bounds: Bounds, graphs: Terms) -> int:
        """The place of the part to fetch next. An estimate can need a request, so a lone part gets none."""
        if len(parts) == 1:
            return next(iter(parts))
        return min(parts, key=lambda place: self._cost(parts[place], bounds, graphs))

    def _cost(self, part: Part | Dependent | Group | Select, bounds: Bounds, graphs: Terms) -> int:
        match part:
            case Values():
                return 0
            case Union(branches):
                return sum(self._cost(branch, bounds, graphs) for branch in branches)
            case InGraph(name, group):
                return self._cost(group, bounds, None if is_variable(name) else self._nodes(name, {}))
            case Select():
                return self._cost(part.where, bounds, graphs)
            case Group():
                return min((self._cost(inner, bounds, graphs) for inner in part.parts), default=0)
            case Dependent():
                return _WIDE
        if _is_link(part):
            return self._search(part, bounds, graphs).cost
        return _PATH_COST * min(_size(self._nodes(term, bounds)) for term in (part.subject, part.object))

    def _search(self, pattern: Pattern, bounds: Bounds, graphs: Terms) -> Search:
        places = (self._nodes(term, bounds) if isinstance(term, str) else None for term in pattern)
        return self._quads.search(*places, graphs)

    def _nodes(self, term: str, bounds: Bounds) -> Nodes:
        return bounds.get(term) if is_variable(term) else {self._terms[term]}

    def _values(self, values: Values) -> Bounds:
        return {name: {self._terms[term] for term in terms} for name, terms in values.terms.items()}


def _is_link(part: object) -> bool:
    return isinstance(part, Pattern) and isinstance(part.path, str | None)


def _size(nodes: Nodes) -> int:
    return _WIDE if nodes is None else len(nodes)


def _only(bounds: Bounds, names: Iterable[str]) -> Bounds:
    return {name: bounds[name] for name in names if name in bounds}


def _both(first: Bounds, second: Bounds) -> Bounds:
    joint = dict(first)
    for name, nodes in second.items():
        known = first.get(name)
        if known is None:
            joint[name] = nodes
        elif nodes is not None:
            joint[name] = known & nodes
    return joint


def _either(first: Bounds, second: Bounds) -> Bounds:
    pairs = ((name, first[name], second[name]) for name in first.keys() & second.keys())
    return {name: None if one is None or other is None else one | other for name, one, other in pairs}
