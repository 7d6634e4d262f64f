"""From a sketch whose things are joined to a plan: what is shown, grouped, sorted and cut."""

from dataclasses import replace
from itertools import combinations

from factloom.plans.plan import Column, Combination, Order, Plan, Query, Ref, Rows, Value, all_of, call
from factloom.plans.vocabulary import unique_name
from factloom.questions.builtin.building.columns import Columns, Samples
from factloom.questions.builtin.building.grouping import UNCLEAR_COUNT, check_groups, group_keys
from factloom.questions.builtin.building.tree import Tree
from factloom.questions.builtin.building.wrapping import best_of_each, percentage, whether, with_ties
from factloom.questions.builtin.items import Ambiguous, Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.reading.conditions import contradicts
from factloom.questions.builtin.sketch import Fact, Measure, Sketch, Thing


class Assembler:
    def __init__(self, sketch: Sketch, lexicon: Lexicon, samples: Samples) -> None:
        self._sketch, self._lexicon, self._samples = sketch, lexicon, samples
        self._shown, self._tested, self._figures = sketch.shown(), sketch.tested(), sketch.figures()
        if sketch.yes_or_no == bool(self._shown) or (sketch.yes_or_no and sketch.ranks()):
            raise Unreadable(why="I could not tell what the question asks for.")
        self._keys = group_keys(sketch, lexicon)
        first = min(sketch.things, key=lambda thing: thing.at)
        root = next((measure.thing for measure in (*self._keys, *self._shown)), first)
        self._tree = Tree(sketch, root, lexicon)
        used = (*self._keys, *self._shown, *sketch.groups, *self._tested)
        self._own = self._tree.span([root, *(measure.thing for measure in used)])
        """The things of the plan's own pattern. Of the others, it only tests that they exist."""
        check_groups(sketch, self._keys, self._tree, lexicon)

    def query(self) -> Query:
        sketch = self._sketch
        added = [figure.thing for figure in self._figures if figure.adds and not figure.thing.said]
        sharing = [edge.subject for edge in sketch.edges if edge.object in added and edge.relation.single]
        if any(thing.said != (thing in self._own) for thing in sharing):
            # "The total price of the orders" may take a product's price once, or once for each order.
            raise Unreadable(why="I could not tell how often each value counts. Say whose values to add up.")
        if combined := self._in_both() or self._in_none():
            return combined
        plan = self._plan(sketch.facts)
        if sketch.as_share:
            if self._keys or self._tested or len(self._shown) > 1:
                raise Unreadable(why="I can only give the percentage of one sort of thing that meets some conditions.")
            sketch.connectives = {}
            return percentage(plan, self._plan([fact for fact in sketch.facts if fact.at <= self._shown[0].at]))
        return whether(plan) if sketch.yes_or_no else plan

    def _in_both(self) -> Combination | None:
        """The "countries with ports deeper than 12 and shallower than 8" are in two lists, as no port is both."""
        facts = self._sketch.facts
        for first, second in combinations(facts, 2):
            words = {*self._sketch.connectives_between(first.at - 2, second.at)}
            if first.thing in self._own and contradicts(first.condition, second.condition) and words <= {"AND"}:
                if self._tested or self._figures or not any(output.attribute for output in self._shown):
                    raise Ambiguous(why='Nothing can meet both conditions. Did you mean "or"?')
                halves = ([fact for fact in facts if fact is not other] for other in (second, first))
                return Combination("intersect", tuple(map(self._plan, halves)))
        return None

    def _in_none(self) -> Combination | None:
        """The "countries with no deep port" are all countries less those of the deep ports."""
        sketch = self._sketch
        denial = next((at for at, tag in sketch.connectives.items() if tag == "NOT"), None)
        if denial is None or not self._is_about_values(denial):
            return None
        if self._figures or self._tested or max(sketch.connectives) > denial:
            raise Unreadable(why='I could not tell what "not" applies to.')
        del sketch.connectives[denial]
        before, after = ([fact for fact in sketch.facts if (fact.at > denial) == later] for later in (False, True))
        return Combination("except", (self._plan(before), self._plan(after)))

    def _is_about_values(self, at: int) -> bool:
        """Whether the subject, up to this place, is a value that several things may share."""
        if len(self._shown) != 1 or (attribute := self._shown[0].attribute) is None:
            return False
        output, thing = self._shown[0], self._shown[0].thing
        stands_for_thing = attribute.identifies or self._lexicon.is_name(attribute, thing.classes)
        thing_is_subject = thing.said and thing.at < at and output.at != thing.at + 1  # "the types of ships that"
        return output.aggregate in (None, "count_distinct") and not (stands_for_thing or thing_is_subject)

    def _plan(self, facts: list[Fact]) -> Plan:
        sketch, optional, distinct = self._sketch, self._optional(), self._is_set()
        counts_entities = (
            self._figures and all(one.counts for one in self._figures) and not self._lexicon.vocabulary.tables
        )
        own = [thing for thing in self._own if thing not in optional]
        pattern = self._tree.pattern(own, facts, optional, distinct or sketch.yes_or_no or bool(counts_entities))
        columns = Columns(sketch, self._lexicon, self._samples, alone=len(pattern.nodes) == 1 and not optional)
        taken: set[str] = set()
        shown = dict.fromkeys(column for output in self._shown or self._keys for column in columns.showing(output))
        plan = replace(
            pattern,
            select=tuple(Column(unique_name(column.name, taken), column.value) for column in shown),
            distinct=distinct,
            group_by=tuple(dict.fromkeys(key.ref for key in self._keys)),
            having=all_of(*(call(one.op, columns.value(one.measure), Value(one.number)) for one in sketch.thresholds)),
        )
        return self._counting_groups(self._ranked(plan, columns))

    def _ranked(self, plan: Plan, columns: Columns) -> Plan:
        sketch, best, limit = self._sketch, self._sketch.best, self._sketch.limit
        order = [Order(columns.value(rank.measure), rank.descending) for rank in sketch.ranks()]
        for_each = bool(best and sketch.groups and not best.measure.aggregate)  # "the oldest ship of each company"
        if best and (best.measure.thing.named or (for_each and (limit or self._figures or len(sketch.groups) > 1))):
            raise Unreadable(why="I could not tell among which things to find the highest or lowest.")
        if limit is not None and (limit < 1 or len(order) != 1 or (self._figures and not self._keys)):
            raise Unreadable(why=f"I could not tell which {limit} are wanted.")
        if best and best.place != 1 and (for_each or limit or best.place < 1):
            raise Unreadable(why="I could not tell which places are wanted.")
        if for_each:
            plan = best_of_each(plan, order.pop(0))
        elif best and not limit and best.measure.adds and not best.measure.is_exact:
            # Two sums of the same floats need not be equal, so ties cannot be found.
            plan, limit = replace(plan, offset=best.place - 1), 1
        elif best and not limit:
            plan = with_ties(plan, order.pop(0), self._rivals(best.measure) or plan, best.place)
        elif best and not (best.measure.aggregate or Tree(sketch, best.measure.thing, self._lexicon).is_one(self._own)):
            raise Unreadable(why=f"I could not tell which {limit} are wanted.")  # "ships at the 2 deepest ports"
        selected = [column.value for column in plan.select]
        single = all(measure.attribute and measure.attribute.single for measure in self._tested)
        if columns.alone and single and Ref(plan.nodes[0].var) in selected:
            plan = replace(plan, distinct=False)  # Each comes once anyway.
        if plan.distinct and any(one.by not in selected for one in order):
            # Distinct rows can only be sorted by what they show.
            plan = replace(plan, distinct=False, group_by=tuple(dict.fromkeys([*selected, *(o.by for o in order)])))
        return replace(plan, order_by=tuple(order), limit=limit)

    def _rivals(self, ranked: Measure) -> Plan | None:
        """In "the ships that call at the deepest port" all ports compete, unlike in "has the deepest home port"."""
        thing, sketch = ranked.thing, replace(self._sketch)
        others = [other for other in sketch.things if thing not in self._tree.span([other])]
        narrowed = any(fact.condition for fact in sketch.facts if fact.thing in others)
        having = "[THAT RELATION VERB]" if narrowed else "THAT"
        if ranked.aggregate or not (others and sketch.sentence.match(f"(?<! {having} MOST?) CLASS", thing.at)):
            return None
        sketch.forget(others)
        sketch.connectives = {at: tag for at, tag in sketch.connectives.items() if at > thing.at}
        return Tree(sketch, thing, self._lexicon).pattern([thing], sketch.facts, [], repeats=True)

    def _counting_groups(self, plan: Plan) -> Plan:
        """The question "How many companies have more than two ships?" counts the groups."""
        keys = {key.subject for key in self._keys}
        if not any(one.aggregate and keys & {one.subject, (one.thing, None)} for one in self._shown):
            if self._sketch.thresholds and self._shown and all(one.aggregate for one in self._shown):
                raise Unreadable(why=UNCLEAR_COUNT)
            return plan
        if len(self._shown) > 1 or not self._shown[0].counts:
            raise Unreadable(why=UNCLEAR_COUNT)
        groups = replace(plan, select=(Column("group", plan.group_by[0]),))
        return Plan(nodes=(Rows("groups", groups),), select=(Column(plan.select[0].name, call("count")),))

    def _optional(self) -> list[Thing]:
        """What is counted in "fewer than 2 ships" and "the fewest ships", since to have none is to have fewer."""
        sketch, few = self._sketch, []
        if all(one.op.startswith("<") or one.number == 0 for one in sketch.thresholds):
            few += [one.measure for one in sketch.thresholds]
        if sketch.best and not (sketch.best.descending or sketch.commonest):
            few.append(sketch.best.measure)
        needed = self._tree.span(key.thing for key in self._keys)
        return self._tree.span((measure.thing for measure in few if measure.aggregate == "count"), needed)

    def _is_set(self) -> bool:
        """Whether each row is wanted once, as in "the types", but not in "the types of the ships"."""
        sketch, shown = self._sketch, self._shown
        if self._figures or not shown:
            return False
        ranked = sketch.best.measure if sketch.best and not sketch.limit else None
        # "The company with the oldest ship" is given once, though it may have several that tie.
        if sketch.distinct or (ranked and all(output.thing is not ranked.thing for output in shown)):
            return True
        if len(shown) == 1 and shown[0].attribute and not sketch.limit:
            thing, at = shown[0].thing, shown[0].at
            of_things = thing.said and (thing.at < at or sketch.sentence.tag(at + 1) in ("OF", "IN"))
            is_best = sketch.best is not None and shown[0].subject == sketch.best.measure.subject
            return is_best or not (of_things or sketch.ranks())
        return not (self._lexicon.vocabulary.tables or any(output.attribute for output in shown))
