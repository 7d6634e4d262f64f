"""Whether one sentence supports a fact, by itself or by referring back."""

from bisect import bisect_left
from typing import NamedTuple

from factloom.facts.evidence import clauses
from factloom.facts.evidence.back_reference import link
from factloom.facts.evidence.occurrences import Occurrences
from factloom.facts.evidence.stance import Stance, may_doubt
from factloom.facts.evidence.text_index import Line, Span, TextIndex
from factloom.facts.evidence.tokens import label_stems, word_set
from factloom.values.datatypes import NUMERIC
from factloom.values.facets import quoted

NEAR = 600
"""How many characters a span may reach back for a name."""
_FARTHEST_APART = 250
"""In words. Only a text without punctuation has sentences as long as this."""
_BOUNDS = ("over", "under", "at least", "at most", "more than", "less than", "fewer than")
_BOUND_ENDS = frozenset(bound.split()[-1] for bound in _BOUNDS)
_FALSE_WORDS = word_set("no non false out off free lacking")


class Support(NamedTuple):
    """Whole sentences, by their offsets in the source's stored text."""

    start: int
    end: int
    doubt: str | None
    """The reason to hold the fact for review, if there is one."""


class Sought(NamedTuple):
    """A fact, as the places of its two ends."""

    subject: Occurrences
    object: Occurrences
    predicate: str
    datatype: str | None = None
    """The family of the value's datatype; None when the object is a thing."""
    is_false: bool = False

    @property
    def both(self) -> str:
        return f"{quoted(self.subject.label)} and {quoted(self.object.label)}"


class Finding(NamedTuple):
    support: Support
    line: int
    joined: bool = True
    """Whether the sentence speaks of the two together, be it only to deny or hedge."""
    has_both: bool = False
    """Whether it names both itself."""


class Judge:
    def __init__(self, index: TextIndex) -> None:
        self._index = index
        self._stances: dict[int, Stance | None] = {}

    def span(self, first: int, last: int, doubt: str | None) -> Support:
        return Support(self._index.lines[first].sentence.start, self._index.lines[last].sentence.end, doubt)

    def covering(self, number: int, start: int, end: int, doubt: str | None) -> Support:
        """A sentence, and its neighbour if these words run over into it."""
        line, line_at = self._index.lines[number], self._index.line_at
        if start >= 0 and end <= len(line.words):
            return Support(line.sentence.start, line.sentence.end, doubt)
        return self.span(min(number, line_at[line.first + start]), max(number, line_at[line.first + end - 1]), doubt)

    def together(self, fact: Sought, number: int) -> Finding:
        """For a sentence that has both ends of the fact."""
        line = self._index.lines[number]
        one, other = _closest(line, fact.subject.spans[number], fact.object.spans[number])
        earlier, later = (one, other) if one <= other else (other, one)
        parted = _overlap_doubt(fact, one, other) if later[0] < earlier[1] else _gap_doubt(fact, line, earlier, later)
        doubt = parted or self._doubt(fact, number, one, other)
        support = self.covering(number, earlier[0], max(earlier[1], later[1]), doubt)
        return Finding(support, number, parted is None, True)

    def by_reference(self, fact: Sought, named: Occurrences, number: int) -> Finding | None:
        """For a sentence that has only one end of the fact. The other, `named`, comes earlier."""
        lines = self._index.lines
        place = _clipped(lines[number], (fact.object if named is fact.subject else fact.subject).spans[number][0])
        found = link(self._index, named, number, place, label_stems(fact.predicate))
        if found is None:
            return None
        referring = found.referring or (0, 0)
        if found.referring and _gap_doubt(fact, lines[number], min(referring, place), max(referring, place)):
            return None
        doubt = self._doubt(fact, number, *((referring, place) if named is fact.subject else (place, referring)))
        if found.referring is None and not doubt:
            # "Tern does not call at:" denies each item.
            opening = max(found.named_in, self._index.opening_of(number))
            end = len(lines[opening].words)
            doubt = self._cue(fact, opening, named.spans.get(opening, [(0, 0)])[0], (end, end))
        near = lines[number].sentence.start - lines[found.named_in].sentence.start <= NEAR
        return Finding(self.span(found.named_in if near else number, number, doubt), number)

    def _doubt(self, fact: Sought, number: int, subject: Span, place: Span) -> str | None:
        if doubt := self._cue(fact, number, subject, place) or fact.object.doubts.get(number):
            return doubt
        line = self._index.lines[number]
        if fact.datatype in NUMERIC:
            return _bound_doubt(line, place, fact.predicate)
        if fact.is_false and place[0] < place[1]:
            stance, around = self._stances[number], line.words[max(0, place[0] - 8) : place[1] + 8]
            if _FALSE_WORDS.isdisjoint(around) and not (stance and stance.negates_anything):
                return f"the sentence does not negate {quoted(fact.predicate)}"
        return None

    def _cue(self, fact: Sought, number: int, one: Span, other: Span) -> str | None:
        line = self._index.lines[number]
        if number not in self._stances:
            self._stances[number] = Stance(line) if may_doubt(line) else None
        stance = self._stances[number]
        doubt = stance and stance.doubt(_clipped(line, one), _clipped(line, other), fact.predicate, fact.is_false)
        return doubt.reason if doubt else None


def _clipped(line: Line, span: Span) -> Span:
    return max(span[0], 0), min(span[1], len(line.words))


def _overlap_doubt(fact: Sought, one: Span, other: Span) -> str | None:
    """A thing's name may be its own text value, and "Expo 1990" does give a year."""
    if fact.datatype is not None and (one == other or fact.datatype not in NUMERIC):
        return None
    if one == other:
        return f"{quoted(fact.subject.label)} is named only once in the sentence"
    inner, outer = (fact.subject, fact.object) if one[1] - one[0] < other[1] - other[0] else (fact.object, fact.subject)
    return f"{quoted(inner.label)} is there only as part of {quoted(outer.label)}"


def _gap_doubt(fact: Sought, line: Line, earlier: Span, later: Span) -> str | None:
    if later[0] - earlier[1] > _FARTHEST_APART:
        return f"{fact.both} are far apart"
    may_part = line.has_semicolon or not clauses.JOINTS.isdisjoint(line.words[earlier[1] : later[0]])
    if may_part and clauses.are_apart(line, earlier, later, label_stems(fact.predicate)):
        return f"{fact.both} are in separate clauses"
    return None


def _bound_doubt(line: Line, place: Span, predicate: str) -> str | None:
    at = place[0] - (line.word(place[0] - 1) in ("$", "€", "£"))
    if line.word(at - 1) not in _BOUND_ENDS or any(word in predicate.lower() for word in ("min", "max", "capacity")):
        return None
    before = (line.word(at - 1), f"{line.word(at - 2)} {line.word(at - 1)}")
    return next((f'the text gives only a bound ("{bound}")' for bound in _BOUNDS if bound in before), None)


def _closest(line: Line, ones: list[Span], others: list[Span]) -> tuple[Span, Span]:
    """Of the places of two things in a sentence: those that do not overlap, share a statement, and are nearest."""
    if len(ones) == len(others) == 1:
        return ones[0], others[0]
    if len(ones) > len(others):
        return _closest(line, others, ones)[::-1]

    def distance(pair: tuple[Span, Span]) -> tuple[bool, bool, int]:
        earlier, later = sorted(pair)
        between = range(earlier[1], min(later[0] + 1, earlier[1] + clauses.FARTHEST, len(line.words)))
        return later[0] < earlier[1], any(clauses.turns(line, at) for at in between), later[0] - earlier[1]

    places = ((one, bisect_left(others, one)) for one in ones[:8])
    return min(((one, other) for one, at in places for other in others[max(at - 2, 0) : at + 3]), key=distance)
