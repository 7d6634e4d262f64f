"""Queries over the layout in `layout`: for Neo4j 5.24 or later, or in the portable Cypher that the others share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time

from factloom.plans import from_ontology
from factloom.plans.constants import read_constant
from factloom.plans.cypher import layout
from factloom.plans.cypher.clauses import Clauses, block
from factloom.plans.cypher.layout import IRI, RESOURCE, Dialect, quoted_name
from factloom.plans.cypher.portability import check_portable, imports
from factloom.plans.cypher.terms import (
    Parameter,
    Term,
    Unsayable,
    alike,
    as_kind,
    literal,
    operation,
    parameter,
    rounded,
    spelt,
)
from factloom.plans.plan import (
    TESTS,
    Call,
    Combination,
    Exists,
    Expression,
    Link,
    Node,
    Pattern,
    Plan,
    Query,
    Ref,
    Rows,
    Subquery,
    Value,
    column_names,
    conjuncts,
)
from factloom.plans.scope import Scope
from factloom.plans.vocabulary import Kind, Vocabulary, unique_name

# The words that a variable cannot be, and the variables that `terms` uses.
_RESERVED = "all and any case distinct false inf infinity nan none not null or single true when xor n"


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


@dataclass(frozen=True)
class _Place:
    """One place in a plan: the variables that can be used there, and the clauses that using them adds to."""

    scope: Scope
    lists: dict[str, str] = field(default_factory=dict)
    """The clauses that collect the values of the plan's subqueries, once, by their variables."""
    clauses: Clauses | None = None
    owners: Mapping[str, Clauses] = field(default_factory=dict)
    """The clauses that declare each variable."""
    given: Mapping[Expression, Term] = field(default_factory=dict)
    """Keys and aggregates, or the values that a test is being tried on."""
    in_where: bool = False


class _Renderer:
    def __init__(self, vocabulary: Vocabulary, dialect: Dialect, within: str | None, inline: bool) -> None:
        self.parameters: dict[str, Parameter] = {}
        self._vocabulary = vocabulary
        self._dialect = dialect
        self._portable = dialect != "neo4j"
        self._subquery = "CALL" if self._portable else "CALL ()"
        self._within = f":{within}" if within else ""
        self._inline = inline
        self._taken = set(_RESERVED.split())
        self._kinds: dict[str, Kind] = {}

    def variable(self, wanted: str) -> str:
        name = "_".join(re.findall("[a-z0-9]+", wanted.lower()))[:40]
        return unique_name(name if name[:1].isalpha() else f"v{name}", self._taken)

    def query(self, query: Query, names: Sequence[str]) -> tuple[list[str], list[Kind]]:
        """The lines of a query that returns the variables `names`, and the kinds of those."""
        if isinstance(query, Combination):
            return self._combination(query, names)
        matches, clauses = self._pattern(query, _Place(Scope(self._vocabulary)))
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

    def _order_and_cut(self, plan: Plan, names: Sequence[str], place: _Place) -> list[str]:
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

    def _grouped(self, plan: Plan, matches: _Place) -> tuple[_Place, str]:
        """The place after grouping, and the clause that groups."""
        calls = plan.aggregates() or [Call("count")]
        given, listed = {}, []
        for expression in dict.fromkeys([*plan.group_keys(), *calls]):
            term = self._term(expression, matches)
            given[expression] = replace(term, text=self.variable("total" if expression in calls else "key"))
            listed.append(f"{term.text} AS {given[expression].text}")
        return replace(matches, lists={}, clauses=None, given=given), f"WITH {', '.join(listed)}"

    def _pattern(self, pattern: Pattern, around: _Place) -> tuple[_Place, Clauses]:
        clauses = Clauses(self._portable)
        owners = {**around.owners, **{node.var: clauses for node in pattern.nodes}}
        place = replace(around, scope=around.scope.inside(pattern), owners=owners, clauses=clauses, given={})
        for node in pattern.nodes:
            if isinstance(node, Rows):
                refs = [Ref(node.var, name) for name in column_names(node.query)]
                names = [clauses.names.setdefault(ref, self.variable(f"{ref.var} {ref.attribute}")) for ref in refs]
                lines, kinds = self.query(node.query, names)
                self._kinds.update(zip(names, kinds, strict=True))
                clauses.later.append(block(self._subquery, lines))
            else:
                clauses.names[Ref(node.var)] = self.variable(node.var)
        unwritten = {node.var: node for node in pattern.nodes if isinstance(node, Node)}
        for link in pattern.links:
            self._link(link, [self._node(var, place, unwritten) for var in (link.subject, link.object)], place, clauses)
        clauses.matched += [self._node(var, place, unwritten) for var in list(unwritten)]
        for part in pattern.optional:
            inside, its_clauses = self._pattern(part, place)
            place = replace(place, owners=inside.owners)
            clauses.optional.append(its_clauses)
        tester = replace(place, in_where=True)
        clauses.conditions += [self._term(test, tester, "boolean").text for test in conjuncts(pattern.where)]
        return place, clauses

    def _node(self, var: str, place: _Place, unwritten: dict[str, Node]) -> str:
        """Its labels are written where it first appears."""
        text = place.owners[var].names[Ref(var)]
        if node := unwritten.pop(var, None):
            text += f":{quoted_name(node.of)}" if node.of else ""
            text += self._within
            if node.iri is not None:
                text += f":{RESOURCE} {{{IRI}: {self._term(Value(node.iri), place, 'entity').text}}}"
        return f"({text})"

    def _link(self, link: Link, ends: Sequence[str], place: _Place, clauses: Clauses) -> None:
        subject, object = (place.owners[var].names[Ref(var)] for var in (link.subject, link.object))
        type, is_path = quoted_name(link.relation), link.transitive
        if link.relation == from_ontology.SUBCLASS_OF.id:
            type, is_path = layout.SUBCLASS_OF, True
            clauses.conditions.append(f"{subject} <> {object}")
        clauses.matched.append(f"{ends[0]}-[:{type}{'*' * is_path}]->{ends[1]}")
        clauses.types.append(type)
        clauses.has_paths |= is_path

    def _term(self, expression: Expression, place: _Place, kind: Kind = "any") -> Term:
        if isinstance(expression, Value):
            return self._constant(expression, place.scope.kind(expression) if kind == "any" else kind)
        if expression in place.given:
            return place.given[expression]
        if isinstance(expression, Ref):
            return self._ref(expression, place)
        if isinstance(expression, Exists):
            return Term(self._exists(expression.exists, place), "boolean")
        if isinstance(expression, Subquery):
            values = self._collected(expression.query, place)
            return replace(values, text=f"{values.text}[0]")
        if place.in_where and expression.op in TESTS and (refs := place.scope.many_valued(expression)):
            return self._for_any(expression, refs, place)
        return self._call(expression, place)

    def _for_any(self, test: Call, refs: Sequence[Ref], place: _Place) -> Term:
        """A test that holds if it does for any of the values of these many-valued attributes."""
        each = {ref: Term(self.variable(f"each {ref.attribute}"), place.scope.kind(ref)) for ref in refs}
        text = self._call(test, replace(place, given=dict([*place.given.items(), *each.items()]))).text
        for ref, term in each.items():
            text = f"any({term.text} IN coalesce({self._property(ref, place)}, [null]) WHERE {text})"
        return Term(text, "boolean")

    def _exists(self, pattern: Pattern, place: _Place) -> str:
        lines = self._pattern(pattern, place)[1].lines() or ["WITH *"]
        if not self._portable:
            simple = lines[0].startswith("MATCH") and all(line.startswith("WHERE") for line in lines[1:])
            return block("EXISTS", lines if simple else [*lines, "RETURN true"])
        if place.clauses is None or not pattern.nodes:
            raise Unsayable("a test of existence after grouping")
        around = [*place.lists, *(name for owner in place.owners.values() for name in owner.names.values())]
        found = self.variable("found")
        place.clauses.tests.append(block("CALL", [*imports(around, lines), *lines, f"RETURN count(*) > 0 AS {found}"]))
        return found

    def _call(self, call: Call, place: _Place) -> Term:
        values, kind = call.values(), place.scope.operand_kind(call)
        if self._portable:
            check_portable(call, place.scope, self._dialect)
        if call.op == "round":
            term = self._term(values[0], place, kind)
            digits = next((int(value.value or 0) for value in values[1:] if isinstance(value, Value)), 0)
            return Term(rounded(as_kind(term, kind), digits), term.kind)
        if query := call.listed_query():
            listed, each = self._collected(query, place), self.variable("each")
            tested, member = alike([self._term(values[0], place, kind), Term(each, listed.kind)])
            members = f"[{each} IN {listed.text} WHERE {each} IS NOT NULL | {member.text}]"
            return Term(f"({tested.text} IN {members})", "boolean")
        if call.op == "in":
            values = (values[0], *(value for value in values[1:] if value != Value(None)))
        terms = alike([self._term(value, place, kind) for value in values])
        result = place.scope.kind(call)
        if call.op == "if":
            terms.insert(0, self._term(call.args[0], place, "boolean"))
        return Term(operation(call.op, terms), terms[-1].kind if result in ("date", "timestamp") else result)

    def _ref(self, ref: Ref, place: _Place) -> Term:
        owner, kind = place.owners[ref.var], place.scope.kind(ref)
        if ref.attribute is None:
            return Term(f"{owner.names[ref]}.{IRI}", kind)
        if ref not in owner.names and place.scope.is_many_valued(ref):
            owner.names[ref] = self.variable(f"{ref.var} {ref.attribute}")
            owner.later.append(f"UNWIND coalesce({self._property(ref, place)}, [null]) AS {owner.names[ref]}")
        text = owner.names.get(ref) or self._property(ref, place)
        return Term(text, self._kinds.get(text, kind))

    def _property(self, ref: Ref, place: _Place) -> str:
        return f"{place.owners[ref.var].names[Ref(ref.var)]}.{quoted_name(ref.attribute or '')}"

    def _collected(self, query: Query, place: _Place) -> Term:
        """The variable that lists a query's values."""
        column, name = self.variable(column_names(query)[0]), self.variable("listed")
        lines, kinds = self.query(query, [column])
        if self._portable:
            place.lists[name] = block("CALL", [block("CALL", lines), f"RETURN collect({column}) AS {name}"])
        else:
            place.lists[name] = f"WITH *, {block('COLLECT', lines)} AS {name}"
        return Term(name, kinds[0])

    def _constant(self, constant: Value, kind: Kind) -> Term:
        if (value := parameter(read_constant(constant, kind))) is None:
            return Term("null", kind)
        kind = "timestamp" if isinstance(value, datetime) else kind
        if self._portable and isinstance(value, datetime | time) and value.microsecond:
            raise Unsayable("parts of a second")
        form, sent = spelt(value)
        if self._inline:
            return Term(form.format(literal(sent)), kind)
        name = f"p{len(self.parameters)}"
        self.parameters[name] = sent
        return Term(form.format(f"${name}"), kind)


def _listed(expressions: Sequence[str], names: Sequence[str]) -> str:
    return ", ".join(f"{expression} AS {name}" for expression, name in zip(expressions, names, strict=True))
