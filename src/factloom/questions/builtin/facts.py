"""The phrases that say what must hold. Each reader returns whether the phrase was its own."""

from dataclasses import replace
from typing import cast

import regex

from factloom.plans.plan import Call, Operator, Ref, Subquery, call
from factloom.questions.builtin.conditions import TEXT_TESTS, compare, has_word, is_one_of, is_set
from factloom.questions.builtin.items import Item, Unreadable
from factloom.questions.builtin.parse import Match, Parse
from factloom.questions.builtin.sketch import Fact, Measure, Thing

CONDITION = (
    r"(?:A(?:(?<=rA)o[CO](?=b))?(?P<gap>[opybrmn]*))?(?:(?P<op>[>tB])t?A?=?p?)?"
    r"(?P<value>[VQND])(?:(?<=B.*)&(?P<value>[ND]))?(?P<unit>U)?(?P<op>z(?![ND]))?(?:(?P<inside>pi?)?[Aa])?"
)
AGAINST_ANOTHER = r"(?:A[br]*)?(?P<op>>)A?(?:=|(?=g))[br]*(?P<rest>[g^lVCOAa][^.,s&|]*?)(?=$|[.,&|]|p?[sd])"
# The thing that a name or number with no attribute picks out: "ship 3", "the tonnage of Titanic", "call at Atlantis".
_SLOT = regex.compile(
    r"(?<=(?P<thing>[CO])(?:[rbn]*m|b)?)[QN]|(?<=(?P<thing>[CO])[rbn]*)t|(?<=(?P<thing>A)[ob]?)Q|Q(?='?(?P<thing>A))"
    r"|(?<=r(?P<link>C)p)Q|Q(?=r(?P<link>C))"
)


def condition(parse: Parse, match: Match) -> bool:
    """Such as "over 900 tons", "name is not Tern", "launched between 1990 and 1999" and "Oda"."""
    values = [parse.items[at] for at in match.starts("value")]
    op = parse.item(match, "op").meaning or "between" if match["op"] else "="
    if match["inside"] and values[0].tag == "Q" and parse.item(match, "inside").text == "in":
        op = "contains"
    places = [at for at in range(*match.span()) if parse.items[at].attribute]
    if len({parse.items[at].attribute for at in places}) > 1 or (op == "between") != (len(values) == 2):
        return False
    if not _is_whole(parse, match, values[0]):
        return False
    if values[0].name and op == "=":
        thing = parse.things[match.start("value")]
        return bool(values[0].attribute or not places) and _state(parse, match, thing, is_one_of(values[0], thing))
    first = places[0] if places else None
    measure = (
        _implied(parse, match, op) if first is None else Measure(parse.things[first], parse.items[first].attribute)
    )
    if measure is None or (attribute := measure.attribute) is None:
        return False
    unit = parse.item(match, "unit").text if match["unit"] else ""
    if unit and not (has_word(attribute, unit) or (has_word(attribute, "age") and unit.startswith("year"))):
        raise Unreadable(why=f'The data does not say that {attribute.label} is in {unit}. Leave "{unit}" out.')
    samples = parse.samples(attribute) if values[0].tag == "N" else ()
    ops = (">=", "<=") if op == "between" else (op,)
    tests = [compare(measure.ref, attribute, *pair, samples) for pair in zip(ops, values, strict=True)]
    parse.compared = measure
    return _state(parse, match, measure.thing, call("and", *tests) if tests[1:] else tests[0])


def _is_whole(parse: Parse, match: Match, value: Item) -> bool:
    """False where a word at either end belongs to another phrase."""
    gap = match["gap"]
    if value.tag == "N" and not value.attribute and parse.precedes("(?<=[Nz])u?[COA]", match.end()):
        return False
    if gap is None or match["op"] == "t" or value.tag == "V":
        return not (gap is None and match["inside"] and value.tag in "ND" and not match["op"])
    asked = parse.asking and parse.follows("^[wW]b?[lu]*|&i?", match.start()) and not parse.sketch.facts
    return "r" not in gap and not (asked and (value.tag == "Q" or gap))


def _implied(parse: Parse, match: Match, op: str) -> Measure | None:
    """What is tested, when the phrase does not say."""
    before, value, lexicon = parse.tags[: match.start()], parse.item(match, "value"), parse.lexicon
    if parse.compared and parse.follows("[&|][bpn]*", match.start()):
        return parse.compared if value.tag != "Q" or op != "=" else None
    if op != "=" and (last := regex.search("A(?:o[CO])?[rb]*$" if op in TEXT_TESTS else "Ar?b$", before)):
        return parse.about(last.start())
    thing = parse.things.get(match.start("value"))
    if thing is None and (slot := _SLOT.match(parse.tags, match.start())):
        thing = parse.things[slot.start("link" if slot["link"] else "thing")]
        thing = parse.open_end(thing, match.start()) if slot["link"] else thing
    if thing is None or (value.tag != "Q" and op != "="):
        return None
    # A name that was not found may be misspelt or describe something, and "not" would then pass everything.
    if value.tag == "Q" and op == "=" and (value.stored or ("n" in before and value.text == value.meaning)):
        return None
    choose = lexicon.key_of if value.tag == "N" else lexicon.names_of
    found = [attribute for id in sorted(thing.classes) for attribute in choose(id)]
    if value.tag == "Q" and not lexicon.vocabulary.tables:
        found.append(lexicon.vocabulary.attributes["label"])
    thing.named |= op == "="
    return Measure(thing, found[0]) if found else None


def against_another(parse: Parse, match: Match) -> bool:
    """In "older than the average" and "a higher tonnage than Tern", the rest is a question of its own."""
    start, end = match.span("rest")
    places = [at for at in range(match.start(), start) if parse.items[at].attribute]
    rest, op = parse.items[start:end], cast(Operator, parse.item(match, "op").meaning)
    if not places and match["rest"].startswith("gA"):
        places = [start + 1]
    if len({parse.items[at].attribute for at in places}) != 1:
        return False
    measure = parse.about(places[0])
    if match["rest"] in ("A", "a") and rest[0].attribute:
        return _state(parse, match, measure.thing, call(op, measure.ref, Ref(measure.thing.var, rest[0].attribute.id)))
    how = rest.pop(0) if parse.precedes(r"g|\^A", start) else Item("^", meaning="max" if op[0] == ">" else "min")
    if not (rest and rest[0].tag in "A#"):
        rest = [Item("A", attribute=measure.attribute), Item("o"), *rest]
    other = Subquery(parse.nested([replace(how, attribute=None), *rest]))
    inner = {parse.things.get(at) for at in range(start, end)} - {measure.thing}
    parse.sketch.forget(inner - {thing for at, thing in parse.things.items() if not start <= at < end})
    return _state(parse, match, measure.thing, call(op, measure.ref, other))


def flag(parse: Parse, match: Match) -> bool:
    """An attribute with no value: "retired ships", "ships that have no tonnage"."""
    at = match.start()
    measure = parse.about(at)
    if parse.items[at].meaning or measure.attribute is None or parse.lexicon.is_key(measure.attribute):
        return False
    held = parse.follows("[COV]r[rb]*n?[rb]*|n[rb]*", at) and parse.precedes("$|[.&|]", at + 1)
    if not (held or parse.precedes("[CVA]", at + 1) or parse.follows("[rnCOV]b*", at)):
        return False
    test = is_set(measure.ref, parse.samples(measure.attribute))
    return (held or test.op == "=") and _state(parse, match, measure.thing, test)


def _state(parse: Parse, match: Match, thing: Thing, test: Call) -> bool:
    denied = "n" in match[0]
    parse.sketch.facts.append(Fact(thing, match.end() - 1, call("not", test) if denied else test))
    return True
