"""Patterns and expressions, which hold each other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import NamedTuple, Protocol

from factloom.plans.constants import read_constant
from factloom.plans.plan import (
    TESTS,
    Call,
    Exists,
    Expression,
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
from factloom.plans.sparql import joins
from factloom.plans.sparql.frames import Frame
from factloom.plans.sparql.layout import Form, Layout
from factloom.plans.sparql.terms import NOTHING, NULL, Term, among, cast, constant, negated, operation, present, widest
from factloom.plans.sparql.text import Group, Step, Variables, bare, braced, optional_value
from factloom.plans.vocabulary import Kind

# A look-up with more matches than this, and than another has, is left to a filter.
_FEW = 100


class Selects(Protocol):
    """What a pattern needs of the renderer of whole queries, for those that are inside it."""

    layout: Layout
    variables: Variables

    def columns(self, query: Query) -> Sequence[Term]: ...
    def select(self, query: Query, names: Sequence[str], forms: Sequence[Form] = ()) -> str: ...


class _LookUp(NamedTuple):
    """A condition that equates a Ref with constants, and the RDF terms that those can be stored as."""

    condition: Expression
    ref: Ref
    terms: list[str]
    matches: float


@dataclass(frozen=True)
class Place:
    """One place in a plan: the variables that can be used there, and the groups that using them adds to."""

    selects: Selects
    scope: Scope
    top: Group
    """The plan's own group. A subquery is joined there, to be run once."""
    frames: Mapping[str, Frame] = field(default_factory=dict)
    """The frame that declares each variable."""
    around: tuple[Frame, ...] = ()
    """The frames that it is inside. The others are optional ones, whose variables may be null here."""
    in_exists: bool = False
    in_where: bool = False
    given: Mapping[Expression, Term] = field(default_factory=dict)
    """Keys and aggregates, or the values that a test is being tried on."""

    def matching(self, pattern: Pattern, frame: Frame) -> Place:
        """Fills the frame's group, and gives the place inside it."""
        frames = {**self.frames, **dict.fromkeys(frame.nodes, frame)}
        place = replace(self, scope=self.scope.inside(pattern), frames=frames, around=(*self.around, frame), given={})
        conditions = conjuncts(pattern.where)
        needed = (ref for condition in conditions for ref in joins.needed(condition))
        frame.required |= {ref for ref in needed if not place.scope.is_many_valued(ref)}
        joined, left = list[Ref](), []
        for condition in conditions:
            if refs := place._share_variable(condition, frame):
                joined += refs
            else:
                left.append(condition)
        place._add_nodes(pattern, frame)
        for ref in joined:
            place.term(ref)  # Using it adds its triple pattern.
        for link in pattern.links:
            frame.add_link(link, place._subject(link.subject), place._subject(link.object))
        conditions = place._look_up(left, frame)
        for part in pattern.optional:
            inner = place.frame(part, optional=True)
            inner.preferred = frame.preferred
            frame.group.optional.append(inner.group)
            place = replace(place, frames=place.matching(part, inner).frames)
        tester = replace(place, in_where=True)
        frame.group.filters += [tester.term(condition, "boolean", only_truth=True).text for condition in conditions]
        return place

    def frame(self, pattern: Pattern, optional: bool = False) -> Frame:
        return Frame(self.selects.layout, self.selects.variables, {node.var: node for node in pattern.nodes}, optional)

    def term(self, expression: Expression, kind: Kind = "any", only_truth: bool = False) -> Term:
        """An expression, whose constants are read as `kind`. With `only_truth`, false may stand for null."""
        if isinstance(expression, Value):
            return constant(read_constant(expression, kind), entity=kind == "entity")
        if expression in self.given:
            return self.given[expression]
        if isinstance(expression, Ref):
            frame = self.frames[expression.var]
            return frame.term(expression) if frame in self.around else replace(frame.term(expression), certain=False)
        if isinstance(expression, Exists):
            frame = self.frame(expression.exists)
            replace(self, in_exists=True).matching(expression.exists, frame)
            return Term(frame.group.exists(self._known()), "boolean", True)
        if isinstance(expression, Subquery):
            name = self.selects.variables.new(column_names(expression.query)[0])
            select = braced([self.selects.select(expression.query, [name])])
            self.top.steps.append(Step(braced([f"OPTIONAL {select}"]), subquery=True))
            return Term(name, self.selects.columns(expression.query)[0].form)
        if self.in_where and expression.op in TESTS and (refs := self.scope.many_valued(expression)):
            return self._for_any(expression, refs, only_truth)
        return self._call(expression, only_truth)

    def _call(self, call: Call, only_truth: bool) -> Term:
        kind = self.scope.operand_kind(call)
        if query := call.listed_query():
            return self._in_query(self.term(call.args[0], kind), query, only_truth)
        terms = [self.term(value, kind, only_truth and call.op in ("and", "or")) for value in call.values()]
        if call.op == "in":
            return among(terms[0], [term for term in terms[1:] if term.text != NULL])
        if call.op == "if":
            terms.insert(0, self.term(call.args[0], "boolean", only_truth=True))
        return operation(call.op, terms)

    def _for_any(self, test: Call, refs: Sequence[Ref], only_truth: bool) -> Term:
        """A test that holds if it does for any of the values of these many-valued attributes."""
        group, given = Group(), dict(self.given)
        # A null is not in an empty query, where most tests of it are null.
        needed = joins.needed(test) if only_truth or not isinstance(test.args[-1], Subquery) else set()
        for ref in refs:
            variable = self.selects.variables.new(f"{ref.var} {ref.attribute}")
            triple, conditions, term = self.frames[ref.var].value(self._subject(ref.var), ref.attribute or "", variable)
            if ref in needed or test.args == (ref,):
                group.steps.append(Step(triple))
                group.filters += conditions
            else:
                group.values.append(optional_value(triple, conditions))
            given[ref] = term if ref in needed else replace(term, certain=False)
        if test.op == "is_null" and test.args == tuple(refs):
            return Term(negated(group.exists(self._known())), "boolean", True)
        tried = replace(self, in_exists=True, given=given)._call(test, only_truth).text
        true, false = (
            replace(group, filters=[*group.filters, t]).exists(self._known()) for t in (tried, negated(tried))
        )
        if only_truth or tried == "false":
            return Term(true, "boolean", True)
        return Term(f"IF({true}, true, IF({false}, false, {NULL}))", "boolean")

    def _in_query(self, tested: Term, query: Query, only_truth: bool) -> Term:
        new = self.selects.variables.new
        form = widest([tested, self.selects.columns(query)[0]])
        tested = cast(tested, form)
        value = new(column_names(query)[0])
        listed = [braced([self.selects.select(query, [value], [form])]), f"FILTER(BOUND({value}))"]
        if self.in_exists or len(self.around) > 1:
            found = f"EXISTS {braced([*listed, f'FILTER({value} = {tested.text})'])}"
        else:
            # A left join runs the query once, where EXISTS would run it for every match.
            key, flag = new("sought"), new("found")
            keys = f"SELECT DISTINCT (COALESCE({value}, {NOTHING}) AS {key}) (true AS {flag}) WHERE {braced(listed)}"
            self.top.bindings += [
                f"BIND(COALESCE({bare(tested.text)}, {NOTHING}) AS {key})",
                f"OPTIONAL {braced([keys])}",
            ]
            found = f"BOUND({flag})"
        if only_truth or tested.certain:
            return Term(found, "boolean", True)
        size = new("listed")
        self.top.steps.append(Step(braced([f"SELECT (COUNT(*) AS {size}) WHERE {braced(listed)}"]), subquery=True))
        return Term(f"IF({present(tested)} || {size} = 0, {found}, {NULL})", "boolean")

    def _add_nodes(self, pattern: Pattern, frame: Frame) -> None:
        for node in pattern.nodes:
            if isinstance(node, Node):
                frame.add_class(node, pattern.links)
            else:
                self._add_rows(node, frame)

    def _add_rows(self, rows: Rows, frame: Frame) -> None:
        names, after = [], []
        for name, column in zip(column_names(rows.query), self.selects.columns(rows.query), strict=True):
            ref = Ref(rows.var, name)
            is_joined = ref in frame.names
            variable = frame.name(ref)
            frame.terms[ref] = Term(variable, column.form, column.certain or is_joined)
            if is_joined and not column.certain:
                nullable = self.selects.variables.new(name)
                names.append(nullable)
                # COALESCE tells Oxigraph that the variable is bound, and so can be looked up.
                after += [f"FILTER(BOUND({nullable}))", f"BIND(COALESCE({nullable}, 0) AS {variable})"]
            else:
                names.append(variable)
        select = braced([self.selects.select(rows.query, names)])
        few = isinstance(rows.query, Plan) and (rows.query.limit or inf) <= _FEW
        frame.group.steps.append(Step(braced([select, *after]) if after else select, 0, subquery=True, leads=not few))

    def _share_variable(self, condition: Expression, frame: Frame) -> tuple[Ref, Ref] | None:
        """Two Refs that must be equal become one variable, so that the store joins on it."""
        if not (isinstance(condition, Call) and condition.op == "="):
            return None
        first, second = condition.args
        if not (isinstance(first, Ref) and isinstance(second, Ref)) or first == second:
            return None
        if self._plain_form(first) in (None, "any") or self._plain_form(first) != self._plain_form(second):
            return None
        for own, other in ((first, second), (second, first)):
            if own.var not in frame.nodes or own in frame.names:
                continue
            if other.var not in frame.nodes and not self.term(other).certain:
                continue
            name = self.frames[other.var].name(other)
            # A query cannot give two of its columns one name.
            siblings = (variable for ref, variable in frame.names.items() if ref.var == own.var)
            if not (isinstance(frame.nodes[own.var], Rows) and name in siblings):
                frame.names[own] = name
                return first, second
        return None

    def _plain_form(self, ref: Ref) -> Form | None:
        """Its form, if its value is simply that of a variable in a triple pattern or subquery."""
        node = self.scope.variables[ref.var]
        if self.frames.get(ref.var) not in self.around:
            return None
        if isinstance(node, Rows):
            # Inside EXISTS, a bound variable would reach into the subquery and change what its limit keeps.
            columns = dict(zip(column_names(node.query), self.selects.columns(node.query), strict=True))
            return None if self.in_exists else columns[ref.attribute or ""].form
        return None if node.iri and not ref.attribute else joins.stored_form(ref, self.scope, self.selects.layout)

    def _look_up(self, conditions: Sequence[Expression], frame: Frame) -> list[Expression]:
        """Turn tests against constants into look-ups. Returns the conditions that are left to test."""
        layout = self.selects.layout
        look_ups, left = [], []
        for condition in conditions:
            ref, terms = joins.sought(condition, self.scope, layout) or (None, [])
            if ref and ref.var in frame.nodes and frame.subject(ref.var).startswith("?"):
                sharing = layout.properties[ref.attribute].sharing if ref.attribute else 1
                look_ups.append(_LookUp(condition, ref, terms, sharing * len(terms)))
            else:
                left.append(condition)
        starts = [step.matches for step in frame.group.steps if step.matches]
        fewest = min(starts + [look_up.matches for look_up in look_ups], default=inf)
        for condition, ref, terms, matches in look_ups:
            if len(terms) > 1 and matches > max(fewest, _FEW):
                left.append(condition)
            elif ref.attribute is None:
                frame.group.steps.append(Step(f"VALUES {frame.name(ref)} {{ {' '.join(terms)} }}", matches))
            else:
                may_repeat = self.scope.is_many_valued(ref) and not self.in_exists
                frame.add_look_up(ref.var, ref.attribute, terms, may_repeat)
        return left

    def _subject(self, var: str) -> str:
        frame = self.frames[var]
        return frame.subject(var) if frame in self.around else frame.subject_outside(var)

    def _known(self) -> set[str]:
        return {name for frame in self.frames.values() for name in frame.known()}
