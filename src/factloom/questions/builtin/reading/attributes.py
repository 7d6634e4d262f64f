"""Whose each attribute is. A value, and a word such as "oldest", goes with the attribute that it implies."""

from factloom.ontology.terms import Requirement
from factloom.questions.builtin.items import Item, Unreadable
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.sketch import Thing, classes_of

# "the name and age of each young teacher", "the age of Ann's teacher", and "the oldest teacher"
_OWNER_FOLLOWS = (
    "ATTRIBUTE ([COMMA AND]+ [TOTAL MOST COUNT DISTINCT ITS]* ATTRIBUTE)* [OF IN]"
    "  [EACH ALL DISTINCT MOST COUNT COMMON NUMBER ORDINAL]* ([CLASS ROLE NAME] APOSTROPHE)* [ATTRIBUTE NAME]??"
    "  (NAME (?= NAME* CLASS))*+ (?<owner> [CLASS ROLE NAME])"
    "| [NAME MOST] NUMBER? NAME? (?<owner> [CLASS ROLE])"
)


def owner_of(parse: Parse, at: int) -> Thing:
    """The likeliest thing that can have it. If there is none, it implies one more, as "Norwegian" implies a port."""
    item, sketch = parse.items[at], parse.sketch
    domain = item.attribute.domain if item.attribute else ()
    if item.name and item.name.classes:
        domain = (item.name.classes,)
    verb = parse.find("THAT CLASS")
    if item.meaning == "when" and verb and not parse.fits(parse.things[verb.end() - 1], domain):
        raise Unreadable(item)  # "When did Ann order?" asks for the time of the order.
    value = parse.match("ATTRIBUTE [BE OF]? NAME", at)  # "whose name is Tern"
    if value and (last := value.end() - 1) in parse.things and parse.items[last].attribute == item.attribute:
        return parse.things[last]

    follows = parse.match(_OWNER_FOLLOWS, at)
    stated = parse.things.get(follows.start("owner")) if follows else None
    attached = item.tag == "ATTRIBUTE" and parse.tag(at - 1) in ("CLASS", "ROLE", "APOSTROPHE")  # "the ship's age"
    earlier, later = _nouns_before(parse, at), list(parse.things_after(at).values())
    likely = [stated] if stated and not attached else _in_focus(parse, at, earlier, attached) or later[:1]
    if likely and (stated or parse.before(at, "CLASS THAT? MOST?")) and _has_namesake(parse, likely[0], item, domain):
        raise Unreadable(item)

    for rank, thing in enumerate([*likely, *earlier, *later, *sketch.things]):
        if parse.fits(thing, domain):
            sketch.doubt += 0.05 * rank if thing in likely else 0.6 if stated or attached else 0.3
            if stated and not attached and thing.said and thing.at > stated.at:
                sketch.doubt += 0.6  # "The age of the ships of the company" is hardly the company's.
            thing.classes = thing.classes or classes_of(domain)
            return thing
    _check_implies_another(parse, at, stated, bool(likely))
    if attached:
        sketch.doubt += 1.2
    elif likely:
        sketch.doubt += 0.6 if item.tag in ("MOST", "COMPARE", "ADJECTIVE") else 0.3
    return sketch.add_thing(classes_of(domain), at)


def _check_implies_another(parse: Parse, at: int, stated: Thing | None, has_subject: bool) -> None:
    item = parse.items[at]
    if has_subject and (item.tag in ("NUMBER", "DATE") or item.meaning in ("when", "where")):
        raise Unreadable(item)  # It would be the time or place of something else.
    if stated and parse.match("(?<! [TOTAL COUNT MOST] OF?) ATTRIBUTE OF", at) and _is_of_members(parse, item, stated):
        raise Unreadable(item)


def _nouns_before(parse: Parse, at: int) -> list[Thing]:
    before = parse.things_before(at).items()
    return [thing for place, thing in before if parse.match("(?<! THAN) [CLASS ROLE NAME]", place)]


def _in_focus(parse: Parse, at: int, earlier: list[Thing], attached: bool) -> list[Thing]:
    """The last thing named. After a full stop, "and" or "their", the sentence's subject comes before it."""
    resumed = parse.before(at, "[STOP ITS AND OR] [^CLASS ROLE]*") and not attached
    return earlier[-1:] + earlier[:1] if resumed else earlier[:1]


def _has_namesake(parse: Parse, thing: Thing, item: Item, domain: Requirement) -> bool:
    """If ships have a name of their own, "the name of the ship" is not a port's."""
    labels = {attribute.label for id in thing.classes for attribute in parse.lexicon.attributes_of(id)}
    return bool(item.attribute and item.attribute.label in labels) and not parse.fits(thing, domain)


def _is_of_members(parse: Parse, item: Item, owner: Thing) -> bool:
    """The age of a ship is not that of its crew."""
    lexicon, domain = parse.lexicon, item.attribute.domain if item.attribute else ()
    names = [name for id in classes_of(domain) for name in lexicon.names_of(id)]
    belongs = any(link.domain == domain and parse.fits(owner, link.range) for link in lexicon.relations)
    return belongs and bool(names) and item.attribute not in names and " " not in item.text
