"""Values and operators in Cypher, whose nulls are already a plan's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from factloom.errors import Error
from factloom.plans.constants import Constant, seconds_of
from factloom.plans.plan import COMPARISONS
from factloom.plans.signatures import SIGNATURES
from factloom.plans.vocabulary import Kind

Parameter = bool | int | float | str | date | time | datetime | timedelta

_LONGEST = 1_000_000
_MOMENTS: dict[type, str] = {date: "date", datetime: "localdatetime", time: "localtime"}
_JOINTS = {op: op for op in (*COMPARISONS, "+", "-", "*")} | {"!=": "<>", "and": "AND", "or": "OR", "concat": "+"}
_JOINTS |= {"contains": "CONTAINS", "starts_with": "STARTS WITH", "ends_with": "ENDS WITH"}
_FORMS = {
    "is_null": "({0} IS NULL)",
    "not": "(NOT {0})",
    "if": "CASE WHEN {0} THEN {1} ELSE {2} END",
    "lower": "toLower({0})",
    "length": "size({0})",
    "text": "{0}",
    "year": "{0}.year",
    "month": "{0}.month",
    "day": "{0}.day",
    "days_between": "duration.inDays(date({0}), date({1})).days",
    "number": "[n IN [toFloatOrNull({0})] WHERE abs(n) < Infinity][0]",
    "count_distinct": "count(DISTINCT {0})",
    "sum": "CASE WHEN count({0}) > 0 THEN sum({0}) END",
}


class Unsayable(Error):
    """A store's Cypher cannot say this with a plan's meaning."""


@dataclass(frozen=True)
class Term:
    text: str
    kind: Kind

    def __post_init__(self) -> None:
        # Some operators repeat an argument, so that nesting them doubles the text each time.
        if len(self.text) > _LONGEST:
            raise Unsayable("The plan is too large, or nested too deeply, to be written as Cypher.")


def parameter(constant: Constant) -> Parameter | None:
    if isinstance(constant, Decimal):
        return int(constant) if constant == constant.to_integral() and abs(constant) < 2**63 else float(constant)
    return constant


def spelt(value: Parameter) -> tuple[str, bool | int | float | str]:
    """A value as one that any driver can send, and before it a template for the Cypher that turns that back."""
    if isinstance(value, timedelta):
        return "duration({})", f"PT{seconds_of(value).normalize():f}S"
    if isinstance(value, date | time):
        return f"{_MOMENTS[type(value)]}({{}})", value.isoformat()
    return "{}", value


def literal(value: bool | int | float | str) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_kind(term: Term, kind: Kind) -> Term:
    if (term.kind, kind) == ("date", "timestamp"):
        return Term(f"localdatetime(toString({term.text}) + 'T00:00:00')", kind)
    if (term.kind, kind) == ("any", "number"):
        return Term(f"[n IN [{term.text}] WHERE n IS :: INTEGER OR n IS :: FLOAT][0]", kind)
    return Term(f"toString({term.text})", kind) if kind == "text" and term.kind != "text" else term


def alike(terms: Sequence[Term]) -> list[Term]:
    """The terms, with dates as timestamps if any is a timestamp, as Cypher cannot compare the two."""
    timed = any(term.kind == "timestamp" for term in terms)
    return [as_kind(term, "timestamp") if timed else term for term in terms]


def operation(op: str, terms: Sequence[Term]) -> str:
    texts = [as_kind(term, "text" if op == "text" else SIGNATURES[op].takes).text for term in terms]
    if not texts:
        return {"and": "true", "or": "false", "count": "count(*)"}[op]
    if op in COMPARISONS and any(term.kind == "duration" for term in terms):
        texts = [f"localdatetime('2000-01-01') + {text}" for text in texts]
    if op == "number" and terms[0].kind == "boolean":
        texts = [f"toInteger({texts[0]})"]
    if op == "in":
        return f"({texts[0]} IN [{', '.join(texts[1:])}])"
    if op == "/":
        return f"(toFloat({texts[0]}){''.join(f' / CASE WHEN {text} <> 0 THEN {text} END' for text in texts[1:])})"
    if op in _JOINTS:
        return f"({f' {_JOINTS[op]} '.join(texts)})"
    return _FORMS[op].format(*texts) if op in _FORMS else f"{op}({', '.join(texts)})"


def rounded(term: Term, digits: int) -> str:
    if digits >= 0:
        return term.text if term.kind == "integer" else f"round({term.text}, {digits}, 'HALF_UP')"
    text = f"(round({term.text} / 1e{-digits}, 0, 'HALF_UP') * 1e{-digits})"
    return f"toInteger{text}" if term.kind == "integer" else text
