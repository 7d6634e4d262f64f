"""Queries over the layout in `layout`: for Neo4j 5.24 or later, or in the portable Cypher that the others share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from factloom.plans.cypher.clauses import block
from factloom.plans.cypher.layout import Dialect
from factloom.plans.cypher.patterns import PatternRenderer, Place
from factloom.plans.cypher.terms import Parameter, Term, alike, as_kind
from factloom.plans.plan import Call, Combination, Plan, Query, column_names
from factloom.plans.scope import Scope
from factloom.plans.vocabulary import Kind, Vocabulary


@dataclass(frozen=True)
class Cypher:
    text: str
    parameters: dict[str, Parameter]


def render_cypher(
    query: Query, vocabulary: Vocabulary, *, dialect: Dialect = "neo4j", within: str | None = None, inline: bool = False
) -> Cypher:
    """The Cypher for a checked plan. It raises Unsayable if the dialect has none with the plan's meaning.

    `within` is a label that every node must have. With `inline`, constants are written into the text.
    """
    renderer = _Renderer(vocabulary, dialect, within, inline)
    lines, _ = renderer.query(query, list(map(renderer.variable, column_names(query))))
    return Cypher("\n".join(lines), renderer.parameters)


class _Renderer(PatternRenderer):
    def query(self, query: Query, names: Sequence[str]) -> tuple[list[str], list[Kind]]:
        if isinstance(query, Combination):
            return self._combination(query, names)
        matches, clauses = self._pattern(query, Place(Scope(self._vocabulary)))
        place, grouping = self._grouped(query, matches) if query.is_grouped() else (matches, None)
        # Using an expression can add clauses, so all are written before the clauses are put together.
        terms = [self._term(column.value, place) for column in query.select]
        cutting = self._order_and_cut(query, names, place)
        having = self._term(query.having, place, "boolean") if query.having else None

        lines = []
        if not query.nodes or (matches.lists and not self._portable):
            one_row = "UNWIND [true]" if self._portable else "WITH true"
            lines.append(f"{one_row} AS {self.variable('start')}")
        lines += [*matches.lists.values(), *clauses.lines()]
        if grouping:
            lines += [grouping, *place.lists.values()]
        if having:
            if not lines[-1].startswith("WITH"):
                lines.append("WITH *")
            lines.append(f"WHERE {having.text}")
        returned = f"RETURN {'DISTINCT ' * query.distinct}{_listed([term.text for term in terms], names)}"
        return [*lines, returned, *cutting], [term.kind for term in terms]

    def _order_and_cut(self, plan: Plan, names: Sequence[str], place: Place) -> list[str]:
        selected = {column.value: name for column, name in zip(plan.select, names, strict=True)}
        keys = []
        for order in plan.order_by:
            key = selected.get(order.by) or self._term(order.by, place).text
            keys.append(f"{key} IS NULL, {key} DESC" if order.descending else key)
        lines = [f"ORDER BY {', '.join(keys)}"] if keys else []
        if plan.offset:
            lines.append(f"SKIP {plan.offset:d}")
        if plan.limit is not None:
            lines.append(f"LIMIT {plan.limit:d}")
        return lines

    def _combination(self, query: Combination, names: Sequence[str]) -> tuple[list[str], list[Kind]]:
        """Each row is marked with the number of its query, and then kept or not by the marks that it has."""
        columns = [self.variable(name) for name in names]
        mark = self.variable("part")
        rendered = [self.query(part, columns) for part in query.queries]
        across = zip(*(kinds for _, kinds in rendered), strict=True)
        kinds = [alike([Term("", kind) for kind in column])[0].kind for column in across]
        union: list[str] = []
        for number, (lines, its_kinds) in enumerate(rendered, 1):
            if union:
                union.append("UNION")
            converted = [term.text for term in map(as_kind, map(Term, columns, its_kinds), kinds)]
            union += [block(self._subquery, lines), f"RETURN {_listed(converted, columns)}, {number} AS {mark}"]
        marks = self.variable("parts")
        lines = [block(self._subquery, union), f"WITH {', '.join(columns)}, collect({mark}) AS {marks}"]
        kept = {"intersect": [f"WHERE size({marks}) = {len(rendered)}"], "except": [f"WHERE {marks} = [1]"]}
        return [*lines, *kept.get(query.combine, []), f"RETURN {_listed(columns, names)}"], kinds

    def _grouped(self, plan: Plan, matches: Place) -> tuple[Place, str]:
        """The place after grouping, and the clause that groups."""
        calls = plan.aggregates() or [Call("count")]
        given, listed = {}, []
        for expression in dict.fromkeys([*plan.group_keys(), *calls]):
            term = self._term(expression, matches)
            given[expression] = replace(term, text=self.variable("total" if expression in calls else "key"))
            listed.append(f"{term.text} AS {given[expression].text}")
        return replace(matches, lists={}, clauses=None, given=given), f"WITH {', '.join(listed)}"


def _listed(expressions: Sequence[str], names: Sequence[str]) -> str:
    return ", ".join(f"{expression} AS {name}" for expression, name in zip(expressions, names, strict=True))
