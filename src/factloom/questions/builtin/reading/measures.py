"""A noun or an attribute with the words that go before it: what is shown, counted, added up or sorted by."""

from typing import cast

import regex

from factloom.extract.builtin.english import singular
from factloom.plans.plan import Aggregate
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.reading.conditions import as_number, is_one_of
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.sentence import Match
from factloom.questions.builtin.sketch import Fact, Measure
from factloom.questions.builtin.words.likeness import content_words

# "ships", "French cargo ships", "ferries"
NOUNS = "NAME* [CLASS ROLE]+ | NAME"
# "tonnage", "the total tonnage", "the number of different ports", "the ship's tonnage"
MEASURE = (
    "(?<how> (TOTAL OF?)? COUNT?) OF? [ALL DISTINCT ITS]* ([CLASS ROLE] APOSTROPHE (?= ATTRIBUTE))?"
    f"(?<what> ATTRIBUTE | {NOUNS})"
)
IN_TOTAL = "(?<total> TOTAL (?! ATTRIBUTE))?"


def read_measure(parse: Parse, match: Match, counting: bool = False) -> Measure:
    """Of a match that holds a `MEASURE`. With `counting`, a noun stands for how many there are: "the most ships"."""
    measure, how = read_nouns(parse, *match.span("what")), parse.tags(match, "how")
    if "TOTAL" in how:
        if measure.attribute is None:
            raise Unreadable(parse.item(match, "how"))
        return measure._replace(aggregate=cast(Aggregate, parse.item(match, "how").meaning))
    if not (how or counting):
        return measure
    if measure.attribute:
        return _how_many(parse, match, measure, measure.attribute)
    # Nobody counts one thing: "How many Terns" and "How many ships Tern" must mean something else.
    names = (at for at in (measure.at, measure.at + 1) if parse.tag(at) == "NAME")
    if measure.thing.named and any(parse.things[at] is measure.thing for at in names):
        raise Unreadable(*parse.items[slice(*match.span())])
    return measure._replace(aggregate="count")


def read_count(parse: Parse, match: Match) -> Measure:
    """Of a `MEASURE` and an `IN_TOTAL`, as after "more than 5" in "ships" or "seats in total"."""
    measure = read_measure(parse, match, counting=True)
    return measure._replace(aggregate="sum") if match["total"] and not measure.aggregate else measure


def read_nouns(parse: Parse, start: int, end: int) -> Measure:
    """The last of "French cargo ships". The words before it say what it must have."""
    head = parse.about(end - 1)
    for at in range(start, end):
        item, thing = parse.items[at], parse.things[at]
        if item.tag == "NAME":
            parse.sketch.facts.append(Fact(thing, at, is_one_of(item, thing)))
        elif thing is not head.thing:
            if item.text.endswith("s"):  # A plural ends its phrase.
                raise Unreadable(parse.items[end - 1])
            parse.sketch.facts.append(Fact(thing, at))
            parse.sketch.doubt += 0.5
    return head


def _how_many(parse: Parse, match: Match, measure: Measure, attribute: Attribute) -> Measure:
    """Asking "how many seats" wants a stored number, and "how many years" or "how many cities" a count of values."""
    said, named = parse.items[measure.at].text.lower().split(), content_words(attribute.label)
    made_plural = any(word != singular(word) and word not in named and singular(word) in named for word in said)
    asks_count, samples = bool(match["how"]), parse.samples(attribute)
    if parse.lexicon.is_key(attribute) or "DISTINCT" in parse.tags(match):
        return measure._replace(aggregate="count_distinct")
    if as_number(measure.ref, attribute, samples) or parse.lexicon.is_time(attribute):
        return measure._replace(aggregate="count_distinct") if made_plural and asks_count else measure
    # Texts such as "1,200 (est.)" are amounts that cannot be added up, and their number is of no interest.
    figures = [sample for sample in samples if regex.match(r"\W{0,3}\d", str(sample))]
    if len(figures) > 1 or not (made_plural or asks_count):
        raise Unreadable(why=f"The values of {attribute.label} are not all numbers.")
    return measure._replace(aggregate="count_distinct")
