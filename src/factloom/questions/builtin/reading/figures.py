"""The phrases that count, add up, group and sort."""

from typing import cast

from factloom.plans.plan import Aggregate, Operator
from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.reading.facts import TESTED
from factloom.questions.builtin.reading.measures import IN_TOTAL, MEASURE, NOUNS, read_count, read_measure
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.sentence import Match
from factloom.questions.builtin.sketch import Threshold

ORDERING = (
    "IN (?<direction> [ADJECTIVE MOST]) IN [ADJECTIVE MOST]"
    "| (SORTED | (?<direction> DIRECTION)) ([SORTED BY OF IN] | (?<direction> DIRECTION))*"
    f" ((?<= [BY OF DIRECTION]) {MEASURE})?"
)


def ordering(parse: Parse, match: Match) -> bool:
    """Such as "from old to young", "sorted by age" and "in descending order of the number of ships"."""
    places, sketch = match.starts("direction"), parse.sketch
    by_several = match["what"] and parse.match("DIRECTION? [COMMA AND]+ [ATTRIBUTE COUNT TOTAL]", match.end())
    if by_several or not (places or match["what"]):
        return False
    parse.descending = any(parse.items[at].meaning == "max" for at in places) if places else bool(parse.descending)
    if match["what"]:
        sketch.order.append(read_measure(parse, match))
    elif not sketch.order:
        sketch.order += [parse.about(at) for at in places if parse.items[at].attribute][:1]
    parse.asking = False
    return True


BY_THE_COUNT = "SORTED BY COUNT (?= $ | [STOP DIRECTION] | IN DIRECTION)"


def by_the_count(parse: Parse, match: Match) -> bool:
    """The end of "the number of ships of each type, sorted by count"."""
    counts = [output for output in parse.sketch.outputs if output.counts]
    if len(counts) != 1:
        return False
    parse.sketch.order += counts
    return True


BY = f"BY {MEASURE} (?! {TESTED})"


def by(parse: Parse, match: Match) -> bool:
    """It ranks in "the top 3 ships by tonnage", groups in "the average age by type", and sorts in "ships by age"."""
    sketch = parse.sketch
    before = parse.items[match.start() - 1]
    after_verb = parse.before(match.start(), "[VERB RELATION THAT] | THAT CLASS") or (before.of and before.is_past)
    if after_verb or "NAME" in parse.tags(match):
        return False  # "operated by", "by Norwegian companies"
    if sketch.limit or parse.places("SORTED", "DIRECTION"):
        sketch.order.append(read_measure(parse, match))
        return True
    if any(output.aggregate for output in sketch.outputs):
        return each(parse, match)
    if parse.tags(match, "what") != ["ATTRIBUTE"] or match["how"] or sketch.best or not sketch.outputs:
        return False
    sketch.outputs.append(read_measure(parse, match))
    sketch.order.append(sketch.outputs[-1])
    return True


EACH = f"EACH DISTINCT? {MEASURE}"


def each(parse: Parse, match: Match) -> bool:
    """It groups in "the average age for each type". With no figure, as in "the age of each ship", it only lists."""
    measure, sketch = read_measure(parse, match), parse.sketch
    averaged = {output.thing if output.aggregate == "avg" else None for output in sketch.outputs}
    if parse.items[match.start()].text == "per" and measure.attribute is None and averaged == {measure.thing}:
        return True  # "The average tonnage per ship" is one figure.
    if parse.places("TOTAL", "COUNT", "MOST"):
        sketch.groups.append(measure)
    elif not (parse.asking or parse.tag(match.start() - 1) == "OF"):
        return False  # "ships that call at each port"
    elif measure.attribute or not (sketch.outputs or parse.tag(match.end()) == "APOSTROPHE"):
        sketch.outputs.append(measure)
    return True


FURTHER_GROUP = (
    f"(?<= [BY EACH] [ATTRIBUTE CLASS] (COMMA [ATTRIBUTE CLASS])*) [COMMA AND]+ {MEASURE} (?= $ | [STOP COMMA AND])"
)


def further_group(parse: Parse, match: Match) -> bool:
    """The end of "the number of ships by company and type"."""
    sketch = parse.sketch
    if match["how"] or not (sketch.groups and any(output.aggregate for output in sketch.outputs)):
        return False
    sketch.groups.append(read_measure(parse, match))
    return True


_BOUND = "((?<op> COMPARE) THAN? | (?<op> BETWEEN) (?<value> NUMBER) AND)? (?<value> NUMBER) (?<op> OR_MORE)?"
THRESHOLD = (
    f"{_BOUND} {MEASURE} {IN_TOTAL}"
    f"| (?<= [THAT BE NOT AND OR]) (?= [TOTAL COUNT]) {MEASURE} (OF [CLASS ROLE])? [BE OF]* {_BOUND}"
    "  (?! [ATTRIBUTE CLASS ROLE])"
)


def threshold(parse: Parse, match: Match) -> bool:
    """Such as "more than two ships" and "a total tonnage over 900"."""
    number, sketch = parse.item(match, "value"), parse.sketch
    if number.attribute or number.others or (match["op"] and parse.item(match, "op").attribute):
        return False
    if not match["op"] and parse.tag(match.start() - 1) == "CLASS":
        return False  # "Order 101" is one order.
    opens = parse.asking and parse.before(match.start(), "^ [WHAT WHO]? BE? | [ATTRIBUTE OF] OF")
    if opens and not match["op"] and parse.tags(match, "what") != ["ATTRIBUTE"]:  # "the 3 ships with ..."
        sketch.limit = int(number.number)
        sketch.outputs = sketch.outputs or [read_measure(parse, match)]
        return True
    measure = read_count(parse, match)
    if measure.aggregate is None:
        return False
    parse.asking = False
    op = parse.item(match, "op").meaning if match["op"] else "="
    for one, at in zip((op,) if op else (">=", "<="), match.starts("value"), strict=True):
        sketch.thresholds.append(Threshold(measure, cast(Operator, one), parse.items[at].number))
    return True


AGGREGATES = (
    "(((?<each> [TOTAL MOST]) [COMMA AND]+)* (?<each> [TOTAL MOST]) OF? (?! [TOTAL COMMON]) | (?= [TOTAL COUNT]))"
    f"{MEASURE} ([COMMA AND]+ (?<more> ATTRIBUTE))*"
)


def aggregates(parse: Parse, match: Match) -> bool:
    """Such as "how many ships" and "the average and the highest tonnage and age"."""
    wanted, outputs = [parse.items[at] for at in match.starts("each")], parse.sketch.outputs
    if any(item.tag == "MOST" for item in wanted) and not _asks_for_extreme(parse, match):
        return False
    more = list(map(parse.about, match.starts("more")))
    if more and not (wanted and all(one.attribute and parse.lexicon.is_amount(one.attribute) for one in more)):
        return False
    measure = read_measure(parse, match)
    if not wanted or (measure.aggregate == "count" and [item.meaning for item in wanted] == ["sum"]):
        # "How many seats" adds them up, unless the things that have them are listed.
        as_it_is = measure.aggregate or any(output.thing is measure.thing for output in outputs)
        outputs.append(measure if as_it_is else measure._replace(aggregate="sum"))
    elif measure.attribute is None or measure.aggregate:
        raise Unreadable(*wanted)
    else:
        outputs += [one._replace(aggregate=cast(Aggregate, how.meaning)) for one in (measure, *more) for how in wanted]
    return True


SHARE = f"^ SHARE ALL? (?<how>) (?<what> {NOUNS})"


def share(parse: Parse, match: Match) -> bool:
    """In "What percentage of ferries call at Oda?", the noun gives the whole, and its verb the part."""
    verbs = [at for at, item in enumerate(parse.items) if at >= match.end() and item.is_verb]
    # With a second verb, as in "of ferries built in Oslo call at Oda", it is hard to tell where the whole ends.
    if not verbs or verbs != list(range(match.end(), verbs[-1] + 1)):
        raise Unreadable(why='I could not tell what it is a percentage of. Ask "What percentage of X are Y?".')
    parse.sketch.outputs.append(read_measure(parse, match, counting=True))
    parse.sketch.as_share = True
    return True


def _asks_for_extreme(parse: Parse, match: Match) -> bool:
    """True of "What is the highest tonnage?". It picks out a thing in "the highest tonnage and its type", and in
    "the highest paid captain"."""
    implied = {parse.items[at].attribute for at in match.starts("each")}
    return bool(
        parse.asking
        and parse.before(match.start(), "^ | [WHAT BE AND COMMA STOP ITS IN]")
        and parse.tags(match, "what") == ["ATTRIBUTE"]
        and not parse.match("[COMMA AND]+ ITS ATTRIBUTE | CLASS", match.end("what"))
        and implied <= {None, parse.item(match, "what").attribute}
    )
