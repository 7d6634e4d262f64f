"""A test of an attribute against what the question gives: names, texts, numbers and dates."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import cast

from factloom.plans.plan import Call, Expression, Operator, Ref, Value, call
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.items import Item, Unreadable
from factloom.questions.builtin.sketch import Thing
from factloom.questions.builtin.words.likeness import has_word

TEXT_TESTS = ("contains", "starts_with", "ends_with")
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_FLAGS = ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"f", "t"}, {"false", "true"})
_YES = frozenset({"1", "yes", "y", "t", "true"})


def is_one_of(names: Item, thing: Thing) -> Call:
    """That the thing is, or has, one of the stored names."""
    values = [Value(item.name.iri or item.name.value) for item in (names, *names.others) if item.name]
    return call("in" if values[1:] else "=", Ref(thing.var, names.attribute.id if names.attribute else None), *values)


def compare(ref: Expression, attribute: Attribute, op: str, value: Item, samples: Sequence[object]) -> Call:
    tests = [_test(ref, attribute, cast(Operator, op), one, samples) for one in (value, *value.others)]
    if len(tests) > 1 and all(test.op == "=" and test.args[0] == tests[0].args[0] for test in tests):
        return call("in", tests[0].args[0], *(test.args[1] for test in tests))
    return tests[0] if len(tests) == 1 else call("or", *tests)


def _test(ref: Expression, attribute: Attribute, op: Operator, value: Item, samples: Sequence[object]) -> Call:
    dated = attribute.kind in ("date", "timestamp")
    if op in TEXT_TESTS and attribute.kind in ("text", "any") and value.tag != "NAME":
        return call(op, call("lower", ref), Value((value.meaning or value.text).lower()))
    if value.tag == "TEXT" and op == "=" and attribute.kind in ("text", "any"):
        # Linking has looked for a label in every case, and to do so again would read them all.
        folded = call("=", call("lower", ref), Value(value.meaning.lower()))
        return call("=", ref, Value(value.meaning)) if attribute.built_in else folded
    if value.tag == "DATE" and dated:
        return _within(ref, op, value.meaning)
    if value.tag == "NUMBER" and dated and (value.meaning or 1000 <= value.number <= 2200):
        return call(op, call("month" if value.meaning else "year", ref), Value(value.number))
    if value.meaning == "month" and not has_word(attribute, "month"):
        raise Unreadable(value)
    if value.tag == "NUMBER" and op == "=" and attribute.kind == "text":
        return call("=", ref, Value(str(value.number)))
    if value.tag == "NUMBER" and (number := as_number(ref, attribute, samples)):
        # "Over 2 million" is 2 in a column that is kept in millions.
        said = (scale for word, scale in _SCALES.items() if word in value.text and has_word(attribute, word))
        return call(op, number, Value(next((value.number / scale for scale in said), value.number)))
    raise Unreadable(why=f'I could not compare {attribute.label} with "{value.text}".')


def _within(ref: Expression, op: Operator, period: str) -> Call:
    """A day or a month is a stretch of time: "after March" starts in April."""
    whole_month = period.count("-") == 1
    first = date.fromisoformat(f"{period}-01".zfill(10) if whole_month else period.zfill(10))
    first = min(first, date(9999, 11, 1))
    following = (first + timedelta(31)).replace(day=1) if whole_month else first + timedelta(1)
    start, end = Value(first.isoformat()), Value(following.isoformat())
    if op == "=":
        return call("and", call(">=", ref, start), call("<", ref, end))
    return call(">=" if op[0] == ">" else "<", ref, start if op in (">=", "<") else end)


def as_number(ref: Expression, attribute: Attribute, samples: Sequence[object]) -> Expression | None:
    """Numbers are often kept as text."""
    if attribute.kind in ("integer", "number"):
        return ref
    if samples and all(str(sample).lstrip("-").replace(".", "", 1).isdecimal() for sample in samples):
        return call("number", ref) if isinstance(samples[0], str) else ref
    return None


def yes_of(samples: Sequence[object]) -> int | str | None:
    """If these are the values of a flag, the one that says yes."""
    if not any(flags.issuperset(str(sample).lower() for sample in samples) for flags in _FLAGS):
        return None
    return next((one for one in samples if isinstance(one, int | str) and str(one).lower() in _YES), None)


def is_set(ref: Expression, samples: Sequence[object]) -> Call | None:
    """For a flag, that it says yes. For anything else, that it has a value, and one other than zero."""
    if (yes := yes_of(samples)) is not None:
        return call("=", ref, Value(yes))
    if 0 in samples and any(isinstance(sample, int | float) and sample < 0 for sample in samples):
        return None  # "No delay" may or may not take in a negative one.
    return call("!=", call("coalesce", ref, Value(0)), Value(0)) if 0 in samples else call("not", call("is_null", ref))


def contradicts(first: Call | None, second: Call | None) -> bool:
    """Whether no one value passes both tests, so that "both ... and" must speak of two things."""
    if not (first and second and len(first.args) == len(second.args) == 2):
        return False
    one, other = first.args[0], second.args[0]
    if {one, call("lower", one)}.isdisjoint({other, call("lower", other)}):
        return False
    tests = {test.op[0]: test.args[1].value for test in (first, second) if isinstance(test.args[1], Value)}
    below, above = tests.get("<"), tests.get(">")
    if isinstance(below, int | float) and isinstance(above, int | float):
        return below < above
    return first.op == second.op == "=" and first != second
