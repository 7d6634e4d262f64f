"""A plan as JSON. Each part is an object whose keys are its fields' names."""

from collections import Counter
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from factloom.errors import Error
from factloom.plans import plan
from factloom.plans.plan import Query

_QUERY: TypeAdapter[Query] = TypeAdapter(Query)
_PARTS = {name for name, part in vars(plan).items() if is_dataclass(part)} | {"bool", "int", "float", "str"}
_MOST_DEPTH = 60


def plan_json_schema() -> dict[str, Any]:
    return _QUERY.json_schema()


def plan_json(part: object) -> Any:
    """A plan, or a part of one, as JSON values, without the fields that have their defaults."""
    if is_dataclass(part):
        values = ((field, getattr(part, field.name)) for field in fields(part))
        return {
            field.name: plan_json(value)
            for field, value in values
            if field.default is MISSING or value != field.default
        }
    return [plan_json(item) for item in part] if isinstance(part, tuple) else part


def parse_plan(data: object) -> Query:
    """The plan that JSON values spell. Only its form is checked here: `check` says whether it makes sense."""
    level = [data]
    for _ in range(_MOST_DEPTH):
        containers = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        )
        level = [item for container in containers for item in container]
    if level:
        raise Error(f"The plan is nested more than {_MOST_DEPTH} deep. Simplify it.")
    try:
        return _QUERY.validate_python(data)
    except ValidationError as error:
        raise Error(_explained(error)) from None


def _explained(error: ValidationError) -> str:
    """Every alternative of a union complains. The one that was meant got furthest, and had least to complain of."""
    faults = error.errors()
    siblings = Counter(fault["loc"][:-1] for fault in faults)
    fault = max(faults, key=lambda fault: (len(fault["loc"]), -siblings[fault["loc"][:-1]]))
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"] if step not in _PARTS)
    message = "This key is not known here" if fault["type"] == "unexpected_keyword_argument" else fault["msg"]
    return f"{''.join(steps).lstrip('.') or 'the plan'}: {message}."
