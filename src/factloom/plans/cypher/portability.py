"""The Cypher that FalkorDB and Memgraph share. It lacks subqueries in expressions, and many functions."""

import re
from collections.abc import Iterable

from factloom.plans.cypher.layout import Dialect
from factloom.plans.cypher.terms import Unsayable
from factloom.plans.plan import Call, Value
from factloom.plans.scope import Scope

_LACKING = ("round", "days_between", "number", "text")
# Nothing promises that Memgraph's functions of text know letters past ASCII.
_LACKING_IN_MEMGRAPH = ("lower", "length")


def check_portable(call: Call, scope: Scope, dialect: Dialect) -> None:
    """Raise Unsayable unless the dialect gives this call a plan's meaning."""
    if call.op in _LACKING or (dialect == "memgraph" and call.op in _LACKING_IN_MEMGRAPH):
        raise Unsayable(call.op)
    kinds = {scope.kind(argument) for argument in call.args if argument != Value(None)}
    if "any" in kinds and call.op not in ("count", "is_null"):
        raise Unsayable("values of mixed kinds")


def imports(variables: Iterable[str], lines: list[str]) -> list[str]:
    """The clause that opens a subquery, with those of the variables around it that it mentions."""
    words = set(re.findall(r"\w+", " ".join(lines)))
    used = [variable for variable in dict.fromkeys(variables) if variable in words]
    return [f"WITH {', '.join(used)}"] if used else []
