"""Joins a question's things into one tree, by the shortest sensible paths."""

import heapq
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations, count
from typing import NamedTuple

from factloom.plans.vocabulary import Relation
from factloom.questions.builtin.items import MARGIN, Unreadable
from factloom.questions.builtin.lexicon import Lexicon
from factloom.questions.builtin.sketch import Edge, Sketch, Thing

_MOST_STEPS = 4
_MOST_VISITS = 1000


class Step(NamedTuple):
    relation: Relation
    forward: bool
    to: frozenset[str]


class Path(NamedTuple):
    doubt: float
    steps: tuple[Step, ...]


class _Bridge(NamedTuple):
    """A path between two things that are not yet linked."""

    cost: float
    start: Thing
    end: Thing
    path: Path


class _Islands:
    """Which things are linked so far."""

    def __init__(self, sketch: Sketch) -> None:
        self._of = {thing: {thing} for thing in sketch.things}
        for edge in sketch.edges:
            self.link(edge)

    def link(self, edge: Edge) -> None:
        first, second = (self._of.setdefault(thing, {thing}) for thing in (edge.subject, edge.object))
        if first is second:
            raise Unreadable(why=f'I could not tell which things "{edge.relation.label}" is between.')
        first |= second
        self._of.update(dict.fromkeys(second, first))

    def apart(self, things: list[Thing]) -> list[tuple[Thing, Thing]]:
        return [(one, other) for one, other in combinations(things, 2) if self._of[one] is not self._of[other]]


def join(sketch: Sketch, lexicon: Lexicon, is_used: Callable[[Relation], bool], choice: int) -> None:
    """Adds edges, and the things on their way. Where paths first tie, it takes the one of this number."""
    islands = _Islands(sketch)
    while pairs := islands.apart(sketch.things):
        bridges = sorted((one for pair in pairs for one in _bridges(sketch, lexicon, *pair)), key=lambda one: one.cost)
        if not bridges:
            raise Unreadable(why="I found no link between the things that the question speaks of.")
        _, start, end, path = bridges[0]
        beside = (one.path for one in bridges if (one.start, one.end) == (start, end))
        rivals = [other for other in beside if other.doubt < path.doubt + MARGIN]
        if len(rivals) > 1:  # A large ontology has many relations that no fact uses.
            rivals = [one for one in rivals if all(is_used(step.relation) for step in one.steps)] or rivals
            path = rivals[0]
        if len(rivals) > 1 and not sketch.tied_paths:
            sketch.tied_paths = [" and ".join(f'"{step.relation.label}"' for step in one.steps) for one in rivals]
            path = rivals[min(choice, len(rivals) - 1)]
        if again := {edge.relation for edge in sketch.edges if edge.said} & {step.relation for step in path.steps}:
            raise Unreadable(why=f'I could not tell which things "{again.pop().label}" is between.')
        sketch.doubt += path.doubt * (0.3 if start.said and end.said else 0.5)
        for number, step in enumerate(path.steps, 1):
            reached = end if number == len(path.steps) else sketch.add_thing(step.to, max(start.at, end.at))
            subject, object = (start, reached) if step.forward else (reached, start)
            sketch.edges.append(Edge(subject, step.relation, object))
            islands.link(sketch.edges[-1])
            start = reached


def _bridges(sketch: Sketch, lexicon: Lexicon, start: Thing, end: Thing) -> Iterator[_Bridge]:
    """A ship that already has its one home port cannot be linked to another by that relation."""
    taken = {(edge.subject, edge.relation) for edge in sketch.edges if edge.relation.single}
    for path in _paths(lexicon, start.classes, end.classes):
        first, last = path.steps[0], path.steps[-1]
        needed = [(start, first.relation)] if first.forward else []
        needed += [] if last.forward else [(end, last.relation)]
        if taken.isdisjoint(needed):
            # A table of links that the question names is what joins the things around it.
            linking = any(thing.said and lexicon.links(thing.classes) for thing, _ in needed)
            yield _Bridge(path.doubt - (0.5 if linking else 0) + abs(start.at - end.at) / 100, start, end, path)


@lru_cache(maxsize=4096)
def _paths(lexicon: Lexicon, start: frozenset[str], end: frozenset[str]) -> list[Path]:
    """The shortest and those nearly as short, by a best-first search."""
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
                    doubt = path.doubt + (1 if lexicon.is_nameless(step.relation) else 1.45)
                    if last and not last.forward and step.forward:
                        doubt -= 0.6  # To pass through a table of links is hardly two steps.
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
