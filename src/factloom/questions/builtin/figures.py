"""The phrases that count, add up, group and rank. Each reader returns whether the phrase was its own."""

from typing import cast

from factloom.plans.plan import Aggregate, Operator
from factloom.questions.builtin.conditions import has_word
from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.parse import MEASURE, TESTED, Match, Parse
from factloom.questions.builtin.sketch import Fact, Measure, Rank, Threshold

_LIMIT = r"(?:(?P<op>>)=?|(?P<op>B)(?P<value>N)&)?(?P<value>N)(?P<op>z)?"
ORDERING = rf"p(?P<direction>[a^])p[a^]|(?:s|(?P<direction>d))(?:[syop]|(?P<direction>d))*(?:(?<=[yod]){MEASURE})?"
BY = rf"y{MEASURE}(?!{TESTED})"
EACH = rf"eu?{MEASURE}"
THRESHOLD = rf"{_LIMIT}{MEASURE}(?P<total>g(?!A))?|(?<=[rbn&|])(?=[g#]){MEASURE}(?:o[CO])?[bo]*{_LIMIT}(?![ACO])"
AGGREGATES = rf"(?:(?:(?P<first>[g^])[,&]+)*(?P<first>[g^])o?(?![gf])|(?=[g#])){MEASURE}(?P<more>(?:[,&]+A)*)"
SUPERLATIVE = rf"(?:\^(?=N\^))?(?P<limit>N)?(?P<best>\^)(?P<limit>N)?(?P<common>f)?(?:{MEASURE}(?P<total>g(?!A))?)?"
SUPERLATIVE_AFTER = rf"(?=[g#A]){MEASURE}b?(?P<best>\^)(?![ACOfN#V]|g[A#o])(?P<total>g)?"


def ordering(parse: Parse, match: Match) -> bool:
    """Such as "sorted by age", "in descending order of the number of ships" and "from old to young"."""
    places = match.starts("direction")
    if not (places or match["what"]) or (match["what"] and parse.precedes("d?[,&]+[A#g]", match.end())):
        return False
    parse.descending = any(parse.items[at].meaning == "max" for at in places) if places else bool(parse.descending)
    implied = [parse.about(at) for at in places if parse.items[at].attribute and not parse.sketch.order]
    parse.sketch.order += [parse.measure(match)] if match["what"] else implied[:1]
    parse.asking = False
    return True


def by(parse: Parse, match: Match) -> bool:
    """Such as "the top 3 ships by tonnage", "the average tonnage by company" and "the ships by tonnage"."""
    if parse.follows("[vRr]|rC", match.start()):
        return False
    if parse.sketch.limit or {*"sd"} & {*parse.tags}:
        parse.sketch.order.append(parse.measure(match))
        return True
    if any(output.aggregate for output in parse.sketch.outputs):
        return each(parse, match)
    if match["what"] != "A" or match["how"] or parse.sketch.best or not parse.sketch.outputs:
        return False
    parse.sketch.outputs.append(parse.measure(match))
    parse.sketch.order.append(parse.sketch.outputs[-1])
    return True


def each(parse: Parse, match: Match) -> bool:
    measure = parse.measure(match)
    if {*"g#^"} & {*parse.tags}:
        parse.sketch.groups.append(measure)
    elif not (parse.asking or parse.follows("o", match.start())):
        return False
    elif measure.attribute or not (parse.sketch.outputs or parse.precedes("'", match.end())):
        parse.sketch.outputs.append(measure)
    return True


def threshold(parse: Parse, match: Match) -> bool:
    """Such as "more than two ships" and "a total tonnage over 900"."""
    op = parse.item(match, "op").meaning if match["op"] else "="
    number = parse.item(match, "value")
    if not match["op"] and parse.follows("C", match.start()):
        return False  # "Order 101" is one order.
    if number.attribute or number.others or (match["op"] and parse.item(match, "op").attribute):
        return False
    if not match["op"] and parse.asking and parse.follows("^[wW]?b?|[Ao]o", match.start()) and match["what"] != "A":
        parse.sketch.limit = int(number.number)  # "the 3 ships with ..."
        parse.sketch.outputs += [] if parse.sketch.outputs else [parse.measure(match)]
        return True
    measure = _measure(parse, match)
    if measure.aggregate is None:
        return False
    parse.asking = False
    if measure.attribute is None and (op, number.number) in ((">=", 1), (">", 0)):
        parse.sketch.facts.append(Fact(measure.thing, measure.at))
        return True
    for one, at in zip((op,) if op else (">=", "<="), match.starts("value"), strict=True):
        parse.sketch.thresholds.append(Threshold(measure, cast(Operator, one), parse.items[at].number))
    return True


def aggregates(parse: Parse, match: Match) -> bool:
    """Such as "the average and the highest tonnage" and "how many ships"."""
    leading = [parse.items[at] for at in match.starts("first")]
    if any(item.tag == "^" for item in leading):
        opening = parse.asking and parse.follows("^|[wb&,.ip]", match.start()) and match["what"] == "A"
        opening = opening and not parse.precedes("[,&]+iA", match.end("what"))
        if not opening or {item.attribute for item in leading} - {None, parse.item(match, "what").attribute}:
            return False
    more = [parse.about(at) for at in range(*match.span("more")) if parse.tags[at] == "A"]
    if more and not (leading and all(one.attribute and parse.lexicon.is_amount(one.attribute) for one in more)):
        return False
    measure = parse.measure(match)
    if measure.aggregate == "count" and [item.meaning for item in leading] == ["sum"]:
        leading = []
    if leading and (measure.attribute is None or measure.aggregate):
        raise Unreadable(*leading)
    if leading:
        hows = [cast(Aggregate, item.meaning) for item in leading]
        parse.sketch.outputs += [one._replace(aggregate=how) for one in (measure, *more) for how in hows]
    else:
        whole = measure.aggregate or any(output.thing is measure.thing for output in parse.sketch.outputs)
        parse.sketch.outputs.append(measure if whole else measure._replace(aggregate="sum"))
    return True


def superlative(parse: Parse, match: Match) -> bool:
    """Such as "the oldest", "the 3 highest tonnages", "the most ships" and "the most common port"."""
    item, sketch, groups = parse.item(match, "best"), parse.sketch, match.groupdict()
    head = parse.items[match.end("what") - 1] if match["what"] else None
    if head and item.attribute not in (None, head.attribute):
        return False
    limit = int(parse.item(match, "limit").number) if groups.get("limit") else None
    following = parse.items[match.end()].attribute if parse.precedes("A", match.end()) else None
    if groups.get("common"):
        measure = _commonest(parse, match)
    elif head is None and item.attribute and not (following and parse.lexicon.is_amount(following)):
        measure = parse.about(match.start("best"))
    elif head and item.text.lower() == "top" and limit and not ("^" in parse.tags[match.end() :] and head.attribute):
        # "the top 3 ships by tonnage"
        measure = parse.measure(match)
        sketch.limit, parse.descending = limit, None if "^" in parse.tags[match.end() :] else True
        sketch.outputs += [] if sketch.outputs else [measure]
        return True
    elif head and (head.tag == "A" or match["how"] or item.text.lower() in ("most", "least", "fewest")):
        counting = item.text.lower() in ("most", "least", "fewest") or match["how"] or match["total"]
        measure = _measure(parse, match) if counting else parse.measure(match)
        asked = (head.tag == "A" or match["how"]) and parse.follows("^w?b?", match.start())
        sketch.outputs += [measure] if asked else []
    else:
        return False
    # The highest rank may be the lowest number.
    if sketch.best or (measure.attribute and has_word(measure.attribute, "rank")):
        raise Unreadable(item)
    sketch.best, sketch.limit = Rank(measure, item.meaning == "max"), limit or sketch.limit
    return True


def _measure(parse: Parse, match: Match) -> Measure:
    measure = parse.measure(match, counting=True)
    return measure._replace(aggregate="sum") if match["total"] and not measure.aggregate else measure


def _commonest(parse: Parse, match: Match) -> Measure:
    sketch = parse.sketch
    kind = parse.measure(match) if match["what"] else next(iter(sketch.outputs), None)
    if kind and (kind.attribute or not sketch.outputs):
        sketch.outputs.append(kind)
    depth = 2 if kind and kind.attribute else 1
    if kind is None or any(not output.aggregate and output[:depth] != kind[:depth] for output in sketch.outputs):
        raise Unreadable(parse.item(match, "common"))
    others = [thing for thing in sketch.things if thing is not kind.thing and thing.said]
    if kind.attribute and not others:
        others = [kind.thing]
    others = others or [edge.subject for edge in sketch.edges if edge.object is kind.thing]
    if len(others) != 1:
        raise Unreadable(parse.item(match, "common"))
    sketch.commonest = True
    return Measure(others[0], None, "count", match.end())
