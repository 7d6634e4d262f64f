"""From what an extractor wrote to a typed value that the ontology allows, and on to Python."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from types import ModuleType

from factloom.errors import Error
from factloom.namespaces import OWL, RDF, XSD, local_name
from factloom.values import datatypes as xsd
from factloom.values.data_range import ANY_LITERAL, DataRange
from factloom.values.datatypes import Value, canonical, family
from factloom.values.facets import breach, quoted

__all__ = ["InvalidValue", "Value", "fits", "python_value", "read_value"]

Written = str | int | float | bool | Decimal | date | time

_KINDS = {
    xsd.INTEGER: "an integer",
    xsd.DECIMAL: "a number",
    xsd.DOUBLE: "a number",
    xsd.FLOAT: "a number",
    xsd.DATE_TIME: "a date and time",
    xsd.DATE: "a date",
    xsd.YEAR_MONTH: "a year and month",
    xsd.YEAR: "a year",
    xsd.TIME: "a time of day",
    xsd.DURATION: "a duration",
    xsd.BOOLEAN: "true or false",
    xsd.ANY_URI: "a URI",
}
_RANKS = {kind: rank for rank, kind in enumerate(_KINDS)} | {xsd.STRING: 100}
_NATURAL = (
    (bool, xsd.BOOLEAN),
    (int, xsd.INTEGER),
    (float, xsd.DOUBLE),
    (Decimal, xsd.DECIMAL),
    (datetime, xsd.DATE_TIME),
    (date, xsd.DATE),
    (time, xsd.TIME),
)
_MOST_DIGITS = 1000


class InvalidValue(Error):
    """The value is not one that the property allows."""


def read_value(written: Written, ranges: Sequence[DataRange]) -> Value:
    """The value in the first range that fits, typed ones before strings. With no ranges, any literal is allowed."""
    text = _text(written)
    if not text:
        raise InvalidValue("the value is empty")
    if len(ranges) == 1:
        return _read(written, text, ranges[0], ())
    ranked = sorted(ranges or [DataRange()], key=_rank)
    kinds = [family(data_range.datatype) for data_range in ranked]
    reasons = []
    for data_range in ranked:
        try:
            return _read(written, text, data_range, kinds)
        except InvalidValue as error:
            reasons.append(str(error))
    raise InvalidValue("; ".join(dict.fromkeys(reasons)))


def fits(value: Value, data_range: DataRange) -> bool:
    """Whether a typed value is in the range. As in OWL, the value counts: the xsd:integer 5 is an xsd:byte."""
    lexical, wanted = canonical(value.lexical, value.datatype), data_range.datatype
    if lexical is None:
        return False
    if wanted not in (ANY_LITERAL, value.datatype):
        kinds = {family(value.datatype), family(wanted)}
        related = len(kinds) == 1 or kinds == {xsd.INTEGER, xsd.DECIMAL}
        tagged = value.datatype == RDF + "langString" and wanted != RDF + "PlainLiteral"
        if tagged or not related or (wanted != OWL + "real" and canonical(lexical, wanted) is None):
            return False
    return breach(Value(lexical, value.datatype), data_range, value.lexical) is None


def python_value(value: Value) -> object:
    """An int, float, Decimal, bool, date, datetime, time or timedelta; the lexical form if none can hold the value."""
    convert = _TO_PYTHON.get(family(value.datatype))
    if convert is None:
        return value.lexical
    lexical = canonical(value.lexical, xsd.DOUBLE if value.datatype == xsd.FLOAT else value.datatype)
    try:
        return value.lexical if lexical is None else convert(lexical)
    except (ValueError, ArithmeticError):
        return value.lexical


def _rank(data_range: DataRange) -> tuple[int, str]:
    return _RANKS.get(family(data_range.datatype), 50), data_range.datatype


def _text(written: Written) -> str:
    if isinstance(written, str):
        return written.strip()
    if isinstance(written, bool):
        return "true" if written else "false"
    if isinstance(written, date | time):
        return written.isoformat()
    number = Decimal(repr(written) if isinstance(written, float) else written)
    if not number.is_finite():
        raise InvalidValue(f"{written} is not a finite number")
    if abs(number.adjusted()) > _MOST_DIGITS:
        raise InvalidValue(f"the number has more than {_MOST_DIGITS} digits")
    return xsd.decimal_form(number)


def _read(written: Written, text: str, data_range: DataRange, alternatives: Sequence[str]) -> Value:
    datatype = data_range.datatype
    if datatype == ANY_LITERAL and not isinstance(written, str):
        datatype = next(natural for python_type, natural in _NATURAL if isinstance(written, python_type))
    elif datatype in xsd.ANY_TEXT:
        datatype = xsd.STRING
    elif datatype in (OWL + "real", OWL + "rational"):
        datatype = xsd.DECIMAL
    kind = family(datatype)
    if data_range.one_of and kind not in xsd.NUMERIC and text not in data_range.one_of:
        text = next((member for member in data_range.one_of if _folded(member) == _folded(text)), text)
    form = _number(written, text, kind, alternatives) if kind in xsd.NUMERIC else _spelt(text, datatype)
    lexical = None if form is None else canonical(form, datatype)
    if form is None or lexical is None or (kind in xsd.NUMERIC and lexical.endswith("INF")):
        raise InvalidValue(_misfit(text, form, datatype))
    value = Value(lexical, datatype)
    if reason := breach(value, data_range, text if kind in xsd.NUMERIC and canonical(text, datatype) else form):
        raise InvalidValue(reason)
    return value


def _folded(text: str) -> list[str]:
    return text.casefold().split()


@cache
def _spellings() -> ModuleType:
    """Imported on first use: query results need only `python_value`, and the readers take time to compile."""
    from factloom.values import spellings

    return spellings


def _number(written: Written, text: str, kind: str, alternatives: Sequence[str]) -> str | None:
    if not isinstance(written, str):
        return text
    readings = _spellings().number_readings(text, xsd.STRING in alternatives)
    if not readings:
        return None
    only_integers = kind == xsd.INTEGER and xsd.NUMERIC.intersection(alternatives) <= {xsd.INTEGER}
    return xsd.decimal_form(readings[-1 if only_integers else 0])


def _spelt(text: str, datatype: str) -> str | None:
    if datatype == xsd.STRING:
        return text
    spellings = _spellings()
    try:
        form: str | None = spellings.lexical_form(text, datatype)
    except spellings.Unreadable as error:
        raise InvalidValue(f"{quoted(text)} {error}") from None
    return form


def _misfit(text: str, form: str | None, datatype: str) -> str:
    kind = family(datatype)
    if form is not None and kind == xsd.INTEGER and canonical(form, kind):
        low, high = xsd.INTEGER_BOUNDS[datatype]
        return f"{form} is below the minimum, {low}" if int(form) < low else f"{form} is above the maximum, {high}"
    if form is not None and kind in (xsd.DOUBLE, xsd.FLOAT) and canonical(form, kind):
        return f"{quoted(text)} is too large for an xsd:{local_name(datatype)}"
    if kind in _KINDS and (form is None or canonical(form, kind) is None):
        return f"{quoted(text)} is not {_KINDS[kind]}"
    return f"{quoted(text)} is not a valid {datatype.replace(XSD, 'xsd:')}"


def _timedelta(lexical: str) -> timedelta:
    length = xsd.parse_duration(lexical)
    if length is None or length.months:
        raise ValueError("months have no fixed length")
    return timedelta(microseconds=int(length.seconds * 1_000_000))


_TO_PYTHON: dict[str, Callable[[str], object]] = {
    xsd.INTEGER: int,
    xsd.DECIMAL: Decimal,
    xsd.DOUBLE: float,
    xsd.FLOAT: float,
    xsd.BOOLEAN: "true".__eq__,
    xsd.DATE: lambda lexical: date.fromisoformat(lexical[:10]),
    xsd.DATE_TIME: datetime.fromisoformat,
    xsd.TIME: time.fromisoformat,
    xsd.YEAR: int,
    xsd.DURATION: _timedelta,
}
