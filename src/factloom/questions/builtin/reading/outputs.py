"""Which nouns and attributes the question asks for."""

from factloom.names import words
from factloom.plans.plan import Column, Node, Plan, Ref, Subquery, call
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.items import Item, Unreadable
from factloom.questions.builtin.reading.conditions import yes_of
from factloom.questions.builtin.reading.facts import TESTED
from factloom.questions.builtin.reading.measures import read_nouns
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.sentence import Match
from factloom.questions.builtin.sketch import Edge, Fact, Measure, Thing, classes_of
from factloom.questions.builtin.words.likeness import content_words, has_word
from factloom.questions.builtin.words.phrases import LOCATIONS, TIME

# Before a noun that is asked for: "Which ...", "and ...", "At which ...", then "all Norline's 3 oldest French ...".
_BEFORE_WANTED_NOUN = (
    "(^ [WHAT WHO]? BE? | [AND COMMA STOP] [WHAT BE]* | ^ IN [WHAT WHO] | [STOP COMMA] [WHAT WHO] BE?)"
    "[EACH ALL DISTINCT]* ([CLASS NAME] APOSTROPHE)? ([NUMBER ORDINAL]? MOST NUMBER?)? [NAME ATTRIBUTE]*"
)
# Before an attribute that is asked for, other than the first: "and ...", "with their ...", then "the ship's ...".
_BEFORE_NEXT_ATTRIBUTE = (
    "([AND COMMA STOP] [IN WHAT WHO BE THAT]* | [WHAT WHO] BE* | THAT ITS)"
    "[EACH ALL DISTINCT ITS]* (MOST? [CLASS ROLE NAME] APOSTROPHE? BE?)?"
)


def noun(parse: Parse, match: Match) -> bool:
    """In "Which ships call at French ports?", the first is asked for, and of the second there must be one."""
    (start, end), sketch = match.span(), parse.sketch
    last, wanted = parse.items[end - 1], _is_wanted(parse, *match.span())
    if last.tag == "NAME" and (parse.things[end - 1].named or sketch.outputs or not wanted):
        return False  # It is a condition, unlike in "List the ferries".
    measure = read_nouns(parse, start, end)
    if _begins_another_question(parse, start, end, measure, wanted):
        return False
    if wanted:
        sketch.outputs.append(measure)
    if last.of and last.of.id not in measure.thing.classes:  # "ships that are not ferries"
        members = Plan(nodes=(Node("member", last.of.id),), select=(Column("member", Ref("member")),))
        sketch.facts.append(Fact(measure.thing, end - 1, call("in", measure.ref, Subquery(members))))
    is_verb = parse.match("(?<= THAT) CLASS IN", start) and parse.lexicon.links(measure.thing.classes)
    if measure.thing.at >= start and last.tag != "NAME" and not is_verb:
        sketch.facts.append(Fact(measure.thing, end - 1))
    return True


def _is_wanted(parse: Parse, start: int, end: int) -> bool:
    # Neither "What did Ann order?" nor "Where was the captain born?" asks for its noun.
    opening = {item.meaning for item in parse.items[:2]}
    inverted = "do" in opening or ("where" in opening and parse.places("RELATION"))
    if inverted and parse.before(start, "^ [WHAT WHO] BE [CLASS NAME APOSTROPHE]*"):
        return False
    asked_of = parse.match("ATTRIBUTE BE", end) and parse.items[end + 1].meaning == "do"
    has_verb = parse.match("ATTRIBUTE MOST", end) and parse.items[end].is_past  # "Which ship launched first?"
    if asked_of or (parse.match(f"APOSTROPHE | ATTRIBUTE (?! {TESTED})", end) and not has_verb):
        return False  # "the ship's age", "the ship age", "Which ship types does Norline ..."
    if parse.before(start, "[AND THAT COMMA] ITS"):
        return True  # "with their home ports"
    after_output = parse.sketch.outputs and parse.tag(start - 1) == "ATTRIBUTE"
    return parse.asking and bool(parse.before(start, _BEFORE_WANTED_NOUN)) and not after_output


def _begins_another_question(parse: Parse, start: int, end: int, measure: Measure, wanted: bool) -> bool:
    """A join would get these wrong: "the cities of owners and vets", "how many ships and ports", "ships that call at
    Oda and the company"."""
    if parse.match("[AND OR] CLASS (?! [ATTRIBUTE APOSTROPHE])", end):
        second = parse.things[end + 1]
        labels = {attribute.label for id in second.classes for attribute in parse.lexicon.attributes_of(id)}
        shown = [output for output in parse.sketch.outputs if output.thing in (measure.thing, second)]
        if any(not parse.asking or (one.attribute and one.attribute.label in labels) for one in shown):
            return True
    if wanted:
        return bool(parse.before(start, "COUNT [ALL DISTINCT]* CLASS [AND COMMA]+"))
    added = parse.items[end - 1].meaning == "the" and parse.tag(start - 1) in ("AND", "COMMA")
    return added and bool(parse.match("THAT* STOP? $", end))


def attribute(parse: Parse, match: Match) -> bool:
    """One that is asked for, as in "the name and tonnage of Tern"."""
    at, sketch = match.start(), parse.sketch
    measure, meaning = parse.about(at), parse.items[at].meaning
    if meaning == "implied" or sketch.yes_or_no or (meaning == "where" and parse.find("RELATION | NAME THAT CLASS")):
        return False
    # In "When was Tern launched?" and "What year was Tern launched?", the verb tells which date is meant.
    said = list(map(parse.about, parse.places("ATTRIBUTE")))
    if meaning == "when" and {one.attribute for one in said} & {*parse.lexicon.measuring(TIME)} - {measure.attribute}:
        return False
    if not measure.period and any(one.period and one.attribute == measure.attribute for one in said):
        return True
    if _is_stray(parse, at) and all(one.attribute != measure.attribute for one in sketch.outputs + sketch.groups):
        return False
    sketch.outputs.append(measure)
    # "Which countries" wants each once, unlike "the countries of the ports".
    which = parse.before(at, "^ IN? (?<word> WHAT) CLASS?")
    if which and parse.item(which, "word").text.lower() in ("what", "which") and not parse.places("AND"):
        sketch.by_value = not parse.lexicon.is_name(measure.attribute, measure.thing.classes)
        sketch.distinct |= sketch.by_value
    return True


def _is_stray(parse: Parse, at: int) -> bool:
    """Whether an attribute stands where nothing is asked for, so that it must mean something else."""
    sketch = parse.sketch
    if parse.tag(at - 1) == "ATTRIBUTE" and not (parse.asking and sketch.facts and parse.before(at, "^ WHAT BE? .")):
        return True  # Two in a row, unless the first was a flag: "the official language".
    if parse.tag(at - 1) == "CLASS" and parse.items[at].is_past:
        return True  # "Which plane made ..." does not ask for its maker.
    return bool(
        parse.before(at, "([CLASS ROLE NAME] THAT | NOT) [THAT BE]*")  # "ships that have tonnage"
        or (parse.tag(at + 1) == "CLASS" and parse.tag(at - 1) not in ("WHAT", "WHO"))  # "the tonnage ships"
        or (not parse.asking and parse.tag(at - 1) in ("IN", "BY", "VERB"))  # "ships that are in stock"
        or (sketch.outputs and not parse.before(at, _BEFORE_NEXT_ATTRIBUTE))
    )


def settle(parse: Parse) -> None:
    """What can only be told once all is read."""
    sketch = parse.sketch
    _settle_order(parse)
    if not (sketch.outputs or sketch.yes_or_no):
        sketch.outputs = _unsaid(parse)[:1]
    _drop_stand_ins(parse)
    if parse.find("[TOTAL COUNT MOST] .* EACH STOP? $") and len({bool(one.aggregate) for one in sketch.outputs}) < 2:
        # A last "for each" refers to something that is shown beside a figure.
        raise Unreadable(why='I could not tell what "each" applies to.')
    for one in sketch.outputs + sketch.groups:
        if one.attribute:
            _check_shown(parse, one, one.attribute)
    for at in parse.places("WHO"):
        answer = next((output for output in sketch.outputs if output.at >= at), None)
        if answer and not _answers(parse, parse.items[at], answer):
            raise Unreadable(parse.items[at])


def _settle_order(parse: Parse) -> None:
    """With nothing to sort by, "the tonnages in descending order" are sorted by themselves."""
    sketch = parse.sketch
    if parse.descending is not None and not sketch.order:
        alphabetical = any(parse.items[at].text.startswith("alpha") for at in parse.places("DIRECTION"))
        lone = len(sketch.outputs) == 1 and (sketch.outputs[0].attribute or not sketch.limit)
        if not (lone or (sketch.outputs and alphabetical)):
            raise Unreadable(why="I could not tell what to sort by.")
        sketch.order.append(sketch.outputs[0])
    sketch.descending = bool(parse.descending)


def _unsaid(parse: Parse) -> list[Measure]:
    """Things that no word stands for, the likeliest first: "Who operates Tern?" asks for one."""
    things = [thing for at, thing in parse.things.items() if parse.tag(at) == "RELATION"]
    if parse.match("WHO | WHAT BE NAME") and (verb := parse.find("THAT CLASS")):  # "What did Ann order?"
        done = parse.things[verb.end() - 1]
        things += filter(None, [parse.open_end(done, 0)])
        if parse.match("WHO THAT CLASS") and parse.lexicon.is_agent(done.classes):  # "Who supplies the rope?"
            things.append(done)
    if parse.items[0].meaning == "where" and parse.match("WHO BE NAME THAT? STOP? $"):
        things += _location(parse, parse.items[2], parse.things[2])
    if parse.match("WHO THAT IN NAME STOP? $") and [item.meaning for item in parse.items[:2]] == ["who", "works"]:
        things += _members(parse, parse.things[3])
    if parse.items[0].meaning == "who" and not things:  # "Who has the highest age?"
        things = [thing for thing in parse.sketch.things if not thing.said or parse.match("WHO BE? [COMPARE MOST]")]
    return [Measure(thing, at=thing.at) for thing in things if not thing.named]


def _location(parse: Parse, item: Item, entity: Thing) -> list[Thing]:
    """For "Where is Oda?", the other end of its one relation with a name such as "located in"."""
    iri = item.name.iri if item.name else None
    placing = (one for one in parse.lexicon.relations if iri and LOCATIONS.issuperset(content_words(one.label)))
    used = [relation for relation in placing if parse.is_used(relation, by=iri)]
    if len(used) != 1:
        return []
    place = parse.sketch.add_thing(classes_of(used[0].range), 0)
    parse.sketch.edges.append(Edge(entity, used[0], place, said=True))
    return [place]


def _members(parse: Parse, group: Thing) -> list[Thing]:
    """For "Who works in Sales?", those that its one relation with a name such as "member of" leads from."""
    named = (one for one in parse.lexicon.relations if words(one.label) in ("member of", "employer", "employed by"))
    used = [one for one in named if one.range and parse.fits(group, one.range) and parse.is_used(one)]
    if len(used) != 1:
        return []
    member = parse.sketch.add_thing(classes_of(used[0].domain), 0)
    parse.sketch.edges.append(Edge(member, used[0], group, said=True))
    return [member]


def _drop_stand_ins(parse: Parse) -> None:
    """A thing is not shown if other words say how to show it."""
    sketch = parse.sketch
    # "Which ships call at Oda? List their tonnage."
    stop = next(iter(parse.places("STOP")), 0)
    if stop and any(output.at > stop for output in sketch.outputs) and parse.tag(stop + 1) != "AND":
        sketch.outputs = [one for one in sketch.outputs if one.at > stop or one.attribute or one.aggregate]
    # "the ships by ship number"
    sorted_by = [one for one in sketch.outputs if sketch.order and one.at >= sketch.order[0].at]
    keyed = {one.thing for one in sorted_by if one.attribute and parse.lexicon.is_key(one.attribute)}
    sketch.outputs = [one for one in sketch.outputs if one.attribute or one.aggregate or one.thing not in keyed]


def _check_shown(parse: Parse, shown: Measure, attribute: Attribute) -> None:
    """The "retired ships" are not values of a flag, and values that a condition fixes need no counting."""
    item, counted = parse.items[shown.at], shown.aggregate == "count_distinct"
    as_noun = counted or not (shown.aggregate or has_word(attribute, item.text.rpartition(" ")[2]))
    fixed = any(test.op == "=" and test.args[0] == shown.ref for *_, test in parse.sketch.facts if test)
    if (counted and fixed) or (as_noun and yes_of(parse.samples(attribute)) is not None):
        raise Unreadable(item)


def _answers(parse: Parse, asked: Item, answer: Measure) -> bool:
    """Whether "when" is answered by a time, "where" by something linked, and "who" by no number."""
    attribute, lexicon = answer.attribute, parse.lexicon
    if answer.aggregate:
        return asked.meaning == "when" and answer.aggregate in ("min", "max")
    if attribute is None and asked.meaning == "who":
        return not lexicon.is_place(answer.thing.classes)
    if attribute is None:
        return asked.meaning == "where" and (parse.tag(answer.at) == "ROLE" or not answer.thing.said)
    timed = lexicon.is_time(attribute) or has_word(attribute, "time")
    return timed if asked.meaning == "when" else not timed and attribute.kind in ("text", "any")
