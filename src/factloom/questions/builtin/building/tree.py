"""From a tree of things and the facts about them to a pattern.

The things that the answer shows, counts or sorts are the pattern's own. What is said of the others becomes a test
that such things exist, so a ship that calls at two ports in Norway is still listed once.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from factloom.plans.plan import Call, Exists, Expression, Link, Node, Pattern, Plan, Ref, Value, all_of, call
from factloom.questions.builtin.items import Ambiguous, Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.reading.conditions import contradicts
from factloom.questions.builtin.sketch import Edge, Fact, Sketch, Thing


@dataclass
class _Clause:
    """Facts that hold, or are denied, together."""

    things: list[Thing]
    conditions: list[Expression] = field(default_factory=list)
    denied: bool = False
    alternative: bool = False
    """It is joined to the clause before it by "or"."""
    inner: list[_Clause] = field(default_factory=list)
    """What is denied of its things."""
    about: Thing | None = None
    """The pattern's own thing that it hangs from."""
    paired: bool = False
    """It is the second half of "at Oda and Vik"."""


_UNCLEAR_SCOPE = 'I could not tell what "not" or "or" applies to.'


class Tree:
    """A sketch's things, hung from one of them."""

    def __init__(self, sketch: Sketch, root: Thing, lexicon: Lexicon) -> None:
        self._sketch, self._lexicon = sketch, lexicon
        self._up: dict[Thing, tuple[Thing, Edge]] = {}
        reached = [root]
        for thing in reached:
            for edge in sketch.edges:
                for near, far in ((edge.subject, edge.object), (edge.object, edge.subject)):
                    if near is thing and far not in reached:
                        self._up[far] = (near, edge)
                        reached.append(far)

    def span(self, things: Iterable[Thing], known: Iterable[Thing] = ()) -> list[Thing]:
        """These things and those on their way to the root, up to any that is known."""
        found: dict[Thing, None] = {}
        for thing in things:
            while thing not in known:
                found[thing] = None
                if thing not in self._up:
                    break
                thing = self._up[thing][0]
        return sorted(found, key=lambda thing: thing.var)

    def is_one(self, things: Iterable[Thing]) -> bool:
        """Whether each of them is the only one of the thing above it."""
        edges = [(thing, self._up[thing][1]) for thing in things if thing in self._up]
        return all(edge.object is thing and edge.relation.single for thing, edge in edges)

    def pattern(self, own: list[Thing], facts: list[Fact], optional: list[Thing], repeats: bool) -> Plan:
        """`repeats` says that a match may be repeated without harm, which allows plain joins."""
        clauses = self._clauses(facts, own + optional)
        apart = [clause for clause in clauses if clause.about in optional]
        clauses = [clause for clause in clauses if clause not in apart]
        things, conditions = list(own), []
        for clause, following in zip(list(clauses), [*clauses[1:], None], strict=False):
            plain = not (clause.denied or clause.inner or clause.alternative or (following and following.alternative))
            sole = self.is_one(thing for thing in clause.things if not _iri(thing, clause.conditions))
            shared = any({*clause.things} & {*other.things} for other in clauses if other is not clause)
            if plain and (repeats or sole) and not shared:
                things += clause.things
                conditions += clause.conditions
                clauses.remove(clause)
        main = self._pattern(things, conditions + self._tests(clauses))
        extra = (self._pattern(optional, self._tests(apart)),) if optional else ()
        return Plan(nodes=main.nodes, links=main.links, optional=extra, where=main.where, select=())

    def _clauses(self, facts: list[Fact], own: list[Thing]) -> list[_Clause]:
        """Groups the facts, in the order of their words, by the "and", "or" and "not" between them."""
        clauses: list[_Clause] = []
        current, last = None, Fact(own[0], -1)
        for fact in sorted(facts, key=lambda fact: fact.at):
            words = self._sketch.connectives_between(last.at, fact.at)
            if fact.condition is None and fact.thing in own:
                if "NOT" in words or "OR" in words:
                    raise Unreadable(why=_UNCLEAR_SCOPE)
            elif "OR" in words and "NOT" not in words and current and fact.thing is last.thing and last.condition:
                current.conditions[-1] = call("or", current.conditions[-1], fact.condition or Value(True))
            else:
                current = self._add(fact, last, current, clauses, own)
            last = fact
        if {"NOT", "OR"} & {*self._sketch.connectives_between(last.at, len(self._sketch.sentence.items))}:
            raise Unreadable(why=_UNCLEAR_SCOPE)
        return clauses

    def _add(
        self, fact: Fact, last: Fact, current: _Clause | None, clauses: list[_Clause], own: list[Thing]
    ) -> _Clause:
        """To the current clause if it goes on about the same things, and else to a new one. Returns that clause."""
        words = self._sketch.connectives_between(last.at, fact.at)
        things = self.span([fact.thing], own)
        conditions: list[Expression] = [fact.condition] if fact.condition else []
        denied, alternative = words.count("NOT") % 2 == 1, "OR" in words
        if alternative and (current is None or current.denied or current not in clauses):
            raise Unreadable(why='I could not tell what "or" applies to.')
        # No one port is both, so "at Oda and Vik" speaks of two.
        another = contradicts(last.condition, fact.condition)
        if another and not words and not self._sketch.sentence.between(last.at, fact.at, ".* COMMA .*"):
            raise Unreadable(self._sketch.sentence.items[fact.at])
        paired = another and self._sketch.sentence.between(last.at, fact.at, "AND IN?")
        if current and {*things} & {*current.things}:
            # "retired ferries and tugs", "ferries and tugs over 900 tons"
            if current.conditions[1:] if paired else current.paired and conditions and not words:
                raise Ambiguous(why='I could not tell whether a condition is for both sides of "and".')
            if not (alternative or another or ("AND" in words and (denied or current.denied))):
                further = [thing for thing in things if thing not in current.things]
                if denied:  # "owners of dogs that have had no treatment"
                    current.inner.append(_Clause(further, conditions, denied=True))
                    return current.inner[-1]
                current.things += further
                current.conditions += conditions
                return current
        denied = denied or bool(paired and current and current.denied)  # "Not at Oda and Vik" denies both.
        about = next((self._up[thing][0] for thing in things if self._up[thing][0] in own), fact.thing)
        clauses.append(_Clause(things, conditions, denied, alternative, about=about, paired=paired))
        return clauses[-1]

    def _tests(self, clauses: list[_Clause]) -> list[Expression]:
        tests: list[Expression] = []
        for clause in clauses:
            conditions = clause.conditions + self._tests(clause.inner)
            test = Exists(self._pattern(clause.things, conditions)) if clause.things else all_of(*conditions)
            if test is None:
                raise Unreadable(why='I could not tell what "not" applies to.')
            test = call("not", test) if clause.denied else test
            tests.append(call("or", tests.pop(), test) if clause.alternative and tests else test)
        return tests

    def _pattern(self, things: list[Thing], conditions: list[Expression]) -> Pattern:
        nodes = tuple(Node(thing.var, self._class(thing), _iri(thing, conditions)) for thing in things)
        fixed = [call("=", Ref(node.var), Value(node.iri)) for node in nodes]
        edges = [self._up[thing][1] for thing in things if thing in self._up]
        links = tuple(Link(edge.subject.var, edge.relation.id, edge.object.var) for edge in edges)
        return Pattern(nodes=nodes, links=links, where=all_of(*(test for test in conditions if test not in fixed)))

    def _class(self, thing: Thing) -> str | None:
        """The narrowest of its classes. A link says enough about an entity whose class the question leaves open."""
        classes = self._lexicon.vocabulary.classes
        if not (self._lexicon.vocabulary.tables or thing.said) and self._sketch.edges:
            return None
        return max(sorted(thing.classes), key=lambda id: len(classes[id].ancestors), default=None)


def _iri(thing: Thing, conditions: list[Expression]) -> str | None:
    """The entity that a condition fixes it to."""
    tests = (test.args for test in conditions if isinstance(test, Call) and test.op == "=")
    return next((str(b.value) for a, b in tests if a == Ref(thing.var) and isinstance(b, Value)), None)
