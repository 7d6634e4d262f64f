"""Joins a question's things into one tree, by the shortest sensible paths."""

import heapq
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, count
from typing import NamedTuple

from factloom.plans.vocabulary import Relation
from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.sketch import Edge, Sketch, Thing

MARGIN = 0.2
"""Readings that differ in doubt by less are equally good."""
_MOST_STEPS = 4
_MOST_VISITS = 1000


class Step(NamedTuple):
    relation: Relation
    forward: bool
    to: frozenset[str]


class Path(NamedTuple):
    doubt: float
    steps: tuple[Step, ...]


def join(sketch: Sketch, lexicon: Lexicon, choice: int) -> list[str]:
    """Where paths first tie, takes the one of this number. Returns the wording of each of those."""
    part = {thing: {thing} for thing in sketch.things}
    tied: list[str] = []

    def add(edge: Edge) -> None:
        first, second = (part.setdefault(thing, {thing}) for thing in (edge.subject, edge.object))
        if first is second:
            raise Unreadable(why=f'I could not tell which things "{edge.relation.label}" is between.')
        first |= second
        part.update(dict.fromkeys(second, first))

    for edge in sketch.edges:
        add(edge)
    while len(part[sketch.things[0]]) < len(sketch.things):
        options = sorted(_options(sketch, part, lexicon), key=lambda option: option[0])
        if not options:
            raise Unreadable(why="I found no link between the things that the question speaks of.")
        _, start, end, path = options[0]
        rivals = [o[3] for o in options if o[1:3] == (start, end) and o[3].doubt < path.doubt + MARGIN]
        if len(rivals) > 1 and not tied:
            tied = [" and ".join(f'"{step.relation.label}"' for step in rival.steps) for rival in rivals]
            path = rivals[min(choice, len(rivals) - 1)]
        sketch.doubt += path.doubt * (0.3 if start.said and end.said else 0.5)
        for number, step in enumerate(path.steps, 1):
            reached = end if number == len(path.steps) else sketch.add_thing(step.to, max(start.at, end.at))
            subject, object = (start, reached) if step.forward else (reached, start)
            sketch.edges.append(Edge(subject, step.relation, object))
            add(sketch.edges[-1])
            start = reached
    return tied


def _options(
    sketch: Sketch, part: dict[Thing, set[Thing]], lexicon: Lexicon
) -> Iterator[tuple[float, Thing, Thing, Path]]:
    taken = {(edge.subject, edge.relation) for edge in sketch.edges if edge.relation.single}
    for start, end in combinations(sketch.things, 2):
        if part[start] is not part[end]:
            for path in _paths(lexicon, start.classes, end.classes):
                first, last = path.steps[0], path.steps[-1]
                holders = [(start, first.relation)] * first.forward + [(end, last.relation)] * (not last.forward)
                if taken.isdisjoint(holders):
                    # A table of links that the question names is what joins the things around it.
                    linking = any(thing.said and lexicon.links(thing.classes) for thing, _ in holders)
                    yield path.doubt - 0.5 * linking + abs(start.at - end.at) / 100, start, end, path


@lru_cache(maxsize=4096)
def _paths(lexicon: Lexicon, start: frozenset[str], end: frozenset[str]) -> list[Path]:
    found: list[Path] = []
    order = count()
    waiting = [(0.0, next(order), Path(0, ()))]
    for _ in range(_MOST_VISITS if start and end else 0):
        if not waiting or (found and waiting[0][0] > found[0].doubt + 1):
            break
        path = heapq.heappop(waiting)[2]
        last = path.steps[-1] if path.steps else None
        if last and lexicon.fits(end, last.relation.range if last.forward else last.relation.domain):
            found.append(path)
        elif len(path.steps) < _MOST_STEPS:
            for step in _steps(lexicon, last.to if last else start):
                # Two things that merely point to the same third are not linked.
                meeting = last and last.forward and not step.forward
                if not meeting and all(step.relation is not earlier.relation for earlier in path.steps):
                    # A relation with a name of its own says something that the question did not.
                    doubt = path.doubt + (1 if lexicon.is_nameless(step.relation) else 1.3)
                    doubt -= 0.6 * bool(last and not last.forward and step.forward)
                    heapq.heappush(waiting, (doubt, next(order), Path(doubt, (*path.steps, step))))
    return found


@lru_cache(maxsize=4096)
def _steps(lexicon: Lexicon, classes: frozenset[str]) -> list[Step]:
    return [
        Step(relation, forward, frozenset({id}))
        for relation in lexicon.relations
        for forward, near, far in ((True, relation.domain, relation.range), (False, relation.range, relation.domain))
        if near and far and lexicon.fits(classes, near)
        for id in sorted(far[0])
    ]
