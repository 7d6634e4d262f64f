"""Which two things a relation that the question names is between.

Its agent is the one who does it, or is it: the company in "operates", in "operated by" and in "the operator of".
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from factloom.extract.builtin.english import lemmas, tag_of
from factloom.names import words
from factloom.ontology.terms import Requirement
from factloom.plans.vocabulary import Relation
from factloom.questions.builtin.items import Unreadable
from factloom.questions.builtin.reading.parse import Parse
from factloom.questions.builtin.sketch import Edge, Fact, Thing, classes_of

_Choices = list[tuple[float, Thing | None]]
"""Things with the doubt of each. None is one that no word stands for."""
_UNSAID: _Choices = [(0.6, None)]


class _Pair(NamedTuple):
    doubt: float
    agent: Thing | None
    other: Thing | None
    turned: bool
    """The relation's name suggests the other direction, but the classes allow this one."""


def relate(parse: Parse, at: int, relation: Relation) -> None:
    item, sketch = parse.items[at], parse.sketch
    pair = min(_pairs(parse, at, relation), key=lambda pair: pair.doubt, default=_Pair(0, None, None, False))
    # A mere "from" needs both its ends, except in "Where does Tern sail from?".
    needs_both = item.meaning == "implied" and parse.items[0].meaning != "where"
    if not (all if needs_both else any)((pair.agent, pair.other)):
        raise Unreadable(item)
    sketch.doubt += pair.doubt
    ends = []
    for thing, requirement in zip((pair.agent, pair.other), ends_of(relation, pair.turned), strict=True):
        if thing is None:
            thing = sketch.add_thing(classes_of(requirement), at)
            parse.things.setdefault(at, thing)
            sketch.facts.append(Fact(thing, at))
        thing.classes = thing.classes or classes_of(requirement)
        ends.append(thing)
    subject, object = ends if _agent_is_subject(relation) != pair.turned else reversed(ends)
    if (edge := Edge(subject, relation, object, said=True)) not in sketch.edges:
        sketch.edges.append(edge)


def _pairs(parse: Parse, at: int, relation: Relation) -> Iterator[_Pair]:
    left, right = _by_distance(parse.things_before(at)), _by_distance(parse.things_after(at))
    is_verb, following = parse.tag(at) == "RELATION", parse.tag(at + 1)
    if is_verb:  # "Norline operates Tern", or else "the ships that Norline operates"
        firsts, seconds = left + _UNSAID, right + _less_likely(left, 0.2) + _UNSAID
    else:  # "the operator of Tern", or else "Tern's operator"
        near, far = (right, left) if following in ("OF", "IN") else (left, right)
        firsts, seconds = [(0, parse.things[at])], near + _less_likely(far, 0.3) + _UNSAID
    for (first_doubt, first), (second_doubt, second) in product(firsts, seconds):
        agent, other = (second, first) if is_verb and following == "BY" else (first, second)
        for turned in (False, True) if is_verb else (False,):
            ends = zip((agent, other), ends_of(relation, turned), strict=True)
            if agent is not other and all(thing is None or parse.fits(thing, end) for thing, end in ends):
                yield _Pair(first_doubt + second_doubt + (0.1 if turned else 0), agent, other, turned)


def _by_distance(things: dict[int, Thing]) -> _Choices:
    return [(0.15 * rank, thing) for rank, thing in enumerate(dict.fromkeys(things.values()))]


def _less_likely(choices: _Choices, by: float) -> _Choices:
    return [(doubt + by, thing) for doubt, thing in choices]


def _agent_is_subject(relation: Relation) -> bool:
    """True of "owns" and "member of", and false of "owned by" and "has owner"."""
    last = words(relation.label).rpartition(" ")[2]
    return tag_of(last) in ("o", "p") or (tag_of(last) in ("z", "v") and "VERB" in lemmas(last))


def ends_of(relation: Relation, turned: bool = False) -> tuple[Requirement, Requirement]:
    """What its agent must be, and what the other end must."""
    forward = _agent_is_subject(relation) != turned
    return (relation.domain, relation.range) if forward else (relation.range, relation.domain)
