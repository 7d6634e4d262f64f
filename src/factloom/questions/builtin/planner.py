"""Tries the likeliest ways to read a question's words, and answers only if one of them is clearly the best."""

from collections.abc import Iterator, Sequence

from factloom.plans.check import check
from factloom.plans.plan import Query
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.assembly import Assembler
from factloom.questions.builtin.choosing import MOST_RIVALS, Reading, choose
from factloom.questions.builtin.facts import loose_verbs
from factloom.questions.builtin.grammar import read
from factloom.questions.builtin.items import Ambiguous, Item, Sense, Unreadable, not_found
from factloom.questions.builtin.joins import MARGIN, join
from factloom.questions.builtin.kinds import about_classes
from factloom.questions.builtin.lexicon import Lexicon, lexicon_of
from factloom.questions.builtin.parse import Parse
from factloom.questions.builtin.senses import Lattice, find_senses
from factloom.questions.builtin.sketch import Sketch
from factloom.questions.linking import LinkedName
from factloom.questions.planning import Planned, Unplanned
from factloom.questions.targets import Target
from factloom.questions.tokens import MOST_TOKENS, Token, read_tokens

_BEAM = 120
_UNKNOWN = 4
# A reading is not worth trying if its words are this much more doubtful than the likeliest one's.
_FAR_FETCHED = 1.5
_SAMPLES = 20


def plan_question(question: str, target: Target, names: Sequence[LinkedName]) -> Planned | Unplanned:
    tokens, lexicon = read_tokens(question), lexicon_of(target.vocabulary)
    if len(tokens) > MOST_TOKENS:
        return Unplanned(f"The question has more than {MOST_TOKENS} words. Ask a shorter one.")
    rows = _likeliest(find_senses(question, tokens, names, lexicon), tokens)
    readings: list[Reading] = []
    reasons = []
    for row in rows:
        if row.doubt > min([rows[0].doubt + _FAR_FETCHED, *(reading.doubt + MARGIN for reading in readings)]):
            break
        try:
            readings += _readings(row, target, lexicon)
        except Unreadable as problem:
            reasons.append((row.doubt + 0.5 * problem.vague, str(problem)))
            if isinstance(problem, Ambiguous) and not readings:
                return Unplanned(str(problem))
    return choose(readings, target) if readings else Unplanned(min(reasons)[1])


def _likeliest(lattice: Lattice, tokens: Sequence[Token]) -> list[Sense]:
    """Rows of items for the whole question. Those that keep to few classes come first."""
    rows: list[list[tuple[float, Sense, frozenset[str]]]] = [[(0, Sense(()), frozenset())]]
    for end, token in enumerate(tokens, 1):
        steps = [(start, sense) for start in range(end) for sense in lattice.get((start, end), ())]
        steps.append((end - 1, Sense((Item("?", token.text),), _UNKNOWN)))
        longer = []
        for start, sense in steps:
            owners = (group for item in sense.items if item.attribute for group in item.attribute.domain[:1] if group)
            touched = frozenset([*map(min, owners), *(item.of.id for item in sense.items if item.of)])
            for _, row, classes in rows[start]:
                doubt = row.doubt + sense.doubt + 0.02
                longer.append((doubt + 0.3 * len(classes | touched), row, sense, doubt, classes | touched))
        longer.sort(key=lambda entry: entry[0])
        rows.append([(rank, Sense(a.items + b.items, doubt), ids) for rank, a, b, doubt, ids in longer[:_BEAM]])
    return sorted((row for _, row, _ in rows[-1]), key=lambda row: row.doubt)


def _readings(row: Sense, target: Target, lexicon: Lexicon) -> Iterator[Reading]:
    if unknown := [item for item in row.items if item.tag == "?"]:
        raise not_found(*unknown)
    if query := about_classes(row.items, target):
        yield Reading(row.doubt, query, row.items, "")
        return
    paths, choice = [""], 0
    while choice < min(len(paths), MOST_RIVALS):
        query, sketch, tied = _plan(row.items, target, lexicon, choice)
        if problems := check(query, target.vocabulary):
            raise Unreadable(why=f"I could not make a query of that. {problems[0].message}")
        paths = tied or paths
        yield Reading(row.doubt + sketch.doubt, query, row.items, paths[choice])
        choice += 1


def _plan(items: Sequence[Item], target: Target, lexicon: Lexicon, choice: int = 0) -> tuple[Query, Sketch, list[str]]:
    def samples(attribute: Attribute) -> Sequence[object]:
        return target.samples(attribute.id, _SAMPLES)

    def nested(rest: list[Item]) -> Query:
        query, _, tied = _plan(rest, target, lexicon)
        if tied:
            raise Unreadable(*rest)
        return query

    parse = Parse(items, lexicon, samples, nested)
    read(parse)
    sketch = parse.sketch
    if not sketch.things:
        raise Unreadable(why="The question names nothing that is stored.")
    tied = join(sketch, lexicon, choice)
    if loose := list(loose_verbs(parse)):
        raise not_found(*loose)
    return Assembler(sketch, lexicon, samples).query(), sketch, tied
