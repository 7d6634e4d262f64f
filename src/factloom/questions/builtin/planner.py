"""Tries the likeliest ways to read a question's words, and answers only if one of them is clearly the best."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from factloom.models.embedder import Embedder
from factloom.plans.check import check
from factloom.plans.plan import Query
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.assembly import Assembler
from factloom.questions.builtin.grammar import read
from factloom.questions.builtin.items import Item, Sense, Unreadable
from factloom.questions.builtin.joins import MARGIN, join
from factloom.questions.builtin.kinds import about_classes
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.parse import Parse
from factloom.questions.builtin.senses import Lattice, find_senses
from factloom.questions.builtin.sketch import Sketch
from factloom.questions.builtin.synonyms import add_synonyms
from factloom.questions.linking import LinkedName
from factloom.questions.planning import Planned, Unplanned
from factloom.questions.targets import Target
from factloom.questions.tokens import MOST_TOKENS, Token, read_tokens

_BEAM = 120
_UNKNOWN = 4
# A reading is not worth trying if its words are this much more doubtful than the likeliest one's.
_FAR_FETCHED = 1.5
_MOST_RIVALS = 6
_SAMPLES = 20
_lexicon = lru_cache(maxsize=4)(Lexicon)


class _Reading(NamedTuple):
    doubt: float
    query: Query
    items: Sequence[Item]
    path: str


def plan_question(
    question: str, target: Target, names: Sequence[LinkedName], embedder: Embedder | None
) -> Planned | Unplanned:
    tokens, lexicon = read_tokens(question), _lexicon(target.vocabulary)
    if len(tokens) > MOST_TOKENS:
        return Unplanned(f"The question has more than {MOST_TOKENS} words. Ask a shorter one.")
    lattice = find_senses(question, tokens, names, lexicon)
    if embedder:
        add_synonyms(lattice, tokens, lexicon, target, embedder)
    rows = _likeliest(lattice, tokens)
    readings: list[_Reading] = []
    reasons = []
    for row in rows:
        if row.doubt > min([rows[0].doubt + _FAR_FETCHED, *(reading.doubt + MARGIN for reading in readings)]):
            break
        try:
            readings += _readings(row, target, lexicon)
        except Unreadable as problem:
            reasons.append((row.doubt + 0.5 * problem.vague, str(problem)))
    return _choose(sorted(readings, key=lambda one: one.doubt), target) if readings else Unplanned(min(reasons)[1])


def _likeliest(lattice: Lattice, tokens: Sequence[Token]) -> list[Sense]:
    """Rows of items for the whole question. Those that keep to few classes come first."""
    rows: list[list[tuple[float, Sense, frozenset[str]]]] = [[(0, Sense(()), frozenset())]]
    for end, token in enumerate(tokens, 1):
        steps = [(start, sense) for start in range(end) for sense in lattice.get((start, end), ())]
        steps.append((end - 1, Sense((Item("?", token.text),), _UNKNOWN)))
        longer = []
        for start, sense in steps:
            touched = frozenset(id for item in sense.items for id in _classes(item))
            for _, row, classes in rows[start]:
                doubt = row.doubt + sense.doubt + 0.02
                longer.append((doubt + 0.3 * len(classes | touched), row, sense, doubt, classes | touched))
        longer.sort(key=lambda entry: entry[0])
        rows.append([(rank, Sense(a.items + b.items, doubt), ids) for rank, a, b, doubt, ids in longer[:_BEAM]])
    return sorted((row for _, row, _ in rows[-1]), key=lambda row: row.doubt)


def _classes(item: Item) -> list[str]:
    if item.attribute:
        return [min(group) for group in item.attribute.domain[:1] if group]
    return [item.of.id] if item.of else []


def _readings(row: Sense, target: Target, lexicon: Lexicon) -> Iterator[_Reading]:
    if unknown := [item for item in row.items if item.tag == "?"]:
        raise _not_found(unknown)
    if query := about_classes(row.items, target):
        yield _Reading(row.doubt, query, row.items, "")
        return
    paths, choice = [""], 0
    while choice < min(len(paths), _MOST_RIVALS):
        query, sketch, tied = _plan(row.items, target, lexicon, choice)
        if problems := check(query, target.vocabulary):
            raise Unreadable(why=f"I could not make a query of that. {problems[0].message}")
        paths = tied or paths
        yield _Reading(row.doubt + sketch.doubt, query, row.items, paths[choice])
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
    sketch, items = parse.sketch, parse.items
    if not sketch.things:
        raise Unreadable(why="The question names nothing that is stored.")
    tied = join(sketch, lexicon, choice)
    if loose := [item for at, item in enumerate(items) if item.tag == "v" and not _is_link(at, items, sketch, lexicon)]:
        raise _not_found(loose)
    # In "ships that call at Oda", Oda must be a part of the call.
    for match in regex.finditer("(?<=[rVCn])Cpn?V", sketch.tags):
        link, end = parse.things[match.start()], parse.things[match.end() - 1]
        subject = next((parse.things[at] for at in range(match.start())[::-1] if at in parse.things), None)
        if lexicon.links(link.classes) and end is subject:
            raise Unreadable(items[match.start()])
    return Assembler(sketch, lexicon, samples).query(), sketch, tied


def _is_link(at: int, items: Sequence[Item], sketch: Sketch, lexicon: Lexicon) -> bool:
    """In "owners who keep a dog", the verb can only mean the link, as that has no name of its own."""
    if not regex.search(r"[COVrbn]v*$|[CVv]p$|[CV].*[&|]$", sketch.tags[:at]):
        return False  # Not a verb here, as in "retired teachers".
    if any(item.meaning == "implied" for item in items[at + 1 : at + 2]):
        return True  # In "sail from Oda", the preposition says it all.
    following = min((thing for thing in sketch.things if thing.at > at), key=lambda thing: thing.at, default=None)
    edges = [edge for edge in sketch.edges if following in (None, edge.subject, edge.object)]
    preceded = any(thing.at < at for thing in sketch.things)
    return preceded and any(
        not edge.said
        and lexicon.is_nameless(edge.relation)
        and (edge.subject.said or not lexicon.is_named_link(edge.subject.classes))
        for edge in edges
    )


def _not_found(items: Sequence[Item]) -> Unreadable:
    words = ", ".join(f'"{text}"' for text in dict.fromkeys(item.text for item in items))
    return Unreadable(why=f"I found nothing in the data for {words}.")


def _choose(readings: list[_Reading], target: Target) -> Planned | Unplanned:
    best = readings[0]
    rivals = list({one.query: one for one in reversed(readings) if one.doubt < best.doubt + MARGIN}.values())[::-1]
    # Readings that give the same rows need not be told apart.
    results = {
        tuple(sorted(map(repr, target.run(one.query).rows))): one for one in rivals[:_MOST_RIVALS][::-1] if rivals[1:]
    }
    # In "Ann from Sales", the second name tells which Ann is meant.
    namesakes = len({(one.path, *(item for item in one.items if not item.name)) for one in rivals}) == 1
    if namesakes and sum(item.tag == "V" for item in best.items) > 1 and len(results) == 2 and () in results:
        del results[()]
        best = results.popitem()[1]
    if len(rivals) > _MOST_RIVALS or len(results) > 1:
        shared = set.intersection(*(set(one.items) for one in rivals))
        wordings = [
            ", ".join(
                [
                    *(_wording(item, target) for item in one.items if item not in shared),
                    *[f"linked by {one.path}"] * bool(one.path),
                ]
            )
            for one in rivals
        ]
        return Unplanned("The question can be read in more than one way.", list(dict.fromkeys(wordings)))
    return Planned(best.query, round(max(0.5, 1 - best.doubt / 10), 2))


def _wording(item: Item, target: Target) -> str:
    def labels(ids: frozenset[str]) -> str:
        return " or ".join(sorted(target.vocabulary.classes[id].label for id in ids))

    if item.name and item.name.iri:
        kind = f"the {labels(item.name.classes)} " if item.name.classes else ""
        return f'"{item.text}" as {kind}{item.name.value} <{item.name.iri}>'
    if item.attribute:
        owner = "".join(f" of {labels(group)}" for group in item.attribute.domain[:1])
        value = f"{item.name.value}, " if item.name else ""
        return f'"{item.text}" as {value}the {item.attribute.label}{owner}'
    term = item.of or item.relation
    return f'"{item.text}" as {term.label if term else "an ordinary word"}'
