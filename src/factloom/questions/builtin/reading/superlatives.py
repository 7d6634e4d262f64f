"""The phrases that pick out the highest, the lowest or the commonest."""

from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.reading.measures import IN_TOTAL, MEASURE, read_count, read_measure
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.sentence import Match
from factloom.questions.builtin.sketch import Measure, Rank
from factloom.questions.builtin.words.likeness import has_word

_COUNTING_WORDS = ("most", "least", "fewest")

SUPERLATIVE = (
    "(MOST (?= NUMBER MOST))? (?<limit> NUMBER)? ORDINAL? (?<best> MOST) (?<limit> NUMBER)? (?<common> COMMON)?"
    f"({MEASURE} {IN_TOTAL})?"
)
# "whose tonnage is the highest"
SUPERLATIVE_AFTER = (
    f"(?= [TOTAL COUNT ATTRIBUTE]) {MEASURE} BE? (?<best> MOST)"
    "(?! [ATTRIBUTE CLASS ROLE COMMON NUMBER COUNT NAME] | TOTAL [ATTRIBUTE COUNT OF]) (?<total> TOTAL)?"
)


def superlative(parse: Parse, match: Match) -> bool:
    """Such as "the oldest", "the 3 highest tonnages", "the most ships" and "the most common port"."""
    best, sketch = parse.item(match, "best"), parse.sketch
    head = parse.items[match.end("what") - 1] if match["what"] else None
    if head and best.attribute not in (None, head.attribute):
        return False  # "The oldest ship" is read as two phrases.
    limit = int(parse.item(match, "limit").number) if match.groupdict().get("limit") else None
    ranked_later = parse.match(".* MOST", match.end())
    if match.groupdict().get("common"):
        measure = _commonest(parse, match)
    elif head and best.text.lower() == "top" and limit and not (ranked_later and head.attribute):
        listed = read_measure(parse, match)  # "the top 3 ships by tonnage"
        sketch.limit, parse.descending = limit, None if ranked_later else True
        sketch.outputs = sketch.outputs or [listed]
        return True
    elif found := _ranked_by(parse, match):
        measure = found
    else:
        return False
    # The highest rank may be the lowest number.
    if sketch.best or (measure.attribute and has_word(measure.attribute, "rank")):
        raise Unreadable(best)
    place = next((int(item.number) for item in parse.items[slice(*match.span())] if item.tag == "ORDINAL"), 1)
    sketch.best, sketch.limit = Rank(measure, best.meaning == "max", place), limit or sketch.limit
    return True


def _ranked_by(parse: Parse, match: Match) -> Measure | None:
    best = parse.item(match, "best")
    if not match["what"]:  # "The oldest" implies an age, but "the largest tonnage" no size.
        following = parse.items[match.end()].attribute if parse.tag(match.end()) == "ATTRIBUTE" else None
        implies = best.attribute and not (following and parse.lexicon.is_amount(following))
        return parse.about(match.start("best")) if implies else None
    is_figure = parse.tags(match, "what") == ["ATTRIBUTE"] or match["how"]
    counts = best.text.lower() in _COUNTING_WORDS
    if not (is_figure or counts):
        return None
    measure = read_count(parse, match) if counts or match["how"] or match["total"] else read_measure(parse, match)
    if (
        (counts or "COUNT" in parse.tags(match, "how"))
        and not measure.aggregate
        and _has_several(parse, match, measure)
    ):
        return measure._replace(aggregate="sum")
    if is_figure and parse.before(match.start(), "^ WHAT? BE?") and parse.tag(match.end()) != "CLASS":
        # "What are the 3 highest tonnages?"
        parse.sketch.outputs.append(measure)
    return measure


def _has_several(parse: Parse, match: Match, amount: Measure) -> bool:
    """The town that "has the most seats" may have several theatres, whose seats add up."""
    if not (parse.before(match.start(), "^ WHAT [CLASS ATTRIBUTE] THAT") and parse.sketch.outputs and amount.attribute):
        return False
    shared = parse.sketch.by_value or parse.sketch.outputs[0].thing is not amount.thing
    return shared and parse.lexicon.is_amount(amount.attribute)


def _commonest(parse: Parse, match: Match) -> Measure:
    """What is counted to find "the most common type" or "the port that is most common": the things that have one."""
    sketch = parse.sketch
    kind = read_measure(parse, match) if match["what"] else next(iter(sketch.outputs), None)
    if kind is None:
        raise Unreadable(parse.item(match, "common"))
    if kind.attribute or not sketch.outputs:
        sketch.outputs.append(kind)
    shown = [one for one in sketch.outputs if not one.aggregate]
    only_kind = all(one.subject == kind.subject if kind.attribute else one.thing is kind.thing for one in shown)
    holders = [thing for thing in sketch.things if thing is not kind.thing and thing.said]
    if not holders:
        holders = [kind.thing] if kind.attribute else [one.subject for one in sketch.edges if one.object is kind.thing]
    if len(holders) != 1 or not only_kind:
        raise Unreadable(parse.item(match, "common"))
    sketch.commonest = True
    return Measure(holders[0], None, "count", match.end())
