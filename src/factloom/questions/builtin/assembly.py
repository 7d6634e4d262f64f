"""From a sketch whose things are joined to a plan: what is shown, grouped, sorted and cut."""

from dataclasses import replace
from itertools import combinations

import regex

from factloom.plans.plan import Column, Combination, Expression, Order, Plan, Query, Ref, Rows, Value, all_of, call
from factloom.plans.vocabulary import unique_name
from factloom.questions.builtin.conditions import as_number, contradicts
from factloom.questions.builtin.items import Ambiguous, Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.parse import Samples
from factloom.questions.builtin.patterns import Tree
from factloom.questions.builtin.sketch import Fact, Measure, Rank, Sketch, Thing
from factloom.questions.builtin.wrapping import best_of_each, whether, with_ties

_HEADINGS = {"avg": "average", "sum": "total", "min": "lowest", "max": "highest", "count_distinct": "number of"}
_UNCLEAR_COUNT = "I could not tell what is counted, and for what."


class Assembler:
    def __init__(self, sketch: Sketch, lexicon: Lexicon, samples: Samples) -> None:
        self._sketch, self._lexicon, self._samples = sketch, lexicon, samples
        self._tables = lexicon.vocabulary.tables
        # What is grouped by is shown, unless an attribute already shows that thing.
        described = {output.thing for output in sketch.outputs if not output.aggregate}
        shown = [group for group in sketch.groups if group.attribute or group.thing not in described]
        self._outputs = list({output._replace(at=0): output for output in [*shown, *sketch.outputs]}.values())
        self._ranks = [*filter(None, [sketch.best]), *(Rank(one, sketch.descending) for one in sketch.order)]
        self._tested = [one.measure for one in sketch.thresholds] + [rank.measure for rank in self._ranks]
        measures = [*self._outputs, *sketch.groups, *self._tested]
        self._aggregates = [measure for measure in measures if measure.aggregate]
        if sketch.yes_or_no == bool(self._outputs) or (sketch.yes_or_no and self._ranks):
            raise Unreadable(why="I could not tell what the question asks for.")
        self._keys = self._group_keys()
        root = [one.thing for one in (*self._keys, *self._outputs)] or [min(sketch.things, key=lambda t: t.at)]
        self._tree = Tree(sketch, root[0], lexicon)
        self._own = self._tree.span([*root, *(measure.thing for measure in measures)])
        self._check_groups()

    def query(self) -> Query:
        sketch = self._sketch
        added = [one.thing for one in self._aggregates if one.aggregate in ("sum", "avg") and not one.thing.said]
        sharing = [edge.subject for edge in sketch.edges if edge.object in added and edge.relation.single]
        if any(thing.said and thing not in self._own for thing in sharing):
            # "The total price of the orders" may take a product's price once, or once for each order.
            raise Unreadable(why="I could not tell how often each value counts. Say whose values to add up.")
        for first, second in combinations(sketch.facts, 2):
            joints = {*sketch.joints(first.at - 2, second.at)}
            if first.thing in self._own and contradicts(first.condition, second.condition) and joints <= {"&"}:
                # "Countries with ports deeper than 12 and shallower than 8" speaks of two ports.
                if self._tested or self._aggregates or not any(one.attribute for one in self._outputs):
                    raise Ambiguous(why='Nothing can meet both conditions. Did you mean "or"?')
                halves = ([fact for fact in sketch.facts if fact is not other] for other in (second, first))
                return Combination("intersect", tuple(map(self._plan, halves)))
        denials = [at for at, tag in sketch.connectives.items() if tag == "n"]
        if denials and self._is_about_values(denials[0]):
            # A country has no deep port only if that is true of all its rows.
            if self._aggregates or self._tested or max(sketch.connectives) > denials[0]:
                raise Unreadable(why='I could not tell what "not" applies to.')
            del sketch.connectives[denials[0]]
            halves = ([fact for fact in sketch.facts if (fact.at > denials[0]) == after] for after in (False, True))
            return Combination("except", tuple(map(self._plan, halves)))
        plan = self._plan(sketch.facts)
        return whether(plan) if sketch.yes_or_no else plan

    def _is_about_values(self, at: int) -> bool:
        """Whether the subject, up to this place, is a value that several things may share."""
        if len(self._outputs) != 1 or (attribute := self._outputs[0].attribute) is None:
            return False
        thing = self._outputs[0].thing
        named = any(attribute in self._lexicon.names_of(id) for id in thing.classes)
        counted = self._outputs[0].aggregate in (None, "count_distinct")
        subject = thing.said and thing.at < at and self._outputs[0].at != thing.at + 1
        return counted and not (attribute.identifies or named or subject)

    def _group_keys(self) -> list[Measure]:
        sketch, counted = self._sketch, {measure.thing for measure in self._aggregates}
        if not counted and sketch.groups and not sketch.best:
            raise Unreadable(why='I could not tell what is wanted for "each".')
        if len(counted) > 1 and any(measure.aggregate in ("sum", "avg") for measure in self._aggregates):
            raise Unreadable(why="I cannot add up one thing while counting another. Ask for one at a time.")
        keys = list(sketch.groups)
        for output in self._outputs if counted else ():
            if not output.aggregate and all(output[:2] != key[:2] for key in keys):
                whole = output.thing.said and output.thing not in counted and not (sketch.groups or sketch.by_value)
                keys.append(Measure(output.thing) if whole else output)
        extreme = all(measure.aggregate in ("min", "max") for measure in self._aggregates)
        if keys and extreme and not (sketch.groups or sketch.distinct) and {key.thing for key in keys} <= counted:
            raise Unreadable(why='I could not tell whether that is wanted once, or "for each".')
        for measure in (measure for measure in self._tested if measure.aggregate):
            # The holder is the company in "the company with the most ships".
            before = [thing for thing in sketch.things if thing.at < measure.at and thing is not measure.thing]
            holders = [thing for thing in before if (thing.said or not keys) and not self._lexicon.links(thing.classes)]
            holder = max(holders, key=lambda thing: thing.at, default=None)
            keys = keys or [Measure(holder)] if holder else keys
            if not keys or any(key[:2] == (measure.thing, None) for key in keys):
                raise Unreadable(why=_UNCLEAR_COUNT)
            if holder and not holder.named and all(key.thing is not holder for key in keys):
                sketch.doubt += 1
            if len({key.thing for key in keys}) > 1 and not sketch.groups and measure not in sketch.order:
                raise Unreadable(why=_UNCLEAR_COUNT)
        return keys

    def _check_groups(self) -> None:
        """Groups that nobody would want show that the question was misread."""
        sketch, tree, counted = self._sketch, self._tree, {measure.thing for measure in self._aggregates}
        of_things = bool(self._keys) and all(group.attribute is None for group in sketch.groups or self._keys)
        for key in self._keys[len(sketch.groups) :]:
            amount = key.attribute and self._lexicon.is_amount(key.attribute) and not (of_things or self._tested)
            splits = key.thing in counted or (of_things and not tree.is_one(tree.span([key.thing])))
            if amount or (splits and sketch.groups):
                raise Unreadable(why=_UNCLEAR_COUNT)
        counts = [one.thing for one in self._tested if one.aggregate in ("count", "count_distinct")]
        if of_things and counts and self._keys[0].thing not in counts and tree.is_one(tree.span(counts)):
            raise Unreadable(why=f"{_UNCLEAR_COUNT} Each would have just one.")

    def _plan(self, facts: list[Fact]) -> Plan:
        sketch, optional, distinct = self._sketch, self._optional(), self._is_set()
        counts = {measure.aggregate for measure in self._aggregates}
        counting = bool(counts) and counts <= {"count", "count_distinct"} and not self._tables
        own = [thing for thing in self._own if thing not in optional]
        pattern = self._tree.pattern(own, facts, optional, distinct or sketch.yes_or_no or counting)
        alone = len(pattern.nodes) == 1 and not optional
        taken: set[str] = set()
        columns = [column for output in self._outputs or self._keys for column in self._columns(output, alone)]
        tests = (call(op, self._value(measure, alone), Value(number)) for measure, op, number in sketch.thresholds)
        select = tuple(Column(unique_name(name, taken), value) for name, value in columns)
        keys = tuple(dict.fromkeys(key.ref for key in self._keys))
        plan = replace(pattern, select=select, distinct=distinct, group_by=keys, having=all_of(*tests))
        return self._counted(self._ranked(plan, alone))

    def _ranked(self, plan: Plan, alone: bool) -> Plan:
        sketch, best, limit = self._sketch, self._sketch.best, self._sketch.limit
        order = [Order(self._value(rank.measure, alone), rank.descending) for rank in self._ranks]
        within = bool(best and sketch.groups and not best.measure.aggregate)
        if best and (best.measure.thing.named or (within and (limit or self._aggregates or len(sketch.groups) > 1))):
            raise Unreadable(why="I could not tell among which things to find the highest or lowest.")
        if limit is not None and (limit < 1 or len(order) != 1 or (self._aggregates and not self._keys)):
            raise Unreadable(why=f"I could not tell which {limit} are wanted.")
        if within:
            plan = best_of_each(plan, order.pop(0))
        elif best and not limit and best.measure.aggregate in ("sum", "avg"):
            limit = 1  # Two sums of the same floats need not be equal.
        elif best and not limit:
            plan = with_ties(plan, order.pop(0), self._rivals(best.measure) or plan)
        elif best and not (best.measure.aggregate or Tree(sketch, best.measure.thing, self._lexicon).is_one(self._own)):
            raise Unreadable(why=f"I could not tell which {limit} are wanted.")
        selected = [column.value for column in plan.select]
        once = all(measure.attribute and measure.attribute.single for measure in self._tested)
        plan = replace(plan, distinct=False) if alone and once and Ref(plan.nodes[0].var) in selected else plan
        if plan.distinct and any(one.by not in selected for one in order):
            plan = replace(plan, distinct=False, group_by=tuple(dict.fromkeys([*selected, *(o.by for o in order)])))
        return replace(plan, order_by=tuple(order), limit=limit)

    def _rivals(self, ranked: Measure) -> Plan | None:
        """In "the ships that call at the deepest port" all ports compete, unlike in "has the deepest home port"."""
        thing, sketch = ranked.thing, replace(self._sketch)
        others = [other for other in sketch.things if thing not in self._tree.span([other])]
        verbs = "rRv" if any(fact.condition for fact in sketch.facts if fact.thing in others) else "r"
        if ranked.aggregate or not (others and regex.match(rf"(?<![{verbs}]\^?)C", sketch.tags, pos=thing.at)):
            return None
        sketch.forget(others)
        sketch.connectives = {at: tag for at, tag in sketch.connectives.items() if at > thing.at}
        return Tree(sketch, thing, self._lexicon).pattern([thing], sketch.facts, [], repeats=True)

    def _counted(self, plan: Plan) -> Plan:
        """The question "How many companies have more than two ships?" counts the groups."""
        keys = {key[:2] for key in self._keys}
        if not any(one.aggregate and keys & {one[:2], (one.thing, None)} for one in self._outputs):
            if self._sketch.thresholds and {bool(one.aggregate) for one in self._outputs} == {True}:
                raise Unreadable(why=_UNCLEAR_COUNT)
            return plan
        if len(self._outputs) > 1 or self._outputs[0].aggregate not in ("count", "count_distinct"):
            raise Unreadable(why=_UNCLEAR_COUNT)
        groups = replace(plan, select=(Column("group", plan.group_by[0]),))
        return Plan(nodes=(Rows("groups", groups),), select=(Column(plan.select[0].name, call("count")),))

    def _optional(self) -> list[Thing]:
        """To have none at all is to have fewer."""
        sketch = self._sketch
        few = [one.measure for one in sketch.thresholds]
        few = few if all(one.op[0] == "<" or one.number == 0 for one in sketch.thresholds) else []
        few += [sketch.best.measure] if sketch.best and not (sketch.best.descending or sketch.commonest) else []
        needed = self._tree.span(key.thing for key in self._keys)
        return self._tree.span((measure.thing for measure in few if measure.aggregate == "count"), needed)

    def _is_set(self) -> bool:
        """Whether each row is wanted once."""
        sketch, outputs = self._sketch, self._outputs
        if self._aggregates or not outputs:
            return False
        if len(outputs) == 1 and outputs[0].attribute and not sketch.limit:
            best = bool(sketch.best and outputs[0][:2] == sketch.best.measure[:2])
            thing, at, tags = outputs[0].thing, outputs[0].at, sketch.tags
            owned = thing.said and (thing.at < at or tags[at + 1 : at + 2] in ("o", "p"))
            return best or sketch.distinct or not (owned or self._ranks)
        return sketch.distinct or not (self._tables or any(output.attribute for output in outputs))

    def _columns(self, output: Measure, alone: bool) -> list[tuple[str, Expression]]:
        lexicon, id = self._lexicon, max(output.thing.classes, default="")
        label = output.attribute.label if output.attribute else lexicon.vocabulary.classes[id].label if id else "thing"
        if output.aggregate:
            heading = f"{_HEADINGS[output.aggregate]} {label}" if output.attribute else "count"
            return [(heading, self._value(output, alone))]
        if output.attribute or not self._tables:
            return [(output.period or label, output.ref)]
        shown = lexicon.names_of(id) or lexicon.key_of(id) or (lexicon.attributes_of(id) if output.thing.said else [])
        if not shown:
            raise Unreadable(why="I could not tell what the question asks for.")
        return [(attribute.label, Ref(output.thing.var, attribute.id)) for attribute in shown]

    def _value(self, measure: Measure, alone: bool) -> Expression:
        """What is added up, compared or sorted by."""
        attribute = measure.attribute
        if measure.aggregate in ("count", "count_distinct"):
            return call("count") if alone and not attribute else call("count_distinct", measure.ref)
        if attribute is None:
            return self._columns(measure, alone)[0][1] if self._tables else Ref(measure.thing.var, "label")
        number = as_number(measure.ref, attribute, self._samples(attribute))
        ordered = attribute.kind != "text" or measure in self._sketch.order
        if measure.aggregate == "sum" and (self._lexicon.is_time(attribute) or self._lexicon.refers(attribute)):
            raise Unreadable(why=f"The values of {attribute.label} are not amounts.")
        if number is None and (measure.aggregate in ("sum", "avg") or not ordered):
            raise Unreadable(why=f"The values of {attribute.label} are not numbers.")
        return call(measure.aggregate, number or measure.ref) if measure.aggregate else number or measure.ref
