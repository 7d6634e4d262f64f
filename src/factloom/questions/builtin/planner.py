"""The planner that needs no model. For "Which ships over 900 tons call at Oda?", its passes are these.

1. `words.senses` lists all that each run of words may mean: "tons" is a unit, or else the attribute tonnage.
2. `_likeliest` picks a sense for each word, in the likeliest ways. Each way is a row of tagged items, such as
   WHAT CLASS COMPARE NUMBER ATTRIBUTE RELATION IN NAME. The next passes are tried on each.
3. `reading.things` finds the things spoken of (a ship, a port), and which of them each word is about.
4. `reading.grammar` reads the items a phrase at a time into a `Sketch`: show the ship; its tonnage is over 900; the
   port is Oda. Phrases are patterns over tags, in the notation of `sentence`.
5. `building.joins` links the things that no word links, and `reading.verbs` and `reading.names` see that these links
   bear out the unknown verbs and the shortened names.
6. `building.assembly` turns the sketch into a plan.
7. `choosing` answers only if one plan is clearly the best.

A pass that cannot place a word raises `Unreadable`, and one that has to guess adds to the reading's doubt. Some 0.05
only orders the readings, `MARGIN` (0.2) decides between two, 0.6 is a real guess, and about 1.5 in all is too much.
"""

from collections.abc import Sequence
from typing import NamedTuple

from factloom.plans.check import check
from factloom.plans.plan import Query
from factloom.questions.builtin.building.assembly import Assembler
from factloom.questions.builtin.building.joins import join
from factloom.questions.builtin.choosing import MOST_RIVALS, Reading, choose
from factloom.questions.builtin.items import MARGIN, Ambiguous, Item, Sense, Unreadable, not_found
from factloom.questions.builtin.lexicon import lexicon_of
from factloom.questions.builtin.reading.grammar import read
from factloom.questions.builtin.reading.kinds import about_classes
from factloom.questions.builtin.reading.names import check_names
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.reading.things import find_things
from factloom.questions.builtin.reading.verbs import check_verbs
from factloom.questions.builtin.words.senses import Lattice, find_senses
from factloom.questions.linking import LinkedName
from factloom.questions.planning import Planned, Unplanned
from factloom.questions.targets import Target
from factloom.questions.tokens import MOST_TOKENS, Token, read_tokens

_MOST_WAYS = 120
_UNKNOWN_WORD = 4
# A reading is not worth trying if its words are this much more doubtful than the likeliest one's.
_FAR_FETCHED = 1.5


def plan_question(question: str, target: Target, names: Sequence[LinkedName]) -> Planned | Unplanned:
    tokens = read_tokens(question)
    if len(tokens) > MOST_TOKENS:
        return Unplanned(f"The question has more than {MOST_TOKENS} words. Ask a shorter one.")
    ways = _likeliest(find_senses(question, tokens, names, lexicon_of(target.vocabulary)), tokens)
    readings: list[Reading] = []
    reasons = []
    for way in ways:
        if way.doubt > ways[0].doubt + _FAR_FETCHED or any(way.doubt > one.doubt + MARGIN for one in readings):
            break
        try:
            readings += _readings(way, target)
        except Unreadable as problem:
            if isinstance(problem, Ambiguous) and not readings:
                return Unplanned(str(problem))
            reasons.append((way.doubt + (0.5 if problem.vague else 0), str(problem)))
    return choose(readings, target) if readings else Unplanned(min(reasons)[1])


class _Beginning(NamedTuple):
    """A way to read the first words."""

    items: tuple[Item, ...] = ()
    doubt: float = 0
    classes: frozenset[str] = frozenset()


def _likeliest(lattice: Lattice, tokens: Sequence[Token]) -> list[Sense]:
    """A beam search, which favours few and long senses, and ways that keep to few classes."""
    up_to = [[_Beginning()]]
    least_doubts = [0.0]
    for end, token in enumerate(tokens, 1):
        steps = [(start, sense, sense.classes()) for start in range(end) for sense in lattice.get((start, end), ())]
        steps.append((end - 1, Sense((Item("UNKNOWN", token.text),), _UNKNOWN_WORD), frozenset()))
        # Whatever follows, a beginning that is far-fetched stays so. The little more allows for rounding.
        most_doubt = min(least_doubts[start] + sense.doubt for start, sense, _ in steps) + _FAR_FETCHED + 0.01
        longer = [
            _Beginning(way.items + sense.items, way.doubt + sense.doubt + 0.02, way.classes | classes)
            for start, sense, classes in steps
            if least_doubts[start] + sense.doubt <= most_doubt
            for way in up_to[start]
            if way.doubt + sense.doubt <= most_doubt
        ]
        up_to.append(sorted(longer, key=lambda way: way.doubt + 0.3 * len(way.classes))[:_MOST_WAYS])
        least_doubts.append(min(way.doubt for way in up_to[-1]))
    return sorted((Sense(way.items, way.doubt) for way in up_to[-1]), key=lambda way: way.doubt)


def _readings(way: Sense, target: Target) -> list[Reading]:
    """One, or one for each path where several link its things equally well."""
    if unknown := [item for item in way.items if item.tag == "UNKNOWN"]:
        raise not_found(*unknown)
    if not way.items:
        raise Unreadable(why="The question names nothing that is stored.")
    if query := about_classes(way.items, target):
        return [Reading(way.doubt, query, way.items)]
    first, readings, problems = _joined(way.items, target), [], []
    for choice, path in enumerate(first.sketch.tied_paths or [""]):
        try:
            parse = _joined(way.items, target, choice) if choice else first
            query = _query(parse)
            readings.append(Reading(way.doubt + parse.sketch.doubt, query, way.items, path))
        except Unreadable as problem:
            problems.append(problem)
        if len(readings) > MOST_RIVALS:
            break
    if not readings:
        raise problems[0]
    return readings


def _joined(items: Sequence[Item], target: Target, path_choice: int = 0) -> Parse:
    def plan_part(part: list[Item]) -> Query:
        inner = _joined(part, target)
        if inner.sketch.tied_paths:
            raise Unreadable(*part)
        return _query(inner)

    parse = Parse(items, target, plan_part)
    find_things(parse)
    read(parse)
    if not parse.sketch.things:
        raise Unreadable(why="The question names nothing that is stored.")
    join(parse.sketch, parse.lexicon, parse.is_used, path_choice)
    return parse


def _query(parse: Parse) -> Query:
    check_verbs(parse)
    check_names(parse)
    query = Assembler(parse.sketch, parse.lexicon, parse.samples).query()
    if problems := check(query, parse.target.vocabulary):
        raise Unreadable(why=f"I could not make a query of that. {problems[0].message}")
    return query
