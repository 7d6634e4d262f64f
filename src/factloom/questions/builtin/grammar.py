"""Reads a row of items from left to right, a phrase at a time. Every item must find its place in some phrase."""

from collections.abc import Callable

import regex

from factloom.plans.plan import Column, Node, Plan, Ref, Subquery, call
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin import facts, figures
from factloom.questions.builtin.conditions import has_word, yes_of
from factloom.questions.builtin.items import Item, Unreadable, not_found
from factloom.questions.builtin.parse import TESTED, Match, Parse
from factloom.questions.builtin.phrases import TIME
from factloom.questions.builtin.sketch import Fact, Measure

# What comes before a noun that is asked for.
_LISTED = r"(?:^[wW]?b?|[&,.][wb]*|^p[wW]|[.,][wW]b?)[elu]*(?:[CV]')?(?:N?\^N?)?[VA]*"
# What comes before an attribute that is asked for, other than the first.
_ANOTHER = r"(?:[&,.][pwWbr]*|[wW]b*|ri)[elui]*(?:\^?[COV]'?b?)?"


def read(parse: Parse) -> None:
    for at, item in enumerate(parse.items):
        if item.tag == "V" and item.others and (parse.sketch.yes_or_no or parse.follows(",", at)):
            raise Unreadable(why="I cannot choose between alternatives. Ask about each of them.")
    at = 0
    while at < len(parse.tags):
        at = _phrase(parse, at)
    _settle_order(parse)
    _settle_outputs(parse)


def _phrase(parse: Parse, at: int) -> int:
    for pattern, reader in _PHRASES:
        end = len(parse.tags)
        while match := regex.match(pattern, parse.tags, pos=at, endpos=end):
            if reader(parse, match):
                return match.end()
            if reader not in _GIVING_BACK:
                break
            end = match.end() - 1
    raise not_found(parse.items[at]) if parse.tags[at] == "Q" else Unreadable(parse.items[at])


def _attribute(parse: Parse, match: Match) -> bool:
    """One that is asked for."""
    at, sketch = match.start(), parse.sketch
    measure, meaning = parse.about(at), parse.items[at].meaning
    if meaning == "implied" or (meaning == "where" and regex.search("R|VrC", parse.tags)) or sketch.yes_or_no:
        return False
    # In "When was Tern launched?" and "What year was Tern launched?", the verb tells which date is meant.
    said = [parse.about(place) for place, tag in enumerate(parse.tags) if tag == "A"]
    if meaning == "when" and {one.attribute for one in said} & {*parse.lexicon.measuring(TIME)} - {measure.attribute}:
        return False
    if not measure.period and any(one.period and one.attribute == measure.attribute for one in said):
        return True
    stray = (
        parse.follows(r"A(?:[op]\^?|\^)|[COV]r[rb]*|n[rb]*", at)
        or (parse.follows("A", at) and not (parse.asking and sketch.facts and parse.follows("^wb?A", at)))
        or parse.precedes("[ob]?[>B]=?N(?![CO])", at + 1)
        or (parse.precedes("C", at + 1) and not parse.follows("[wW]", at))
        or (not parse.asking and parse.follows("[pyv]", at))
        or (sketch.outputs and not parse.follows(_ANOTHER, at))
    )
    if stray and all(output.attribute != measure.attribute for output in sketch.outputs + sketch.groups):
        return False
    sketch.outputs.append(measure)
    # "Which countries" wants each once, unlike "the countries of the ports".
    if parse.follows("^p?w", at) and parse.items[at - 1].text.lower() in ("what", "which") and "&" not in parse.tags:
        sketch.by_value = all(measure.attribute not in parse.lexicon.names_of(id) for id in measure.thing.classes)
        sketch.distinct |= sketch.by_value
    return True


def _noun(parse: Parse, match: Match) -> bool:
    start, end = match.span()
    sketch = parse.sketch
    if parse.tags[end - 1] == "V" and (parse.things[end - 1].named or sketch.outputs or not _is_wanted(parse, match)):
        return False
    measure = parse.measure(match)
    if parse.precedes("[&|]C(?![A'])", end) and _is_about_two_sets(parse, measure, parse.about(end + 1)):
        return False
    if _is_wanted(parse, match):
        if parse.follows(r"\#[lu]*C[&,]+", start):
            return False
        sketch.outputs.append(measure)
    elif parse.items[end - 1].meaning == "the" and parse.follows("[&,]", start) and parse.precedes(r"r*\.?$", end):
        return False  # "... and the company" is no condition.
    if (kind := parse.items[end - 1].of) and kind.id not in measure.thing.classes:
        members = Plan(nodes=(Node("member", kind.id),), select=(Column("member", Ref("member")),))
        sketch.facts.append(Fact(measure.thing, end - 1, call("in", measure.ref, Subquery(members))))
    verb = parse.precedes("(?<=r)Cp", start) and parse.lexicon.links(measure.thing.classes)
    if measure.thing.at >= start and parse.tags[end - 1] != "V" and not verb:
        sketch.facts.append(Fact(measure.thing, end - 1))
    return True


def _is_wanted(parse: Parse, match: Match) -> bool:
    start, end = match.span()
    listed = parse.asking and parse.follows(_LISTED, start) and not (parse.sketch.outputs and parse.follows("A", start))
    # Neither "What did Ann order?" nor "Where was the captain born?" asks for its noun.
    opening = {item.meaning for item in parse.items[:2]}
    if parse.follows("^[wW]b[CV']*", start) and ("do" in opening or ("where" in opening and "R" in parse.tags)):
        return False
    return (listed or parse.follows("[&r,]i", start)) and not parse.precedes(f"'|A(?!{TESTED})", end)


def _is_about_two_sets(parse: Parse, first: Measure, second: Measure) -> bool:
    """As "the cities of owners and vets" is, which a join would get wrong."""
    shown = [output for output in parse.sketch.outputs if output.thing in (first.thing, second.thing)]
    labels = {attribute.label for id in second.thing.classes for attribute in parse.lexicon.attributes_of(id)}
    return any(not parse.asking or (output.attribute and output.attribute.label in labels) for output in shown)


def _connective(parse: Parse, match: Match) -> bool:
    at, tag = match.start(), match[0]
    # "Ships that call at all ports", or "at their home port", say more than a link does.
    every = tag == "l" and not (parse.asking or parse.follows(r"[o.w]|[g^#].*", at))
    if every or parse.precedes("(?<=[RC]p)i[OAR]|mp|(?<=^[^rvR]*C&)R", at):
        return False
    if tag in "n&|":
        parse.sketch.connectives[at] = tag
    if tag == "." or (tag in "wW" and parse.follows("(?:^|[.,&])p?", at)):
        parse.asking = not parse.sketch.yes_or_no
    elif tag in "rnvR" and at > 1:
        parse.asking = False
    if tag == "g":  # "How many ships are there in total?"
        return parse.items[at].meaning == "sum"
    parse.sketch.distinct |= tag == "u"
    return tag not in "wW" or parse.asking


def _settle_order(parse: Parse) -> None:
    sketch = parse.sketch
    if parse.descending is not None and not sketch.order:
        alphabetical = any(item.tag == "d" and item.text.startswith("alpha") for item in parse.items)
        lone = len(sketch.outputs) == 1 and (sketch.outputs[0].attribute or not sketch.limit)
        if not (lone or (sketch.outputs and alphabetical)):
            raise Unreadable(why="I could not tell what to sort by.")
        sketch.order.append(sketch.outputs[0])
    sketch.descending = bool(parse.descending)


def _settle_outputs(parse: Parse) -> None:
    sketch, tags = parse.sketch, parse.tags
    if not (sketch.outputs or sketch.yes_or_no):
        # "Who operates Tern?" asks for a thing that no word stands for.
        unsaid = [thing for at, thing in parse.things.items() if tags[at] == "R"]
        if regex.match("W|wbV", tags) and "rC" in tags:
            unsaid += filter(None, [parse.open_end(parse.things[tags.index("rC") + 1], 0)])
        if parse.items[0].meaning == "who" and not unsaid:
            unsaid += [thing for thing in sketch.things if not thing.said or regex.match("Wb?[>^]", tags)]
        sketch.outputs = [Measure(thing, at=thing.at) for thing in unsaid if not thing.named][:1]
    # In "Which ships call at Oda? List their tonnage", the second sentence says what to show.
    stop = tags.find(".")
    if stop > 0 and any(output.at > stop for output in sketch.outputs) and tags[stop + 1] != "&":
        sketch.outputs = [one for one in sketch.outputs if one.at > stop or one.attribute or one.aggregate]
    # In "the ships by ship number", the number stands for the ship.
    by = [one for one in sketch.outputs if sketch.order and one.at >= sketch.order[0].at]
    keyed = {one.thing for one in by if one.attribute and parse.lexicon.is_key(one.attribute)}
    sketch.outputs = [one for one in sketch.outputs if one.attribute or one.aggregate or one.thing not in keyed]
    # A last "for each" refers to something that is shown beside a figure.
    if regex.search(r"[g#^].*e\.?$", tags) and len({bool(one.aggregate) for one in sketch.outputs}) < 2:
        raise Unreadable(why='I could not tell what "each" applies to.')
    for one in sketch.outputs + sketch.groups:
        if one.attribute:
            _check_shown(parse, one, one.attribute)
    for at, item in enumerate(parse.items):
        answer = next((output for output in sketch.outputs if output.at >= at), None)
        if item.tag == "W" and answer and not _answers(parse, item, answer):
            raise Unreadable(item)


def _check_shown(parse: Parse, shown: Measure, attribute: Attribute) -> None:
    """The "retired ships" are not values of a flag, and values that a condition fixes need no counting."""
    item, counted = parse.items[shown.at], shown.aggregate == "count_distinct"
    noun = counted or not (shown.aggregate or has_word(attribute, item.text.rpartition(" ")[2]))
    fixed = any(test.op == "=" and test.args[0] == shown.ref for *_, test in parse.sketch.facts if test)
    if (counted and fixed) or (noun and yes_of(parse.samples(attribute)) is not None):
        raise Unreadable(item)


def _answers(parse: Parse, asked: Item, answer: Measure) -> bool:
    """Whether "when" is answered by a time, "where" by something linked, and "who" by no number."""
    attribute, lexicon = answer.attribute, parse.lexicon
    if answer.aggregate:
        return asked.meaning == "when" and answer.aggregate in ("min", "max")
    if attribute is None and asked.meaning == "who":
        return not lexicon.is_place(answer.thing.classes)
    if attribute is None:
        return asked.meaning == "where" and (parse.tags[answer.at] == "O" or not answer.thing.said)
    timed = lexicon.is_time(attribute) or has_word(attribute, "time")
    return timed if asked.meaning == "when" else not timed and attribute.kind in ("text", "any")


_PHRASES: list[tuple[str, Callable[[Parse, Match], bool]]] = [
    (figures.ORDERING, figures.ordering),
    (figures.BY, figures.by),
    (figures.EACH, figures.each),
    (figures.THRESHOLD, figures.threshold),
    (figures.SUPERLATIVE_AFTER, figures.superlative),
    (r"(?<!^[wW]?b?)\#(?=A[bo]*[>B])", _connective),
    (figures.AGGREGATES, figures.aggregates),
    (figures.SUPERLATIVE, figures.superlative),
    (facts.AGAINST_ANOTHER, facts.against_another),
    (r"(?P<how>)(?P<what>V*[CO]+|V)", _noun),
    (facts.CONDITION, facts.condition),
    ("A", facts.flag),
    ("A", _attribute),
    (r"[wWbrnvRoypm'ilu&|,.]|e(?=\.|$)|(?<=\#.*)g(?=\.|$)", _connective),
]
# Their last words may belong to the next phrase.
_GIVING_BACK = (facts.condition, figures.aggregates, figures.superlative)
