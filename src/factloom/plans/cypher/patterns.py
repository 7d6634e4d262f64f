"""Patterns and expressions, which hold each other."""

import re
from abc import ABC, abstractmethod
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
    Exists,
    Expression,
    Link,
    Node,
    Pattern,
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
class Place:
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


class PatternRenderer(ABC):
    """Writes all of a query but its columns, groups and order. No two of its variables share a name."""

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

    @abstractmethod
    def query(self, query: Query, names: Sequence[str]) -> tuple[list[str], list[Kind]]:
        """The lines of a query that returns the variables `names`, and the kinds of those."""

    def _pattern(self, pattern: Pattern, around: Place) -> tuple[Place, Clauses]:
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

    def _node(self, var: str, place: Place, unwritten: dict[str, Node]) -> str:
        """Its labels are written where it first appears."""
        text = place.owners[var].names[Ref(var)]
        if node := unwritten.pop(var, None):
            text += f":{quoted_name(node.of)}" if node.of else ""
            text += self._within
            if node.iri is not None:
                text += f":{RESOURCE} {{{IRI}: {self._term(Value(node.iri), place, 'entity').text}}}"
        return f"({text})"

    def _link(self, link: Link, ends: Sequence[str], place: Place, clauses: Clauses) -> None:
        subject, object = (place.owners[var].names[Ref(var)] for var in (link.subject, link.object))
        type, is_path = quoted_name(link.relation), link.transitive
        if link.relation == from_ontology.SUBCLASS_OF.id:
            type, is_path = layout.SUBCLASS_OF, True
            clauses.conditions.append(f"{subject} <> {object}")
        clauses.matched.append(f"{ends[0]}-[:{type}{'*' * is_path}]->{ends[1]}")
        clauses.types.append(type)
        clauses.has_paths |= is_path

    def _term(self, expression: Expression, place: Place, kind: Kind = "any") -> Term:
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

    def _for_any(self, test: Call, refs: Sequence[Ref], place: Place) -> Term:
        """A test that holds if it does for any of the values of these many-valued attributes."""
        each = {ref: Term(self.variable(f"each {ref.attribute}"), place.scope.kind(ref)) for ref in refs}
        text = self._call(test, replace(place, given=dict([*place.given.items(), *each.items()]))).text
        for ref, term in each.items():
            text = f"any({term.text} IN coalesce({self._property(ref, place)}, [null]) WHERE {text})"
        return Term(text, "boolean")

    def _exists(self, pattern: Pattern, place: Place) -> str:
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

    def _call(self, call: Call, place: Place) -> Term:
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

    def _ref(self, ref: Ref, place: Place) -> Term:
        owner, kind = place.owners[ref.var], place.scope.kind(ref)
        if ref.attribute is None:
            return Term(f"{owner.names[ref]}.{IRI}", kind)
        if ref not in owner.names and place.scope.is_many_valued(ref):
            owner.names[ref] = self.variable(f"{ref.var} {ref.attribute}")
            owner.later.append(f"UNWIND coalesce({self._property(ref, place)}, [null]) AS {owner.names[ref]}")
        text = owner.names.get(ref) or self._property(ref, place)
        return Term(text, self._kinds.get(text, kind))

    def _property(self, ref: Ref, place: Place) -> str:
        return f"{place.owners[ref.var].names[Ref(ref.var)]}.{quoted_name(ref.attribute or '')}"

    def _collected(self, query: Query, place: Place) -> Term:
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
