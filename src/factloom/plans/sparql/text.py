"""The text of a query: its groups of patterns, its variables and its prefixes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import inf

from factloom.plans.vocabulary import unique_name

_STRING = r'"(?:[^"\\]|\\.)*+"'
_IRI = re.compile(rf"{_STRING}|<([^<>\s]*+)>")
_VARIABLE = re.compile(rf"{_STRING}|<[^<>\s]*+>|(\?\w+)")
_BRACKET = re.compile(rf"{_STRING}|<[^<>\s]*+>|[()]")
_LOCAL_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]*")
_WIDTH = 90
# A look-up takes as long as reading this many statements in a row.
_LOOK_UP = 10
# Smaller patterns are quick either way, and a table of larger ones would take too much memory.
_WORTH_A_SCAN = range(2000, 1_000_001)


class Variables:
    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, wanted: str) -> str:
        return "?" + unique_name("_".join(re.findall("[A-Za-z0-9]+", wanted))[:40] or "v", self._taken)


@dataclass(frozen=True)
class Step:
    """A triple pattern, a subquery or another line of a group, with what is known of its cost."""

    text: str
    matches: float = inf
    """About how many it has, if it holds a constant to look up."""
    subquery: bool = False
    leads: bool = False
    """The other patterns are to be looked up from this subquery's rows, which Oxigraph takes to be too many."""
    size: int = 0
    """How many statements it could match, if it is one triple pattern and that is known."""
    optional: bool = False

    def line(self, scanned: bool = False) -> str:
        """Oxigraph looks a pattern up for each match so far, but reads subqueries once and joins them in memory."""
        if not (scanned or self.optional):
            return self.text
        group = braced([f"SELECT * {braced([self.text])}" if scanned else self.text])
        return f"OPTIONAL {group}" if self.optional else group


@dataclass
class Group:
    """A group of patterns. It is written last, as using an attribute anywhere adds to the group of its variable."""

    steps: list[Step] = field(default_factory=list)
    values: list[Step] = field(default_factory=list)
    """What extends the matches before the optional groups do."""
    optional: list[Group] = field(default_factory=list)
    bindings: list[str] = field(default_factory=list)
    filters: list[str] = field(default_factory=list)
    afterwards: list[str] = field(default_factory=list)
    """What follows it, if it is optional."""

    def lines(self, whole: bool = False) -> list[str]:
        """With `whole`, the query is likely to go through all the matches."""
        # Of patterns that look alike, Oxigraph starts with the first.
        steps = sorted(self.steps, key=lambda step: step.matches)
        scanned = whole and self._is_worth_scanning()
        lines = [step.line(scanned) for step in steps]
        triples = [step.text for step in steps if not step.subquery]
        used = _variables(" ".join(triples))
        if lead := next((step for step in steps if step.leads and used & _variables(step.text)), None):
            others = (step.text for step in steps if step.subquery and step is not lead)
            lines = [lead.text, f"LATERAL {braced(triples)}", *others]
        return [*lines, *self._extensions(scanned), *map(filtered, self.filters)]

    def exists(self, known: Iterable[str]) -> str:
        """Oxigraph joins inside EXISTS without its indexes, so each pattern is nested in the one before it."""
        bound, waiting = set(known), list(self.steps)
        ordered = []

        def cost(step: Step) -> tuple[bool, bool, float]:
            used = _variables(step.text)
            return not used <= bound, used.isdisjoint(bound), step.matches

        while waiting:
            step = min(waiting, key=cost)
            waiting.remove(step)
            bound |= _variables(step.text)
            ordered.append(step.text)
        levels: list[list[str]] = []
        for line in [*ordered, *self._extensions()]:
            if levels and line.startswith("BIND"):
                levels[-1].append(line)
            else:
                levels.append([line])
        inner = [*(levels.pop() if levels else ()), *map(filtered, self.filters)]
        while levels:
            inner = [*levels.pop(), f"FILTER EXISTS {braced(inner)}"]
        return f"EXISTS {braced(inner)}"

    def _is_worth_scanning(self) -> bool:
        """So it is for large patterns of about one size, with no constant to start from."""
        steps = [*self.steps, *self.values]
        if len(steps) < 2 or any(step.matches < inf or step.size not in _WORTH_A_SCAN for step in steps):
            return False
        return max(step.size for step in steps) <= _LOOK_UP * min(step.size for step in self.steps or steps)

    def _extensions(self, scanned: bool = False) -> list[str]:
        optional = (
            line for group in self.optional for line in (f"OPTIONAL {braced(group.lines())}", *group.afterwards)
        )
        return [*(step.line(scanned) for step in self.values), *optional, *self.bindings]


def optional_value(triple: str, conditions: Iterable[str], size: int = 0) -> Step:
    return Step("\n".join([triple, *map(filtered, conditions)]), size=size, optional=True)


def braced(lines: Iterable[str]) -> str:
    """The lines between braces: on one line if they are short, and otherwise indented."""
    text = "\n".join(lines)
    if text.count("\n") < 2 and len(text) < _WIDTH:
        return "{ " + text.replace("\n", " ").removesuffix(" .") + " }"
    return "{\n  " + text.replace("\n", "\n  ") + "\n}"


def bare(expression: str) -> str:
    """Without a pair of brackets round the whole of it."""
    depth = 0
    for token in _BRACKET.finditer(expression) if expression.startswith("(") else ():
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if not depth:
            return expression[1:-1] if token.end() == len(expression) else expression
    return expression


def filtered(condition: str) -> str:
    return f"FILTER {condition}" if condition.startswith(("EXISTS", "NOT EXISTS")) else f"FILTER({bare(condition)})"


def with_prefixes(query: str, prefixes: Mapping[str, str]) -> str:
    """The query with its IRIs shortened, and the declarations of the prefixes that it then uses."""
    names = {namespace: name for name, namespace in prefixes.items()}
    used: dict[str, str] = {}

    def shortened(token: re.Match[str]) -> str:
        name = token[1] or ""
        cut = max(map(name.rfind, "#/:")) + 1
        if name[:cut] not in names or not _LOCAL_NAME.fullmatch(name[cut:]):
            return token[0]
        used[names[name[:cut]]] = name[:cut]
        return f"{names[name[:cut]]}:{name[cut:]}"

    body = _IRI.sub(shortened, query)
    return "".join(f"PREFIX {name}: <{namespace}>\n" for name, namespace in sorted(used.items())) + body


def _variables(text: str) -> set[str]:
    return set(_VARIABLE.findall(text)) - {""}
