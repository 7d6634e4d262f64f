"""Whole queries: their columns, groups, order and combinations."""

from collections.abc import Sequence
from dataclasses import replace

from factloom.plans.plan import (
    AGGREGATES,
    Call,
    Combination,
    Expression,
    Plan,
    Query,
    Ref,
    Subquery,
    column_names,
    parts,
)
from factloom.plans.scope import Scope
from factloom.plans.sparql.joins import from_the_extreme, with_semi_joins
from factloom.plans.sparql.layout import Form, Layout
from factloom.plans.sparql.patterns import Place
from factloom.plans.sparql.terms import NULL, Term, aggregate, cast, negated, present, widest
from factloom.plans.sparql.text import Group, Step, Variables, bare, braced, with_prefixes
from factloom.plans.vocabulary import Vocabulary


def render_sparql(query: Query, vocabulary: Vocabulary, layout: Layout) -> str:
    selects = _Selects(vocabulary, layout, {})
    names = [selects.variables.new(name) for name in column_names(query)]
    return with_prefixes(selects.select(query, names), layout.prefixes)


class _Selects:
    """No two variables of a query share a name unless they are to be joined."""

    def __init__(self, vocabulary: Vocabulary, layout: Layout, columns: dict[Query, Sequence[Term]]) -> None:
        self.layout = layout
        self.variables = Variables()
        self._vocabulary = vocabulary
        self._columns = columns

    def columns(self, query: Query) -> Sequence[Term]:
        """Their forms, and whether they can be null. Finding that out is a trial rendering."""
        if query not in self._columns:
            if isinstance(query, Plan):
                trial = _Selects(self._vocabulary, self.layout, self._columns)
                self._columns[query] = trial._plan(query, list(map(trial.variables.new, column_names(query))), ())[1]
            else:
                across = zip(*map(self.columns, query.queries), strict=True)
                self._columns[query] = [Term("", widest(one), all(t.certain for t in one)) for one in across]
        return self._columns[query]

    def select(self, query: Query, names: Sequence[str], forms: Sequence[Form] = ()) -> str:
        if isinstance(query, Plan):
            return self._plan(query, names, forms)[0]
        return self._combination(query, names, forms or [column.form for column in self.columns(query)])

    def _combination(self, query: Combination, names: Sequence[str], forms: Sequence[Form]) -> str:
        selects, listed = [braced([self.select(part, names, forms)]) for part in query.queries], " ".join(names)
        if query.combine == "union":
            return f"SELECT DISTINCT {listed} WHERE {braced([_union(selects)])}"
        # A join or MINUS would let a null match any value.
        part = self.variables.new("part")
        marked = [braced([select, f"BIND({number} AS {part})"]) for number, select in enumerate(selects, 1)]
        kept = f"MAX({part}) = 1" if query.combine == "except" else f"COUNT(DISTINCT {part}) = {len(selects)}"
        return f"SELECT {listed} WHERE {braced([_union(marked)])}\nGROUP BY {listed}\nHAVING({kept})"

    def _plan(self, plan: Plan, names: Sequence[str], forms: Sequence[Form]) -> tuple[str, list[Term]]:
        scope = Scope(self._vocabulary)
        converted = (
            {name for name, form, c in zip(names, forms, self.columns(plan), strict=True) if form != c.form}
            if forms
            else set()
        )
        plan = from_the_extreme(plan, scope.inside(plan), self.layout)
        plan = with_semi_joins(plan, scope.inside(plan), self.layout, lambda query: self.columns(query)[0].form)
        start = Place(self, scope, Group())
        frame = start.frame(plan)
        frame.group = start.top
        selected = zip((column.value for column in plan.select), names, strict=True)
        frame.preferred = {ref: name for ref, name in selected if isinstance(ref, Ref) and name not in converted}
        place, clauses = start.matching(plan, frame), list[str]()
        if plan.is_grouped():
            place, clauses = self._grouped(plan, place)
        terms = [place.term(column.value) for column in plan.select]
        terms = [cast(term, form) for term, form in zip(terms, forms, strict=True)] if forms else terms
        listed = (n if t.text == n else f"({bare(t.text)} AS {n})" for t, n in zip(terms, names, strict=True))
        named = {c.value: replace(t, text=n) for c, t, n in zip(plan.select, terms, names, strict=True)}
        keys = [_ordered(named.get(order.by) or place.term(order.by), order.descending) for order in plan.order_by]
        clauses += [f"ORDER BY {' '.join(keys)}"] * bool(keys)
        clauses += [f"LIMIT {plan.limit}"] * (plan.limit is not None) + [f"OFFSET {plan.offset:d}"] * bool(plan.offset)
        whole = plan.limit is None or plan.is_grouped() or bool(plan.order_by or plan.where)
        head = f"SELECT {'DISTINCT ' * plan.distinct}{' '.join(listed)} WHERE {braced(place.top.lines(whole))}"
        return "\n".join([head, *clauses]), terms

    def _grouped(self, plan: Plan, matches: Place) -> tuple[Place, list[str]]:
        """The place after grouping, and the clauses that follow its group."""
        keys = {key: self._bound(matches.term(key), matches.top, "key") for key in plan.group_keys()}
        used = [part for output in plan.outputs() for part in parts(output, into_aggregates=False)]
        calls = dict.fromkeys(part for part in used if isinstance(part, Call) and part.op in AGGREGATES)
        totals: dict[Expression, Term] = {call: self._aggregate(call, matches, bool(keys)) for call in calls}
        listed = " ".join(dict.fromkeys(term.text for term in keys.values()))
        clauses = [f"GROUP BY {listed}"] * bool(keys)
        if (keys or totals) and not any(isinstance(part, Subquery) for part in used):
            place = replace(matches, given=keys | totals)
            having = [plan.having] if plan.having else []
            return place, clauses + [f"HAVING({bare(place.term(test, 'boolean').text)})" for test in having]
        # A subquery has its value even when there are no matches, so it is joined after grouping.
        named = {call: replace(term, text=self.variables.new("total")) for call, term in totals.items()}
        listed += "".join(f" ({bare(totals[call].text)} AS {term.text})" for call, term in named.items())
        listed = listed.strip() or f"(COUNT(*) AS {self.variables.new('matches')})"
        groups = braced([f"SELECT {listed} WHERE {braced(matches.top.lines(whole=True))}", *clauses])
        place = replace(matches, top=Group([Step(groups)]), given=keys | named)
        if plan.having:
            place.top.filters.append(place.term(plan.having, "boolean").text)
        return place, []

    def _aggregate(self, call: Call, matches: Place, grouped: bool) -> Term:
        if not call.args:
            return Term("COUNT(*)", "integer", True)
        term = matches.term(call.args[0], "number" if call.op in ("sum", "avg") else "any")
        if call.op in ("sum", "avg") and term.form == "any":
            term = Term(f"IF(isNumeric({term.text}), {term.text}, {NULL})", "any")
        return aggregate(call.op, self._bound(term, matches.top, "value"), grouped)

    def _bound(self, term: Term, group: Group, wanted: str) -> Term:
        if term.is_variable:
            return term
        name = self.variables.new(wanted)
        group.bindings.append(f"BIND({bare(term.text)} AS {name})")
        return replace(term, text=name)


def _union(groups: Sequence[str]) -> str:
    return "\nUNION\n".join(groups)


def _ordered(term: Term, descending: bool) -> str:
    """SPARQL puts nulls first when ascending."""
    if descending:
        return f"DESC({bare(term.text)})"
    key = term.text if term.is_variable else f"ASC({bare(term.text)})"
    return key if term.certain else f"{negated(present(term))} {key}"
