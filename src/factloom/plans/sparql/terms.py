"""Values and operators in SPARQL. An error or an unbound variable is a plan's null."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from pyoxigraph import Literal, NamedNode

from factloom.errors import Error
from factloom.namespaces import FACTLOOM, XSD
from factloom.plans.constants import Constant, seconds_of
from factloom.plans.plan import COMPARISONS
from factloom.plans.sparql.layout import Form
from factloom.values.datatypes import decimal_form

NULL = "COALESCE()"
NOTHING = f"<{FACTLOOM}nothing>"
NUMBERS: tuple[Form, ...] = ("integer", "number", "double")
DATATYPES: dict[Form, str] = {
    "integer": f"<{XSD}integer>",
    "number": f"<{XSD}decimal>",
    "double": f"<{XSD}double>",
    "boolean": f"<{XSD}boolean>",
    "date": f"<{XSD}date>",
    "time": f"<{XSD}time>",
    "timestamp": f"<{XSD}dateTime>",
    "duration": f"<{XSD}dayTimeDuration>",
}
_INTEGER, _DOUBLE = DATATYPES["integer"], DATATYPES["double"]
_MOST_DIGITS = 18
_LONGEST = 1_000_000
_MOMENTS: dict[type, Form] = {date: "date", datetime: "timestamp", time: "time"}
_GREATEST: dict[Form, str] = {
    **dict.fromkeys(NUMBERS, f'"INF"^^{_DOUBLE}'),
    "boolean": "true",
    "date": f'"9999-12-31"^^{DATATYPES["date"]}',
    "timestamp": f'"9999-12-31T23:59:59.9999999"^^{DATATYPES["timestamp"]}',
    "time": f'"23:59:59.9999999"^^{DATATYPES["time"]}',
    "duration": f'"P999999999D"^^{DATATYPES["duration"]}',
}
_FUNCTIONS: dict[str, tuple[str, Form]] = {
    "contains": ("CONTAINS", "boolean"),
    "starts_with": ("STRSTARTS", "boolean"),
    "ends_with": ("STRENDS", "boolean"),
    "lower": ("LCASE", "text"),
    "concat": ("CONCAT", "text"),
    "length": ("STRLEN", "integer"),
}


@dataclass(frozen=True)
class Term:
    text: str
    form: Form
    certain: bool = False
    """It is never null."""

    def __post_init__(self) -> None:
        # Some operators repeat an argument, so that nesting them doubles the text each time.
        if len(self.text) > _LONGEST:
            raise Error("The plan is too large, or nested too deeply, to be written as SPARQL.")

    @property
    def is_variable(self) -> bool:
        return self.text.startswith("?")


def iri(name: str) -> str:
    try:
        return str(NamedNode(name))
    except ValueError:
        raise Error(f"{name!r:.80} is not an IRI.") from None


def constant(value: Constant, entity: bool = False) -> Term:
    if value is None:
        return Term(NULL, "any")
    if isinstance(value, bool):
        return Term(str(value).lower(), "boolean", True)
    if isinstance(value, str):
        return Term(iri(value), "entity", True) if entity else Term(str(Literal(value)), "text", True)
    if isinstance(value, Decimal):
        digits = decimal_form(value)
        if len(digits.lstrip("-").replace(".", "")) > _MOST_DIGITS and not (digits.isdigit() and value < 2**63):
            return Term(f"{value:e}", "double", True)
        return Term(digits, "number" if "." in digits else "integer", True)
    if isinstance(value, timedelta):
        sign = "-" if value.days < 0 else ""
        return Term(f'"{sign}PT{decimal_form(seconds_of(abs(value)))}S"^^{DATATYPES["duration"]}', "duration", True)
    form = _MOMENTS[type(value)]
    return Term(f'"{value.isoformat()}"^^{DATATYPES[form]}', form, True)


def widest(terms: Sequence[Term]) -> Form:
    """The form that all the terms can be cast to."""
    forms = {term.form for term in terms if term.text != NULL}
    ranked: tuple[Form, ...] = ("any", "double", "number", "timestamp")
    return next((form for form in ranked if form in forms), min(forms, default="any"))


def cast(term: Term, form: Form) -> Term:
    if form in (term.form, "any") or term.text == NULL:
        return replace(term, form=form)
    if form == "text":
        return Term(f"STR({term.text})", form, term.certain)
    return Term(f"{DATATYPES[form]}({term.text})", form, term.certain and term.form != "any")


def operation(op: str, terms: Sequence[Term]) -> Term:
    certain = all(term.certain and term.form != "any" for term in terms)
    texts = [term.text for term in terms]
    if op in COMPARISONS:
        return Term(_comparison(op, terms), "boolean", certain)
    if op in _FUNCTIONS:
        name, form = _FUNCTIONS[op]
        return Term(f"{name}({', '.join(cast(term, 'text').text for term in terms)})", form, certain)
    if op in ("and", "or"):
        joined = (" && " if op == "and" else " || ").join(texts)
        return Term(f"({joined})" if texts else str(op == "and").lower(), "boolean", certain)
    if op in ("+", "-", "*"):
        return Term(f"({f' {op} '.join(texts)})", widest(terms), certain)
    if op in ("year", "month", "day"):
        return Term(f"{op.upper()}({texts[0]})", "integer", certain)
    return _special(op, terms, certain)


def _special(op: str, terms: Sequence[Term], certain: bool) -> Term:
    first = terms[0]
    match op:
        case "not":
            return Term(negated(first.text), "boolean", certain)
        case "is_null":
            return Term(negated(present(first)), "boolean", True)
        case "/":
            divisors = (
                f"IF({term.text} = 0, {NULL}, {term.text})" if _may_be_0(term) else term.text for term in terms[1:]
            )
            return Term(f"({' / '.join([cast(first, 'double').text, *divisors])})", "double")
        case "abs":
            return Term(f"ABS({first.text})", first.form, certain)
        case "round":
            return Term(_rounded(first, int(terms[1].text) if terms[1:] else 0), first.form, certain)
        case "days_between":
            start, end = (cast(term, "date").text for term in terms)
            return Term(f'{_INTEGER}(REPLACE(STR({end} - {start}), "[PTDS]", ""))', "integer", certain)
        case "number":
            return _number(first)
        case "text":
            return cast(first, "text")
        case "coalesce":
            form = widest(terms)
            listed = ", ".join(cast(term, form).text for term in terms)
            return Term(f"COALESCE({listed})", form, any(term.certain for term in terms))
    return _if(*terms)


def _if(condition: Term, yes: Term, no: Term) -> Term:
    form = widest([yes, no])
    yes, no = cast(yes, form), cast(no, form)
    test = condition.text if condition.certain else f"COALESCE({condition.text}, false)"
    return Term(f"IF({test}, {yes.text}, {no.text})", form, yes.certain and no.certain)


def among(tested: Term, constants: Sequence[Term]) -> Term:
    if not constants:
        return constant(False)
    form: Form = "timestamp" if widest([tested, *constants]) == "timestamp" else "any"
    listed = ", ".join(cast(term, form).text for term in constants)
    return Term(f"({cast(tested, form).text} IN ({listed}))", "boolean", tested.certain and tested.form != "any")


def aggregate(op: str, variable: Term, grouped: bool) -> Term:
    """SPARQL's sum, minimum and maximum fail on an unbound value, and its sum and average of nothing are 0."""
    name, form = variable.text, variable.form
    if op in ("count", "count_distinct"):
        return Term(f"COUNT({name})" if op == "count" else f"COUNT(DISTINCT {name})", "integer", True)
    neutral = {"max": NOTHING, "min": _GREATEST.get(form, '"\\U0010FFFF"')}.get(op, "0")
    value = name if variable.certain else f"COALESCE({name}, {neutral})"
    text = f"{op.upper()}({value})"
    if op == "avg":
        text, form = f"({_DOUBLE}(SUM({value})) / COUNT({name}))", "double"
    if variable.certain and (grouped or op in ("min", "max")):
        return Term(text, form, grouped)
    return Term(f"IF(COUNT({name}) > 0, {text}, {NULL})", form)


def present(term: Term) -> str:
    """The condition that a term is not null."""
    if term.is_variable:
        return f"BOUND({term.text})"
    return f"(COALESCE({term.text}, {NOTHING}) != {NOTHING})"


def negated(condition: str) -> str:
    return f"NOT {condition}" if condition.startswith("EXISTS") else f"(!{condition})"


def _comparison(op: str, terms: Sequence[Term]) -> str:
    forms = {term.form for term in terms}
    ordered = op not in ("=", "!=")
    # SPARQL cannot compare a date with a timestamp, and Oxigraph orders neither booleans nor entities.
    common: Form = "timestamp" if "timestamp" in forms else "any"
    if ordered and forms & {"boolean", "entity"}:
        common = "text"
    return f"({f' {op} '.join(cast(term, common).text for term in terms)})"


def _may_be_0(term: Term) -> bool:
    return term.text == "0" or not term.text.replace(".", "").isdigit()


def _rounded(term: Term, digits: int) -> str:
    """SPARQL rounds halves upwards, and only to whole numbers."""
    if term.form == "integer" and digits >= 0:
        return term.text
    size = f"ROUND(ABS({term.text}))"
    if digits:
        there, back = "*/" if digits > 0 else "/*"
        scale = constant(Decimal(10) ** abs(digits)).text
        size = f"ROUND(ABS({term.text}) {there} {scale}) {back} {scale}"
    return cast(Term(f"(IF({term.text} < 0, -1, 1) * {size})", "double" if digits else term.form), term.form).text


def _number(term: Term) -> Term:
    if term.form in (*NUMBERS, "boolean"):
        return cast(term, "double")
    # Spaces round it are dropped, and so is all of a text with an N, such as INF or NaN.
    return Term(f'{_DOUBLE}(REPLACE(STR({term.text}), "^ +| +$|^.*[nN].*$", ""))', "double")
