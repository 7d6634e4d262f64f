"""A plan in plain words, so that a user can see how the question was read."""

from collections import Counter
from collections.abc import Iterable, Mapping

from factloom.names import words
from factloom.ontology.terms import Requirement
from factloom.plans.plan import (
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
    Value,
)
from factloom.plans.vocabulary import Vocabulary
from factloom.plans.walking import every

_BETWEEN = {
    "=": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least",
    "contains": "contains", "starts_with": "starts with", "ends_with": "ends with", "and": "and", "or": "or",
    "+": "plus", "-": "minus", "*": "times", "/": "divided by", "concat": "followed by", "coalesce": "or else",
}  # fmt: skip
_AROUND = {
    "not": "not ({})", "is_null": "{} is missing", "count": "the count of {}",
    "count_distinct": "the count of different values of {}", "sum": "the total of {}", "avg": "the average of {}",
    "min": "the least of {}", "max": "the greatest of {}", "abs": "the size of {}", "round": "{}, rounded",
    "lower": "{} in lower case", "length": "the length of {}", "year": "the year of {}", "month": "the month of {}",
    "day": "the day of {}", "days_between": "the days from {} to {}", "number": "{}", "text": "{}",
    "if": "{1} if {0}, else {2}",
}  # fmt: skip
_PREPOSITIONS = frozenset(["at", "by", "for", "from", "in", "into", "of", "on", "to", "with"])
_COMBINED = {"union": "; together with ", "intersect": "; and also among ", "except": "; but not among "}


class Restater:
    """`labels` are those of the IRIs in the plan."""

    def __init__(self, query: Query, vocabulary: Vocabulary, labels: Mapping[str, str]) -> None:
        self._vocabulary = vocabulary
        self._labels = labels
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
        outer = dict(self._names)
        self._name(query)
        shown = _listed(self._value(column.value) for column in query.select)
        parts = [f"whether {shown}" if not query.nodes and any(every(Exists, query.select)) else shown]
        parts += filter(None, [self._pattern(query)])
        if query.group_by:
            parts.append(f"for each value of {_listed(map(self._value, query.group_by))}")
        if query.having:
            parts.append(f"if {self._value(query.having)}")
        parts += [f"by {self._value(o.by)}, {'highest' if o.descending else 'lowest'} first" for o in query.order_by]
        parts += [f"after the first {query.offset}"] * bool(query.offset)
        parts += [f"only the first {query.limit}"] * (query.limit is not None)
        self._names = outer
        return ", ".join(parts)

    def _name(self, pattern: Pattern) -> None:
        """A variable goes by its entity or its class, and by its own name too where that would be ambiguous."""
        nodes = [node for part in (pattern, *pattern.optional) for node in part.nodes]
        plain = {node.var: self._plain_name(node, pattern) for node in nodes}
        times = Counter([*plain.values(), *(name for var, name in self._names.items() if var not in plain)])
        self._names |= {var: f"{name} {var}" if times[name] > 1 else name for var, name in plain.items()}

    def _plain_name(self, node: Node | Rows, pattern: Pattern) -> str:
        if isinstance(node, Rows):
            return "the row"
        if node.iri:
            return self._labels.get(node.iri, node.iri)
        implied = (
            min(group)
            for link in every(Link, pattern)
            for var, groups in self._ends(link)
            for group in groups
            if var == node.var and len(group) == 1
        )
        return f"the {self._label(node.of or next(implied, 'thing'))}"

    def _ends(self, link: Link) -> list[tuple[str, Requirement]]:
        relation = self._vocabulary.relations[link.relation]
        return [(link.subject, relation.domain), (link.object, relation.range)]

    def _pattern(self, pattern: Pattern) -> str:
        parts = [f"{self._names[n.var]} is of ({self._words(n.query)})" for n in pattern.nodes if isinstance(n, Rows)]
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
        nested = call.op in ("and", "or", "+", "-", "*", "/")
        args = [
            f"({self._value(arg)})"
            if nested and isinstance(arg, Call) and arg.op in ("and", "or", "+", "-")
            else self._value(arg)
            for arg in call.args
        ]
        if call.op == "in":
            return f"{args[0]} is among {', '.join(args[1:])}"
        if call.op == "not" and args[0].startswith("there is some "):
            return args[0].replace("some", "no", 1)
        if call.op in _BETWEEN:
            return f" {_BETWEEN[call.op]} ".join(args)
        return _AROUND[call.op].format(*args) if args else f"the count of {self._counted()}"

    def _counted(self) -> str:
        names = [name for name in self._names.values() if name.startswith("the ")]
        return f"{names[0].removeprefix('the ')} matches" if len(names) == 1 else "matches"

    def _label(self, id: str) -> str:
        term = self._vocabulary.terms.get(id)
        return words(term.label if term else id)


def _stated(subject: str, label: str, object: str) -> str:
    """A label can be a verb ("calls at"), a participle ("operated by") or a noun ("home port")."""
    first, *rest = label.split() or [""]
    has_preposition = bool(rest) and rest[-1] in _PREPOSITIONS
    if first in ("is", "was", "has", "had") or (
        first.endswith("s") and (has_preposition or not (rest or first.endswith(("ss", "us"))))
    ):
        return f"{subject} {label} {object}"
    return f"{subject} is {label} {object}" if has_preposition else f"{_possessed(subject, label)} is {object}"


def _possessed(owner: str, label: str) -> str:
    return f"{owner}'{'s' * (not owner.endswith('s'))} {label}"


def _listed(items: Iterable[str]) -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} and {last}" if first else last
