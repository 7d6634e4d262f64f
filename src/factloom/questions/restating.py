"""A plan in plain words, so that a user can see how the question was read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from factloom.extract.builtin.english import singular
from factloom.names import words
from factloom.plans.plan import (
    Call,
    Combination,
    Exists,
    Expression,
    Link,
    Node,
    Order,
    Pattern,
    Plan,
    Query,
    Ref,
    Rows,
    Value,
    has_aggregate,
)
from factloom.plans.ranking import ranking_of
from factloom.plans.walking import every, texts_of
from factloom.questions.targets import Target

_BETWEEN = {
    "=": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least",
    "contains": "contains", "starts_with": "starts with", "ends_with": "ends with", "and": "and", "or": "or",
    "+": "plus", "-": "minus", "*": "times", "/": "divided by", "concat": "followed by", "coalesce": "or else",
}  # fmt: skip
_AROUND = {
    "not": "not ({})", "is_null": "{} is missing", "count": "the count of {}",
    "count_distinct": "the number of different values of {}", "sum": "the total of {}", "avg": "the average of {}",
    "min": "the least of {}", "max": "the greatest of {}", "abs": "the size of {}", "round": "{}, rounded",
    "lower": "{} in lower case", "length": "the length of {}", "year": "the year of {}", "month": "the month of {}",
    "day": "the day of {}", "days_between": "the days from {} to {}", "number": "{}", "text": "{}",
    "if": "{1} if {0}, else {2}",
}  # fmt: skip
_PREPOSITIONS = frozenset(["at", "by", "for", "from", "in", "into", "of", "on", "to", "with"])
_COUNTS = ("count", "count_distinct")
_COMBINED = {"union": "; together with ", "intersect": "; and also among ", "except": "; but not among "}


class Restater:
    """Words one query, or one of its conditions."""

    def __init__(self, query: Query, target: Target) -> None:
        self._vocabulary = target.vocabulary
        self._labels = target.labels(texts_of(query))
        self._query = query
        self._names: dict[str, str] = {}

    def sentence(self) -> str:
        text = self._words(self._query)
        return f"{text[:1].upper()}{text[1:]}."

    def condition(self, plan: Plan, condition: Expression) -> str:
        self._name(plan)
        return self._value(condition)

    def _words(self, query: Query) -> str:
        if isinstance(query, Combination):
            return _COMBINED[query.combine].join(map(self._words, query.queries))
        outer, ranking = dict(self._names), ranking_of(query)
        plan = ranking.rest if ranking else query
        self._name(plan)
        plan = self._without_possessions(plan, query)
        shown = _listed(self._value(column.value) for column in plan.select if column.value not in plan.group_by)
        groups = _listed(self._value(key) for key in plan.group_by)
        if not plan.nodes and any(every(Exists, plan.select)):
            shown = f"whether {shown}"
        elif shown and groups and any(has_aggregate(column.value) for column in plan.select):
            shown += f" for each {groups.removeprefix('the ')}" if "'" not in groups else f" by {groups}"
        else:
            shown = _listed(self._value(column.value) for column in plan.select)
        tests = [self._first(ranking.order)] if ranking else []
        tests += [self._value(plan.having)] if plan.having else []
        parts = [f"{shown} for which {' and '.join(tests)}" if tests else shown, self._pattern(plan), self._cut(plan)]
        self._names = outer
        return ", ".join(filter(None, parts))

    def _first(self, order: Order) -> str:
        return f"{self._value(order.by)} is {'highest' if order.descending else 'lowest'}"

    def _cut(self, plan: Plan) -> str:
        if plan.limit and len(plan.order_by) == 1 and not plan.offset:
            return f"only the {'one' if plan.limit == 1 else plan.limit} for which {self._first(plan.order_by[0])}"
        parts = [f"by {self._value(o.by)}, {'highest' if o.descending else 'lowest'} first" for o in plan.order_by]
        if plan.offset:
            parts.append(f"after the first {plan.offset}")
        if plan.limit is not None:
            parts.append(f"only the first {plan.limit}")
        return ", ".join(parts)

    def _name(self, pattern: Pattern) -> None:
        """A variable goes by its entity or its class, and by its own name too where that would be ambiguous."""
        nodes = [node for part in (pattern, *pattern.optional) for node in part.nodes]
        plain = {node.var: self._plain_name(node, pattern) for node in nodes}
        times = Counter([*plain.values(), *(name for var, name in self._names.items() if var not in plain)])
        self._names |= {var: f"{name} {var}" if times[name] > 1 else name for var, name in plain.items()}

    def _without_possessions(self, plan: Plan, whole: Plan) -> Plan:
        """Calls a variable "Ada's manager" if a link says no more than that, and leaves the link out."""
        used = {ref.var for ref in every(Ref, whole)} | {link.subject for link in plan.links}
        counted = {call.args[0] for call in every(Call, whole) if call.op in _COUNTS and call.args} | {*plan.group_by}
        classes = {n.var: n.of for n in plan.nodes if isinstance(n, Node) and not n.iri and Ref(n.var) not in counted}
        times, left = Counter((link.subject, link.relation) for link in plan.links), []
        for link in sorted(plan.links, key=lambda link: any(link.subject == other.object for other in plan.links)):
            noun, range = _noun(self._label(link.relation)), self._vocabulary.relations[link.relation].range
            is_plain = link.object in classes and classes[link.object] in (None, *(id for ids in range for id in ids))
            is_only = times[link.subject, link.relation] == 1 and not link.transitive and link.subject != link.object
            if noun and is_plain and is_only and link.object in used:
                self._names[link.object] = _possessed(self._names[link.subject], noun)
                # A name that is now part of another stays as it is.
                classes = {var: of for var, of in classes.items() if var not in (link.subject, link.object)}
            else:
                left.append(link)
        return replace(plan, links=tuple(left))

    def _plain_name(self, node: Node | Rows, pattern: Pattern) -> str:
        if isinstance(node, Rows):
            return "the row"
        if node.iri:
            return self._labels.get(node.iri, node.iri)
        label = self._label(node.of or next(self._implied(node, pattern), "thing"))
        start, space, last = label.rpartition(" ")
        return f"the {start}{space}{singular(last) if self._vocabulary.tables else last}"

    def _implied(self, node: Node, pattern: Pattern) -> Iterator[str]:
        """The classes that its links demand of it."""
        for link in every(Link, pattern):
            relation = self._vocabulary.relations[link.relation]
            for var, groups in ((link.subject, relation.domain), (link.object, relation.range)):
                yield from (min(group) for group in groups if var == node.var and len(group) == 1)

    def _pattern(self, pattern: Pattern) -> str:
        parts = [f"{self._names[n.var]} is of ({self._words(n.query)})" for n in pattern.nodes if isinstance(n, Rows)]
        # Where a named thing's values are asked for, its class goes without saying.
        for node in () if isinstance(pattern, Plan) else pattern.nodes:
            if isinstance(node, Node) and node.iri and node.of and node.of not in self._implied(node, pattern):
                parts.append(f"{self._names[node.var]} is {with_article(self._label(node.of))}")
        for link in pattern.links:
            stated = _stated(self._names[link.subject], self._label(link.relation), self._names[link.object])
            parts.append(stated + ", in any number of steps" * link.transitive)
        parts += [self._value(pattern.where)] if pattern.where else []
        text = f"where {' and '.join(parts)}" if parts else ""
        optional = [f"with {self._things(part)} if there is one" for part in pattern.optional]
        return ", ".join(filter(None, [text, *optional]))

    def _things(self, pattern: Pattern) -> str:
        free = [node.var for node in pattern.nodes if not (isinstance(node, Node) and node.iri)]
        things = _listed("some " + self._names[var].removeprefix("the ") for var in free)
        return f"{things} {self._pattern(pattern)}".strip()

    def _value(self, expression: Expression) -> str:
        if isinstance(expression, Value):
            value = expression.value
            return self._labels.get(value, f'"{value}"') if isinstance(value, str) else str(value).lower()
        if isinstance(expression, Ref):
            name = self._names.get(expression.var, expression.var)
            return _possessed(name, self._label(expression.attribute)) if expression.attribute else name
        if isinstance(expression, Exists):
            self._name(expression.exists)
            return f"there is {self._things(expression.exists)}".removeprefix("there is where ")
        return self._call(expression) if isinstance(expression, Call) else f"({self._words(expression.query)})"

    def _call(self, call: Call) -> str:
        match call:
            case Call("not", (Call("not", (condition,)),)):
                return self._value(condition)
            case Call("not", (Call("is_null", (value,)),)):
                return f"{self._value(value)} is stored"
        args = [f"({self._value(arg)})" if _needs_brackets(arg, call) else self._value(arg) for arg in call.args]
        if call.op == "in":
            return f"{args[0]} is among {', '.join(args[1:])}"
        if call.op == "not" and args[0].startswith("there is some "):
            return args[0].replace("some", "no", 1)
        if call.op in _COUNTS and all(isinstance(arg, Ref) and not arg.attribute for arg in call.args):
            counted = args or [name for name in self._names.values() if name.startswith("the ")]
            return f"{counted[0]} count" if len(counted) == 1 else "the count of matches"
        if call.op in _BETWEEN:
            return f" {_BETWEEN[call.op]} ".join(args)
        return _AROUND[call.op].format(*args)

    def _label(self, id: str) -> str:
        term = self._vocabulary.terms.get(id)
        return words(term.label if term else id)


def with_article(noun: str) -> str:
    return f"{'an' if noun.startswith(tuple('aeio')) else 'a'} {noun}"


def _needs_brackets(argument: Expression, call: Call) -> bool:
    loose = ("and", "or", "+", "-")
    return call.op in (*loose, "*", "/") and isinstance(argument, Call) and argument.op in loose


def _stated(subject: str, label: str, object: str) -> str:
    if noun := _noun(label):
        return f"{_possessed(subject, noun)} is {object}"
    return f"{subject} {label} {object}" if _is_verb(label) else f"{subject} is {label} {object}"


def _noun(label: str) -> str | None:
    """A label can be a noun ("home port", "has captain"), a verb ("calls at") or a participle ("operated by")."""
    rest = label.removeprefix("has ")
    if rest.rpartition(" ")[2] in _PREPOSITIONS or (rest.endswith("ed") if rest != label else _is_verb(label)):
        return None
    return rest


def _is_verb(label: str) -> bool:
    first, *rest = label.split() or [""]
    if first in ("is", "was", "has", "had"):
        return True
    return first.endswith("s") and (rest[-1] in _PREPOSITIONS if rest else not first.endswith(("ss", "us")))


def _possessed(owner: str, label: str) -> str:
    return f"{owner}' {label}" if owner.endswith("s") else f"{owner}'s {label}"


def _listed(items: Iterable[str]) -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} and {last}" if first else last
