"""From a sketch whose things are joined to a plan: what is shown, grouped, sorted and cut."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from factloom.plans.plan import (
    Column,
    Combination,
    Exists,
    Expression,
    Order,
    Pattern,
    Plan,
    Query,
    Ref,
    Rows,
    Subquery,
    all_of,
    call,
)
from factloom.plans.vocabulary import Attribute, unique_name
from factloom.questions.builtin.conditions import as_number, contradicts
from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.patterns import Tree
from factloom.questions.builtin.sketch import Fact, Measure, Sketch, Thing, applied

_HEADINGS = {"avg": "average", "sum": "total", "min": "lowest", "max": "highest", "count_distinct": "number of"}


class Assembler:
    def __init__(self, sketch: Sketch, lexicon: Lexicon, samples: Callable[[Attribute], Sequence[object]]) -> None:
        self._sketch, self._lexicon, self._samples = sketch, lexicon, samples
        plain = [output for output in sketch.outputs if not output.aggregate]
        # What is grouped by is shown, unless something else already shows that thing.
        shown = [g for g in sketch.groups if g.attribute or all(g.thing is not output.thing for output in plain)]
        self._outputs = list({o[:3]: o for o in [*shown, *sketch.outputs]}.values())
        self._ranks = [*filter(None, [sketch.best]), *sketch.order]
        self._tested = [*(one.measure for one in sketch.thresholds), *(rank.measure for rank in self._ranks)]
        self._measures = [*self._outputs, *sketch.groups, *self._tested]
        self._aggregates = [measure for measure in self._measures if measure.aggregate]
        if sketch.yes_or_no == bool(self._measures) and not (sketch.thresholds and not self._outputs):
            raise Unreadable(why="I could not tell what the question asks for.")
        if not (self._outputs or sketch.yes_or_no) or (sketch.limit is not None and sketch.limit < 1):
            raise Unreadable(why="I could not tell what the question asks for.")
        self._keys = self._group_keys()
        first = [*self._keys, *self._outputs, Measure(min(sketch.things, key=lambda thing: thing.at))][0].thing
        self._tree = Tree(sketch, first, lexicon)
        self._own = self._tree.span([first, *(measure.thing for measure in [*self._measures, *self._keys])])

    def query(self) -> Query:
        facts = self._sketch.facts
        for first, second in combinations(facts, 2):
            joints = {tag for at, tag in self._sketch.connectives.items() if first.at < at < second.at}
            denied = self._sketch.connectives.get(first.at - 1) == "n" or joints & {*"n|"}
            if first.thing in self._own and contradicts(first.condition, second.condition) and not denied:
                if (
                    (first.thing.named
                    and len(self._own) == 1)
                    or self._aggregates
                    or self._ranks
                    or self._sketch.yes_or_no
                ):
                    raise Unreadable(why='Nothing can meet both conditions. Did you mean "or"?')
                halves = ([fact for fact in facts if fact is not other] for other in (second, first))
                return Combination("intersect", tuple(map(self._plan, halves)))
        plan = self._plan(facts)
        if self._sketch.yes_or_no:
            found = Pattern(nodes=plan.nodes, links=plan.links, where=plan.where)
            return Plan(
                select=(Column("answer", Exists(Pattern(nodes=(Rows("found", plan),)) if plan.having else found)),)
            )
        return plan

    def _group_keys(self) -> list[Measure]:
        if not self._aggregates:
            if self._sketch.groups:
                raise Unreadable(why='I could not tell what is wanted for "each".')
            return []
        counted = {measure.thing for measure in self._aggregates}
        if len(counted) > 1 and any(measure.aggregate in ("sum", "avg") for measure in self._aggregates):
            raise Unreadable(why="I cannot add up one thing while counting another. Ask for one at a time.")
        keys = list(self._sketch.groups)
        for output in self._outputs:
            if not output.aggregate and all(output[:2] != key[:2] for key in keys):
                whole = output.thing.said and output.thing not in counted
                keys.append(Measure(output.thing) if whole and not self._sketch.groups else output)
        for measure in (measure for measure in self._tested if measure.aggregate):
            before = [
                thing
                for thing in self._sketch.things
                if thing.at < measure.at and thing is not measure.thing and not self._lexicon.links(thing.classes)
            ]
            holder = max((thing for thing in before if thing.said or not keys), key=lambda t: t.at, default=None)
            if holder and not keys:
                keys.append(Measure(holder))
            if not keys or any(key[:2] == (measure.thing, None) for key in keys):
                raise Unreadable(why="I could not tell what is counted, and for what.")
            if holder and holder.said and not holder.named and all(key.thing is not holder for key in keys):
                self._sketch.doubt += 1
        return keys

    def _plan(self, facts: list[Fact]) -> Plan:
        sketch = self._sketch
        optional = self._optional()
        own = [thing for thing in self._own if thing not in optional]
        once = not self._aggregates and self._is_set()
        pattern = self._tree.pattern(own, facts, optional, repeats=once or sketch.yes_or_no or self._counts_only())
        alone = len(pattern.nodes) == 1 and not optional
        taken: set[str] = set()
        keys = [ref for key in self._keys for ref in ([key.ref] if key.attribute else [key.ref])]
        plan = Plan(
            nodes=pattern.nodes,
            links=pattern.links,
            optional=pattern.optional,
            where=pattern.where,
            select=tuple(
                Column(unique_name(name, taken), value)
                for output in self._outputs or self._keys
                for name, value in self._columns(output, alone)
            ),
            distinct=once,
            group_by=tuple(dict.fromkeys(keys)),
            having=all_of(*(applied(one.test, self._value(one.measure, alone)) for one in sketch.thresholds)),
        )
        return self._counted(self._ranked(plan, alone))

    def _ranked(self, plan: Plan, alone: bool) -> Plan:
        sketch, best = self._sketch, self._sketch.best
        order = [Order(self._sorted_by(rank.measure, alone), rank.descending) for rank in self._ranks]
        if best and (best.measure.thing.named or (sketch.groups and not best.measure.aggregate) or sketch.yes_or_no):
            raise Unreadable(why="I could not tell among which things to find the highest or lowest.")
        if sketch.limit and (not order or (best and sketch.order) or (self._aggregates and not self._keys)):
            raise Unreadable(why=f"I could not tell which {sketch.limit} are wanted.")
        limit = sketch.limit
        if best and not limit:
            # All that tie for first place are the answer.
            value = order[0].by
            if best.measure.aggregate in ("sum", "avg"):
                limit = 1
            elif best.measure.aggregate:
                first = replace(plan, select=(Column("best", value),), order_by=(order.pop(0),), limit=1)
                plan = replace(plan, having=all_of(plan.having, call("=", value, Subquery(first))))
            else:
                extreme = Column("best", call("max" if order.pop(0).descending else "min", value))
                first = replace(plan, select=(extreme,), distinct=False, group_by=(), having=None)
                plan = replace(plan, where=all_of(plan.where, call("=", value, Subquery(first))))
        selected = [column.value for column in plan.select]
        if plan.distinct and any(one.by not in selected for one in order):
            plan = replace(plan, distinct=False, group_by=tuple(dict.fromkeys([*selected, *(o.by for o in order)])))
        return replace(plan, order_by=tuple(order), limit=limit)

    def _counted(self, plan: Plan) -> Plan:
        """ "How many companies have more than two ships" counts the groups."""
        grouped = [key[:2] for key in self._keys]
        if not any(
            output.aggregate and (output[:2] in grouped or (output.thing, None) in grouped) for output in self._outputs
        ):
            return plan
        if len(self._outputs) > 1 or not (self._outputs[0].aggregate or "").startswith("count"):
            raise Unreadable(why="I could not tell what is counted, and for what.")
        groups = replace(plan, select=(Column("group", plan.group_by[0]),))
        return Plan(nodes=(Rows("groups", groups),), select=(Column(plan.select[0].name, call("count")),))

    def _optional(self) -> list[Thing]:
        """Having none at all is having fewer."""
        few = [one.measure for one in self._sketch.thresholds if one.test.op[0] == "<"]
        few += (
            [best.measure]
            if (best := self._sketch.best) and not best.descending and "f" not in self._sketch.tags
            else []
        )
        needed = self._tree.span(key.thing for key in self._keys)
        return self._tree.span((measure.thing for measure in few if measure.aggregate == "count"), needed)

    def _counts_only(self) -> bool:
        counts = all((measure.aggregate or "").startswith("count") for measure in self._aggregates)
        return bool(self._aggregates) and counts and not self._lexicon.vocabulary.tables

    def _is_set(self) -> bool:
        """Whether each row is wanted once: "which countries" is, and "the countries of the ships" is not."""
        sketch, outputs = self._sketch, self._outputs
        if sketch.yes_or_no:
            return False
        if all(output.attribute is None for output in outputs) and not self._lexicon.vocabulary.tables:
            return True
        unowned = len(outputs) == 1 and outputs[0].attribute and not outputs[0].thing.said
        return (
            sketch.distinct
            or bool(unowned and not self._ranks)
            or bool(
                sketch.best and not sketch.limit and len(outputs) == 1 and outputs[0][:2] == sketch.best.measure[:2]
            )
        )

    def _columns(self, output: Measure, alone: bool) -> list[tuple[str, Expression]]:
        classes = [self._lexicon.vocabulary.classes[id] for id in sorted(output.thing.classes)]
        label = output.attribute.label if output.attribute else classes[-1].label.lower() if classes else "thing"
        if output.aggregate:
            name = f"{_HEADINGS[output.aggregate]} {label}" if output.attribute else "count"
            return [(name, self._value(output, alone))]
        if output.attribute or not self._lexicon.vocabulary.tables:
            return [(label, output.ref)]
        lexicon, table = self._lexicon, classes[0].id
        shown = lexicon.names_of(table) or lexicon.key_of(table) or lexicon.attributes_of(table)
        return [(attribute.label, Ref(output.thing.var, attribute.id)) for attribute in shown]

    def _value(self, measure: Measure, alone: bool) -> Expression:
        if measure.attribute is None:
            return (
                measure.ref
                if not measure.aggregate
                else call("count")
                if alone
                else call("count_distinct", measure.ref)
            )
        if measure.aggregate in (None, "count_distinct"):
            return call("count_distinct", measure.ref) if measure.aggregate else measure.ref
        number = as_number(measure.ref, measure.attribute, self._samples(measure.attribute))
        if number is None and (measure.aggregate in ("sum", "avg") or measure.attribute.kind == "text"):
            raise Unreadable(why=f"The values of {measure.attribute.label} are not numbers.")
        return call(measure.aggregate or "sum", number or measure.ref)

    def _sorted_by(self, measure: Measure, alone: bool) -> Expression:
        if measure.aggregate:
            return self._value(measure, alone)
        if measure.attribute is None:
            tables = self._lexicon.vocabulary.tables
            return self._columns(measure, alone)[0][1] if tables else Ref(measure.thing.var, "label")
        number = as_number(measure.ref, measure.attribute, self._samples(measure.attribute))
        if (
            number is None
            and measure.attribute.kind == "text"
            and self._sketch.best
            and self._sketch.best.measure is measure
        ):
            raise Unreadable(why=f"The values of {measure.attribute.label} are not numbers or dates.")
        return number or measure.ref
