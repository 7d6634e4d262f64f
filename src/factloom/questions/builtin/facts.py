"""The phrases that say what must hold. Each reader returns whether the phrase was its own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import regex

from factloom.plans.plan import Call, Operator, Ref, Subquery, call
from factloom.questions.builtin.conditions import TEXT_TESTS, compare, is_one_of, is_set
from factloom.questions.builtin.items import Ambiguous, Item, not_found
from factloom.questions.builtin.parse import Match, Parse
from factloom.questions.builtin.sketch import Fact, Measure, Thing
from factloom.questions.builtin.units import factor

CONDITION = (
    r"(?:A(?:(?<=rA)o[CO](?=b))?(?P<gap>[opybrmn]*))?(?:(?P<op>[>tB])t?A?=?p?)?"
    r"(?P<value>[VQND])(?:(?<=B[ND])[&p](?P<value>[ND]))?(?P<unit>U)?(?P<op>z(?![ND]))?(?:(?P<inside>pi?)?[Aa])?"
)
AGAINST_ANOTHER = (
    r"(?:A[br]*)?(?P<op>>)A?(?:=|(?=g)|(?<=A>)(?=V))[br]*(?P<rest>[g^lVCOAa][^.,s&|]*?)(?=$|[.,&|]|p?[sd])"
)
# The thing that a name or number with no attribute picks out: "ship 3", "the tonnage of Titanic", "call at Atlantis".
_SLOT = regex.compile(
    r"(?<=(?P<thing>[CO])(?:[rbn]*m|b)?)[QN]|(?<=(?P<thing>[CO])[rbn]*)[t>]|(?<=(?P<thing>A)[ob]?)Q|Q(?='?(?P<thing>A))"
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
    if (name := values[0].name) and op == "=":
        if values[0].attribute and not name.end and name.value not in parse.samples(values[0].attribute):
            raise not_found(values[0])  # It is a guess, which the data does not bear out.
        thing = parse.things[match.start("value")]
        return bool(values[0].attribute or not places) and _state(parse, match, thing, is_one_of(values[0], thing))
    tested = [Measure(parse.things[at], parse.items[at].attribute) for at in places]
    measure = tested[0] if tested else _implied(parse, match, op)
    if measure is None or (attribute := measure.attribute) is None:
        return False
    if (times := factor(parse.item(match, "unit"), attribute) if match["unit"] else 1) != 1:
        if values[0].others:
            return False
        values = [replace(value, number=round(value.number * times, 9)) for value in values]
    samples = parse.samples(attribute) if values[0].tag == "N" else ()
    ops = (">=", "<=") if op == "between" else (op,)
    tests = [compare(measure.ref, attribute, *pair, samples) for pair in zip(ops, values, strict=True)]
    parse.compared = measure
    return _state(parse, match, measure.thing, call("and", *tests) if tests[1:] else tests[0])


def _is_whole(parse: Parse, match: Match, value: Item) -> bool:
    """False where a word at either end belongs to another phrase."""
    gap = match["gap"]
    if value.tag == "N" and not value.attribute and parse.precedes("(?<=[Nz])(?<!bCN)u?[COA]", match.end()):
        return False
    if gap is None or match["op"] == "t" or value.tag == "V":
        return not (gap is None and match["inside"] and value.tag in "ND" and not match["op"])
    asked = parse.asking and parse.follows("^[wW]b?[lu]*|&i?", match.start()) and not parse.sketch.facts
    asked = asked and parse.items[0].meaning != "who"
    return "r" not in gap and not (asked and (value.tag == "Q" or gap))


def _implied(parse: Parse, match: Match, op: str) -> Measure | None:
    """What is tested, when the phrase does not say."""
    before, value, lexicon = parse.tags[: match.start()], parse.item(match, "value"), parse.lexicon
    unknown = value.tag == "Q" and op == "="
    if parse.compared and parse.follows("[&|][bpn]*", match.start()):
        return None if unknown else parse.compared
    if op != "=" and (last := regex.search("A(?:o[CO])?[rb]*$" if op in TEXT_TESTS else "Ar?b$", before)):
        return parse.about(last.start())
    thing = parse.things.get(match.start("value"))
    if thing is None and (slot := _SLOT.match(parse.tags, match.start())):
        thing = parse.things[slot.start("link" if slot["link"] else "thing")]
        thing = parse.open_end(thing, match.start()) if slot["link"] else thing
    # A name that was not found may be misspelt or describe something, and "not" would then pass everything.
    if thing is None or (unknown and (value.stored or ("n" in before and value.text == value.meaning))):
        return None
    thing.named |= op == "="
    choose = lexicon.key_of if value.tag == "N" else lexicon.names_of
    found = [attribute for id in sorted(thing.classes) for attribute in choose(id)]
    if value.tag == "Q" and not lexicon.vocabulary.tables:
        found.append(lexicon.vocabulary.attributes["label"])
    elif value.tag != "Q" and op != "=":  # "Sailors under 30" speaks of their age.
        bare = 0 < value.number < 120 and parse.precedes("$|[.,&|b]|p[VQ]", match.end())
        found = [age for age in lexicon.measuring("age") if bare and lexicon.fits(thing.classes, age.domain)]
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
    if parse.follows("[rW]Vbn", at):
        raise Ambiguous(parse.items[at - 1])  # "Companies whose ferries are not retired" may have no ferry.
    held = parse.follows("[COV]r[rb]*n?[rb]*|n[rb]*", at) and parse.precedes("$|[.&|]", at + 1)
    if not (held or parse.precedes("[CVA]", at + 1) or parse.follows("[rnCOV]b*", at)):
        return False
    test = is_set(measure.ref, parse.samples(measure.attribute))
    return bool(test and (held or test.op == "=") and _state(parse, match, measure.thing, test))


def _state(parse: Parse, match: Match, thing: Thing, test: Call) -> bool:
    denied = "n" in match[0]
    parse.sketch.facts.append(Fact(thing, match.end() - 1, call("not", test) if denied else test))
    return True


def loose_verbs(parse: Parse) -> Iterator[Item]:
    """Those for which the joined things do not account."""
    yield from (item for at, item in enumerate(parse.items) if item.tag == "v" and not _words_a_link(parse, at))
    # To live or work somewhere is not to have been born there.
    if any(not edge.said and not parse.lexicon.is_nameless(edge.relation) for edge in parse.sketch.edges):
        yield from (item for item in parse.items if item.meaning == "stays")
    # In "ships that call at Oda", Oda must be a part of the call, and not the ship's home port.
    for match in regex.finditer("(?<=[rVCn])Cpn?V", parse.tags):
        link, end = parse.things[match.start()], parse.about(match.end() - 1).thing
        attribute = parse.items[match.end() - 1].attribute
        named = any(attribute in parse.lexicon.names_of(id) for id in end.classes)
        if parse.lexicon.links(link.classes) and end is not link and end.at < match.start() and not named:
            yield parse.items[match.start()]


def _words_a_link(parse: Parse, at: int) -> bool:
    """In "owners who keep a dog", the verb can only mean the link, as that has no name of its own."""
    if not parse.follows("[COVrbn]v*|[CVv]p|[CV].*[&|]", at):
        return False  # It is no verb here, as in "retired teachers".
    if any(item.meaning == "implied" for item in parse.items[at + 1 : at + 2]):
        return True  # In "sail from Oda", the preposition says it all.
    nouns = {place: thing for place, thing in sorted(parse.things.items()) if parse.tags[place] in "COV"}
    following = next((thing for place, thing in nouns.items() if place > at), None)
    if len(set(nouns.values())) < 2 or min(nouns) > at:
        return False
    return any(
        following in (None, edge.subject, edge.object)
        and not edge.said
        and parse.lexicon.is_nameless(edge.relation)
        and (edge.subject.said or not parse.lexicon.is_named_link(edge.subject.classes))
        for edge in parse.sketch.edges
    )
