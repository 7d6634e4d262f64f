"""Which things a question speaks of: one for each noun and name, unless it is one that was already brought up."""

from factloom.questions.builtin.items import Item
from factloom.questions.builtin.reading.attributes import owner_of
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.reading.relations import ends_of, relate
from factloom.questions.builtin.sketch import Thing, classes_of

# A name that is not stored, at one end of a relation: "call at Atlantis", "Titanic calls", "Titanic's operator".
_UNKNOWN_END = "(?<= RELATION [IN BY OF]? | ROLE OF) TEXT | TEXT (?= [BE THAT]* RELATION | APOSTROPHE ROLE)"


def find_things(parse: Parse) -> None:
    """Fills in `parse.things`, and adds the edges that words name."""
    for at in parse.places("CLASS", "ROLE"):
        parse.things[at] = _of_noun(parse, at)
    for at, item in enumerate(parse.items):
        if item.name and (item.name.iri or parse.lexicon.is_name(item.attribute, item.name.classes)):
            parse.things[at] = _of_name(parse, at, item.name.classes)
            parse.things[at].named = True
        elif parse.match(_UNKNOWN_END, at):
            parse.things[at] = parse.sketch.add_thing(frozenset(), at)
    for at, item in enumerate(parse.items):
        if at not in parse.things and (item.attribute or item.name):
            parse.things[at] = owner_of(parse, at)
    # Names that "and" or "or" joins are most likely of one sort.
    for pair in parse.find_all("[NAME TEXT] [AND OR COMMA]+ NOT? IN? [NAME TEXT]", overlapped=True):
        first, second = parse.items[pair.start()], parse.items[pair.end() - 1]
        if first.attribute != second.attribute:
            parse.sketch.doubt += 1.5 if first.stored or second.stored else 0.5
    for at, item in enumerate(parse.items):
        if item.relation:
            relate(parse, at, item.relation)


def _of_noun(parse: Parse, at: int) -> Thing:
    """A noun that is repeated is the same thing, and so are the two of "ships that are ferries"."""
    item = parse.items[at]
    classes = frozenset({item.of.id}) if item.of else classes_of(ends_of(item.relation)[0] if item.relation else ())
    for place, thing in parse.things_before(at).items():
        earlier = parse.items[place]
        repeated = _term(earlier) == _term(item) and not _leads_back(parse, thing, place, at)
        described = parse.between(place, at, "(THAT? BE NOT?)?") and _may_be(parse, thing.classes, classes)
        if repeated or (described and not (earlier.relation and item.relation)):
            if not parse.between(place, at, ".* NOT .*"):
                thing.classes |= classes
            return thing
    return parse.sketch.add_thing(classes, at, said=True)


def _of_name(parse: Parse, at: int, classes: frozenset[str]) -> Thing:
    for place in sorted(parse.things, key=lambda place: abs(place - at)):
        thing = parse.things[place]
        same = _names_later(parse, at, place) if place > at else _names_earlier(parse, at, place)
        if same and _may_be(parse, classes, thing.classes):
            thing.classes = thing.classes or classes
            return thing
    return parse.sketch.add_thing(classes, at)


def _names_later(parse: Parse, at: int, noun: int) -> bool:
    """As in "the Norline company", "Oda as their home port" and "is Oda the home port of"."""
    if parse.items[at + 1].text == "as":
        return parse.between(at, noun, "IN ITS?")
    if parse.tag(noun) == "CLASS":
        return parse.between(at, noun, "BE?")
    return noun == at + 1 and bool(parse.match("(?<= ^ BE) NAME ROLE OF | (?<= BE) NAME ROLE OF (STOP | $)", at))


def _names_earlier(parse: Parse, at: int, place: int) -> bool:
    if parse.tag(place) == "NAME":
        # "At Oda but not at Vik" speaks twice of one port, unless a new term comes between.
        terms = list(map(_term, parse.items))
        fresh = any(terms[one] not in terms[:one] for one in range(place + 1, at) if any(terms[one]))
        return not fresh and parse.between(place, at, "(.* [AND OR NOT] .*)?")
    if any(one.tag == "ATTRIBUTE" and one.attribute == parse.items[at].attribute for one in parse.items[place:at]):
        return not _leads_back(parse, parse.things[place], place + 1, at)  # "the ship whose name is Tern"
    # "the ship Tern", "the ship called Tern" and "the port of Oda", but not "the ship with Tern" or "the owner of Tern"
    gap = "[THAT BE NOT CALLED]*" if parse.tag(place) == "ROLE" else "[THAT BE NOT CALLED OF]*"
    return parse.between(place, at, gap) and not parse.between(place, at, "THAT")


def _term(item: Item) -> tuple[object, object]:
    return item.of, item.relation


def _may_be(parse: Parse, classes: frozenset[str], others: frozenset[str]) -> bool:
    return parse.lexicon.fits(classes, tuple(frozenset({id}) for id in others))


def _leads_back(parse: Parse, thing: Thing, start: int, end: int) -> bool:
    """Whether a relation among these items stays within the thing's class: "ships that tow ships" speaks of two."""
    relations = (item.relation for item in parse.items[start:end] if item.relation)
    return any(parse.fits(thing, relation.domain + relation.range) for relation in relations)
