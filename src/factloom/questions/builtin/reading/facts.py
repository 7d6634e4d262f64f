"""The phrases that say what must hold."""

from dataclasses import replace
from typing import cast

from factloom.plans.plan import Call, Operator, Ref, Subquery, call
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.items import Ambiguous, Item, not_found
from factloom.questions.builtin.reading.conditions import TEXT_TESTS, compare, is_one_of, is_set
from factloom.questions.builtin.reading.parse import VALUE, Parse
from factloom.questions.builtin.sentence import Match
from factloom.questions.builtin.sketch import Fact, Measure, Thing
from factloom.questions.builtin.words.units import factor

_GAP = "[OF IN BY BE THAT CALLED NOT]*"
# After an attribute, this makes it the subject of a test.
TESTED = f"{_GAP} ([COMPARE CONTAINS BETWEEN] | {VALUE})"
CONDITION = (
    f"(ATTRIBUTE ((?<= THAT ATTRIBUTE) OF [CLASS ROLE] (?= BE))? (?<gap> {_GAP}))?"  # "tonnage (of the ship) is not"
    "((?<op> [COMPARE CONTAINS BETWEEN]) CONTAINS? ATTRIBUTE? THAN? IN?)?"  # "a higher tonnage than"
    f"(?<value> {VALUE}) ((?<= BETWEEN [NUMBER DATE]) [AND IN] (?<value> [NUMBER DATE]))?"  # "900 (and 1300)"
    "(?<unit> UNIT)? (?<op> OR_MORE (?! [NUMBER DATE]))?"  # "kg or more"
    "((?<inside> IN ITS?)? [ATTRIBUTE ADJECTIVE])?"  # "in weight", "heavy"
)
AGAINST_ANOTHER = (
    "(ATTRIBUTE [BE THAT]*)? (?<op> COMPARE) ATTRIBUTE?"  # "tonnage is higher", "a higher tonnage"
    "(THAN | (?= TOTAL) | (?<= ATTRIBUTE COMPARE) (?= NAME)) [BE THAT]*"  # "than", "above average", "launched after X"
    "(?<rest> [TOTAL MOST ALL NAME CLASS ROLE ATTRIBUTE ADJECTIVE] [^STOP COMMA SORTED AND OR]*?)"
    "(?= $ | [STOP COMMA AND OR] | IN? [SORTED DIRECTION])"
)
# The thing that a value with no attribute picks out.
_PICKED_OUT = (
    "(?<= (?<thing> [CLASS ROLE]) ([THAT BE NOT]* CALLED | BE)?) [TEXT NUMBER]"  # "ship 3", "the ship called Titanic"
    "| (?<= (?<thing> [CLASS ROLE]) [THAT BE NOT]*) [CONTAINS COMPARE]"  # "ships that start with T"
    "| (?<= (?<thing> ATTRIBUTE) [OF BE]?) TEXT | TEXT (?= APOSTROPHE? (?<thing> ATTRIBUTE))"  # "the age of Titanic"
    "| (?<= THAT (?<link> CLASS) IN) TEXT | TEXT (?= THAT (?<link> CLASS))"  # "call at Atlantis", "Titanic calls"
)


def condition(parse: Parse, match: Match) -> bool:
    """Such as "over 900 tons", "name is not Tern", "launched between 1990 and 1999" and "Oda"."""
    values = [parse.items[at] for at in match.starts("value")]
    op = (parse.item(match, "op").meaning or "between") if match["op"] else "="
    if match["inside"] and values[0].tag == "TEXT" and parse.item(match, "inside").text == "in":
        op = "contains"  # "'er' in its name"
    places = [at for at in range(*match.span()) if parse.items[at].attribute]
    if len({parse.items[at].attribute for at in places}) > 1 or (op == "between") != (len(values) == 2):
        return False
    if not _is_whole(parse, match, values[0]):
        return False
    if values[0].name and op == "=":
        return (values[0].attribute is not None or not places) and _stored_name(parse, match, values[0])
    measure = Measure(parse.things[places[0]], parse.items[places[0]].attribute) if places else None
    measure = measure or _tested_before(parse, match, op)
    if measure is None or measure.attribute is None:
        return False
    return _comparison(parse, match, measure, measure.attribute, op, values)


def _stored_name(parse: Parse, match: Match, value: Item) -> bool:
    guessed = value.name is not None and not value.name.end  # "Women" may be stored as F.
    if guessed and value.name and value.attribute and value.name.value not in parse.samples(value.attribute):
        raise not_found(value)
    thing = parse.things[match.start("value")]
    return _state(parse, match, thing, is_one_of(value, thing))


def _comparison(parse: Parse, match: Match, tested: Measure, attribute: Attribute, op: str, values: list[Item]) -> bool:
    # An unquoted name is hardly a code that is not stored, least of all if it is a part of some stored name.
    unquoted = values[0].tag == "TEXT" and values[0].text == values[0].meaning
    if unquoted and op == "=" and (values[0].stored or parse.lexicon.refers(attribute)):
        return False
    if match["unit"] and (times := factor(parse.item(match, "unit"), attribute)) != 1:
        if values[0].others:
            return False
        values = [replace(value, number=round(value.number * times, 9)) for value in values]
    samples = parse.samples(attribute) if values[0].tag == "NUMBER" else ()
    ops = (">=", "<=") if op == "between" else (op,)
    tests = [compare(tested.ref, attribute, one, value, samples) for one, value in zip(ops, values, strict=True)]
    parse.compared = tested
    return _state(parse, match, tested.thing, call("and", *tests) if tests[1:] else tests[0])


def _is_whole(parse: Parse, match: Match, value: Item) -> bool:
    """False where a word at either end belongs to another phrase."""
    if match["gap"] is None:  # No attribute leads it. In "5 in stock", a bare number tests nothing.
        return not (match["inside"] and value.tag in ("NUMBER", "DATE") and not match["op"])
    if parse.tags(match, "op") == ["CONTAINS"] or value.tag == "NAME":
        return True
    # In "What is the tonnage of Titanic?", the attribute is asked for.
    first = parse.before(match.start(), "^ [WHAT WHO] BE? [ALL DISTINCT]* | AND ITS?") and not parse.sketch.facts
    asked = parse.asking and first and parse.items[0].meaning != "who"
    return "THAT" not in parse.tags(match, "gap") and not (asked and (value.tag == "TEXT" or match["gap"]))


def _tested_before(parse: Parse, match: Match, op: str) -> Measure | None:
    """What is tested, when the phrase does not say."""
    at, value = match.start(), parse.item(match, "value")
    unknown_name = value.tag == "TEXT" and op == "="
    if parse.compared and parse.before(at, "[AND OR] [BE IN NOT]*"):  # "over 900 tons and under 2000"
        return None if unknown_name else parse.compared
    # "the name of the ship that starts with T", "a tonnage that is over 900"
    earlier = "ATTRIBUTE (OF [CLASS ROLE])? [THAT BE]*" if op in TEXT_TESTS else "ATTRIBUTE THAT? BE"
    if op != "=" and (last := parse.before(at, earlier)):
        return parse.about(last.start())
    thing = parse.things.get(match.start("value")) or _picked_out(parse, at)
    # A name that was not found may be misspelt or describe something, and "not" would then pass everything.
    denied = parse.before(at, "NOT .*") and value.text == value.meaning
    if thing is None or (unknown_name and (value.stored or denied)):
        return None
    thing.named |= op == "="
    found = _implied_attributes(parse, match, thing, op)
    return Measure(thing, found[0]) if found else None


def _picked_out(parse: Parse, at: int) -> Thing | None:
    if not (slot := parse.match(_PICKED_OUT, at)):
        return None
    return parse.open_end(parse.things[slot.start("link")], at) if slot["link"] else parse.things[slot.start("thing")]


def _implied_attributes(parse: Parse, match: Match, thing: Thing, op: str) -> list[Attribute]:
    """A text is the thing's name, "ship 3" gives its key, and "sailors under 30" their age."""
    value, lexicon = parse.item(match, "value"), parse.lexicon
    if value.tag != "TEXT" and op != "=":
        bare = 0 < value.number < 120 and parse.match("$ | [STOP COMMA AND OR BE] | IN [NAME TEXT]", match.end())
        return [age for age in lexicon.measuring("age") if bare and parse.fits(thing, age.domain)]
    choose = lexicon.key_of if value.tag == "NUMBER" else lexicon.names_of
    found = [attribute for id in sorted(thing.classes) for attribute in choose(id)]
    if value.tag == "TEXT" and not lexicon.vocabulary.tables:
        found.append(lexicon.vocabulary.attributes["label"])
    return found


def against_another(parse: Parse, match: Match) -> bool:
    """In "older than the average" and "a higher tonnage than Tern", the rest is a question of its own."""
    start, end = match.span("rest")
    rest, op = list(parse.items[start:end]), cast(Operator, parse.item(match, "op").meaning)
    places = [at for at in range(match.start(), start) if parse.items[at].attribute]
    if not places and parse.match("TOTAL ATTRIBUTE", start, end):  # "more than the average tonnage"
        places = [start + 1]
    if len({parse.items[at].attribute for at in places}) != 1:
        return False
    measure = parse.about(places[0])
    if parse.tags(match, "rest") in (["ATTRIBUTE"], ["ADJECTIVE"]) and rest[0].attribute:  # "wider than tall"
        return _state(parse, match, measure.thing, call(op, measure.ref, Ref(measure.thing.var, rest[0].attribute.id)))
    # To be over several values is to be over the highest.
    extreme = Item("MOST", meaning="max" if op.startswith(">") else "min")
    how = rest.pop(0) if parse.match("TOTAL | MOST ATTRIBUTE", start) else extreme
    if not (rest and rest[0].tag in ("ATTRIBUTE", "COUNT")):
        rest = [Item("ATTRIBUTE", attribute=measure.attribute), Item("OF"), *rest]
    other = Subquery(parse.plan_part([replace(how, attribute=None), *rest]))
    outside = {thing for at, thing in parse.things.items() if not start <= at < end}
    parse.sketch.forget({*parse.things.values()} - outside - {measure.thing})
    return _state(parse, match, measure.thing, call(op, measure.ref, other))


def flag(parse: Parse, match: Match) -> bool:
    """An attribute with no value: "retired ships", "ships that have no tonnage"."""
    at = match.start()
    measure = parse.about(at)
    if parse.items[at].meaning or measure.attribute is None or measure.attribute.identifies:
        return False
    if parse.before(at, "[THAT WHO WHAT] NAME BE NOT"):
        raise Ambiguous(parse.items[at - 1])  # "Companies whose ferries are not retired" may have no ferry.
    had = parse.before(at, "([CLASS ROLE NAME] THAT | NOT) [THAT BE]*") and parse.after(at, "$ | [STOP AND OR]")
    describes = not parse.lexicon.is_key(measure.attribute) and (
        parse.after(at, "[CLASS NAME ATTRIBUTE]") or parse.before(at, "[THAT NOT CLASS ROLE NAME] BE*")
    )
    test = is_set(measure.ref, parse.samples(measure.attribute)) if had or describes else None
    return test is not None and (bool(had) or test.op == "=") and _state(parse, match, measure.thing, test)


def _state(parse: Parse, match: Match, thing: Thing, test: Call) -> bool:
    denied = "NOT" in parse.tags(match)
    parse.sketch.facts.append(Fact(thing, match.end() - 1, call("not", test) if denied else test))
    return True
