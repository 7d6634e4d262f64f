"""Reads a sentence from left to right, a phrase at a time. Every item must find its place in some phrase."""

from collections.abc import Callable
from typing import NamedTuple

from factloom.questions.builtin.items import Unreadable, not_found
from factloom.questions.builtin.reading import facts, figures, outputs, superlatives
from factloom.questions.builtin.reading.measures import NOUNS
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.sentence import Match


class _Rule(NamedTuple):
    pattern: str
    read: Callable[[Parse, Match], bool]
    """Adds the phrase to the sketch, or returns False if it is not of this sort after all."""
    gives_back: bool = False
    """Its last words may belong to the next phrase, so shorter matches are tried too."""


def read(parse: Parse) -> None:
    for at in parse.places("NAME"):
        if parse.items[at].others and (parse.sketch.yes_or_no or parse.tag(at - 1) == "COMMA"):
            raise Unreadable(why="I cannot choose between alternatives. Ask about each of them.")
    at = 0
    while at < len(parse.items):
        at = _read_phrase(parse, at)
    outputs.settle(parse)


def _read_phrase(parse: Parse, at: int) -> int:
    """By the first rule that takes it. Returns where it ends."""
    for rule in _RULES:
        match = parse.match(rule.pattern, at)
        while match:
            if rule.read(parse, match):
                return match.end()
            match = parse.match(rule.pattern, at, match.end() - 1) if rule.gives_back else None
    raise not_found(parse.items[at]) if parse.tag(at) == "TEXT" else Unreadable(parse.items[at])


def _skip(parse: Parse, match: Match) -> bool:
    return True


def _in_total(parse: Parse, match: Match) -> bool:
    """It adds nothing to "How many ships are there in total?", as "on average" would."""
    return parse.items[match.start()].meaning == "sum"


def _small_word(parse: Parse, match: Match) -> bool:
    """These link phrases, and show where the question turns from what it wants to what must hold."""
    at, (tag,) = match.start(), parse.tags(match)
    if _says_more(parse, at):
        return False
    if tag in ("NOT", "AND", "OR"):
        parse.sketch.connectives[at] = tag
    elif tag == "DISTINCT":
        parse.sketch.distinct = True
    if tag == "STOP" or (tag in ("WHAT", "WHO") and parse.before(at, "(^ | [STOP COMMA AND]) IN?")):
        parse.asking = not parse.sketch.yes_or_no
    elif tag in ("THAT", "NOT", "VERB", "RELATION") and at > 1:
        parse.asking = False
    return parse.asking or tag not in ("WHAT", "WHO")


def _says_more(parse: Parse, at: int) -> bool:
    """Than a plain link would, so that to pass over it would change the question."""
    if parse.tag(at) == "ALL":  # "ships that call at all ports"
        return not (parse.asking or parse.before(at, "[OF STOP WHAT] | [TOTAL MOST COUNT] .*"))
    return bool(
        parse.match("(?<= [RELATION CLASS] IN) ITS [ROLE ATTRIBUTE RELATION]", at)  # "call at their home port"
        or parse.match("(?<= ^ WHAT BE) IN", at)  # "What was the record for ...", with "record" passed over
        or parse.match("CALLED IN", at)  # "named after"
        or parse.match("(?<= ^ [^THAT VERB RELATION]* CLASS AND) RELATION", at)  # "the ships and operators"
    )


_RULES = [
    _Rule(figures.SHARE, figures.share),
    _Rule(figures.BY_THE_COUNT, figures.by_the_count),
    _Rule(figures.ORDERING, figures.ordering),
    _Rule(figures.BY, figures.by),
    _Rule(figures.EACH, figures.each),
    _Rule(figures.FURTHER_GROUP, figures.further_group),
    _Rule(figures.THRESHOLD, figures.threshold),
    _Rule(superlatives.SUPERLATIVE_AFTER, superlatives.superlative, gives_back=True),
    # "... with a number of seats over 50" counts nothing.
    _Rule("(?<! ^ [WHAT WHO]? BE?) COUNT (?= ATTRIBUTE [BE OF]* [COMPARE BETWEEN])", _skip),
    _Rule(figures.AGGREGATES, figures.aggregates, gives_back=True),
    _Rule(superlatives.SUPERLATIVE, superlatives.superlative, gives_back=True),
    _Rule(facts.AGAINST_ANOTHER, facts.against_another),
    _Rule(NOUNS, outputs.noun),
    _Rule(facts.CONDITION, facts.condition, gives_back=True),
    _Rule("ATTRIBUTE", facts.flag),
    _Rule("ATTRIBUTE", outputs.attribute),
    _Rule("EACH (?= STOP | $)", _skip),
    _Rule("(?<= COUNT .*) TOTAL (?= STOP | $)", _in_total),
    _Rule(
        "[WHAT WHO BE THAT NOT VERB RELATION OF BY IN CALLED APOSTROPHE ITS ALL DISTINCT AND OR COMMA STOP]",
        _small_word,
    ),
]
