"""Whole queries: their columns, groups, order and combinations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from factloom.plans.plan import Call, Combination, Expression, Plan, Query, Ref, Subquery, column_names
from factloom.plans.scope import Scope
from factloom.plans.sparql.joins import from_the_extreme, with_semi_joins
from factloom.plans.sparql.layout import Form, Layout
from factloom.plans.sparql.patterns import Place
from factloom.plans.sparql.terms import NULL, Term, aggregate, cast, negated, present, widest
from factloom.plans.sparql.text import Group, Step, Variables, bare, braced, with_prefixes
from factloom.plans.vocabulary import Vocabulary


def render_sparql(query: Query, vocabulary: Vocabulary, layout: Layout) -> str:
    """The SELECT for a checked plan."""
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
        """The forms of a query's columns, and whether they can be null. Finding that out is a trial rendering."""
        if query not in self._columns:
            if isinstance(query, Plan):
                trial = _Selects(self._vocabulary, self.layout, self._columns)
                names = [trial.variables.new(name) for name in column_names(query)]
                _, self._columns[query] = trial._plan(query, names, ())
            else:
                across = zip(*map(self.columns, query.queries), strict=True)
                self._columns[query] = [Term("", widest(terms), all(t.certain for t in terms)) for terms in across]
        return self._columns[query]

    def select(self, query: Query, names: Sequence[str], forms: Sequence[Form] = ()) -> str:
        """A SELECT whose columns are the variables `names`, cast to `forms` if those are given."""
        if isinstance(query, Plan):
            return self._plan(query, names, forms)[0]
        return self._combination(query, names, forms or [column.form for column in self.columns(query)])

    def _combination(self, query: Combination, names: Sequence[str], forms: Sequence[Form]) -> str:
        selects = [braced([self.select(part, names, forms)]) for part in query.queries]
        listed = " ".join(names)
        if query.combine == "union":
            return f"SELECT DISTINCT {listed} WHERE {braced([_union(selects)])}"
        # A join or MINUS would let a null match any value.
        part = self.variables.new("part")
        marked = [braced([select, f"BIND({number} AS {part})"]) for number, select in enumerate(selects, 1)]
        kept = f"MAX({part}) = 1" if query.combine == "except" else f"COUNT(DISTINCT {part}) = {len(selects)}"
        return f"SELECT {listed} WHERE {braced([_union(marked)])}\nGROUP BY {listed}\nHAVING({kept})"

    def _plan(self, plan: Plan, names: Sequence[str], forms: Sequence[Form]) -> tuple[str, list[Term]]:
        """Its SELECT, and the terms of its columns."""
        # A column that is selected as it is stored needs no variable of its own.
        as_stored = {
            column.value: names[index]
            for index, column in enumerate(plan.select)
            if isinstance(column.value, Ref) and (not forms or forms[index] == self.columns(plan)[index].form)
        }
        scope = Scope(self._vocabulary)
        plan = from_the_extreme(plan, scope.inside(plan), self.layout)
        plan = with_semi_joins(plan, scope.inside(plan), self.layout, lambda query: self.columns(query)[0].form)
        start = Place(self, scope, Group())
        place = start.matching(plan, replace(start.frame(plan), group=start.top, preferred=as_stored))
        grouping: list[str] = []
        if plan.is_grouped():
            place, grouping = self._grouped(plan, place)

        terms = [place.term(column.value) for column in plan.select]
        if forms:
            terms = [cast(term, form) for term, form in zip(terms, forms, strict=True)]
        listed, selected = [], {}
        for column, term, name in zip(plan.select, terms, names, strict=True):
            listed.append(name if term.text == name else f"({bare(term.text)} AS {name})")
            selected[column.value] = replace(term, text=name)
        cutting = _order_and_cut(plan, place, selected)

        whole = plan.limit is None or plan.is_grouped() or bool(plan.order_by or plan.where)
        head = f"SELECT {'DISTINCT ' * plan.distinct}{' '.join(listed)} WHERE {braced(place.top.lines(whole))}"
        return "\n".join([head, *grouping, *cutting]), terms

    def _grouped(self, plan: Plan, matches: Place) -> tuple[Place, list[str]]:
        """The place after grouping, and the clauses that follow its group."""
        keys = {key: self._bound(matches.term(key), matches.top, "key") for key in plan.group_keys()}
        totals: dict[Expression, Term] = {
            call: self._aggregate(call, matches, bool(keys)) for call in plan.aggregates()
        }
        listed = " ".join(dict.fromkeys(term.text for term in keys.values()))
        clauses = [f"GROUP BY {listed}"] if keys else []
        if (keys or totals) and not any(isinstance(part, Subquery) for part in plan.output_parts()):
            place = replace(matches, given=keys | totals)
            if plan.having:
                clauses.append(f"HAVING({bare(place.term(plan.having, 'boolean').text)})")
            return place, clauses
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


def _order_and_cut(plan: Plan, place: Place, selected: Mapping[Expression, Term]) -> list[str]:
    keys = [_ordered(selected.get(order.by) or place.term(order.by), order.descending) for order in plan.order_by]
    clauses = [f"ORDER BY {' '.join(keys)}"] if keys else []
    if plan.limit is not None:
        clauses.append(f"LIMIT {plan.limit:d}")
    if plan.offset:
        clauses.append(f"OFFSET {plan.offset:d}")
    return clauses


def _ordered(term: Term, descending: bool) -> str:
    """SPARQL puts nulls first when ascending."""
    if descending:
        return f"DESC({bare(term.text)})"
    key = term.text if term.is_variable else f"ASC({bare(term.text)})"
    return key if term.certain else f"{negated(present(term))} {key}"
