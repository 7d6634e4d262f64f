"""Finds the sentences that support a fact."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from factloom.errors import Error
from factloom.facts import clauses, tokens
from factloom.facts.back_reference import Link, link
from factloom.facts.occurrences import Finder, Occurrences
from factloom.facts.stance import Stance, may_doubt
from factloom.facts.text_index import Line, Span, TextIndex
from factloom.names import words
from factloom.values.datatypes import BOOLEAN, NUMERIC, Value, family
from factloom.values.facets import quoted

_MOST_TRIED = 32
"""How many sentences are weighed for one fact in one part of the document."""
_NEAR = 600
"""How many characters a span may reach back for a name."""
_FARTHEST_APART = 250
"""In words. Only a text without punctuation has sentences as long as this."""
_BOUNDS = {
    ("over",),
    ("under",),
    ("at", "least"),
    ("at", "most"),
    ("more", "than"),
    ("less", "than"),
    ("fewer", "than"),
}
_BOUND_WORDS = frozenset(bound[-1] for bound in _BOUNDS)
_FALSE_WORDS = clauses.word_set("no non false out off free lacking")


@dataclass(frozen=True, slots=True)
class Support:
    """Whole sentences, by their offsets in the source's stored text."""

    start: int
    end: int
    doubt: str | None
    """The reason to hold the fact for review, if there is one."""


class NoEvidence(Error):
    """The text cannot support the fact."""


class _Fact(NamedTuple):
    subject: Occurrences
    object: Occurrences
    predicate: str
    datatype: str | None = None
    """The family of the value's datatype; None when the object is a thing."""
    is_false: bool = False


class _Finding(NamedTuple):
    support: Support
    line: int
    joined: bool = True
    """Whether the sentence speaks of the two together, be it only to deny or hedge."""


class SourceText:
    """One document. It is indexed when the first fact is looked for."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._stances: dict[int, Stance] = {}
        self._shared: dict[tuple[Occurrences, Occurrences], list[int]] = {}
        self._findings: dict[tuple[_Fact, range], _Finding | None] = {}

    @cached_property
    def _index(self) -> TextIndex:
        return TextIndex(self._text)

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._index)

    def support(
        self,
        subject: Sequence[str],
        object: Sequence[str] | Value | None,
        quote: str | None = None,
        window: tuple[int, int] | None = None,
        predicate: str = "",
    ) -> Support:
        """The best evidence for a fact: in the quoted sentences, else in the window, else anywhere.

        A thing is given as the names that it goes by. `object` is None for a fact that gives only the subject's type,
        and `predicate` may then be the label of the class.
        """
        whole = range(len(self._index.lines))
        seen = self._index.lines_within(*window) if window else whole
        named = _present(self._finder.names(subject))
        cited = self._finder.quote(quote, seen) if quote else range(0)
        regions = [region for region in (cited, seen if window else None, whole) if region]
        if object is None:
            found = self._mention(named, regions, predicate)
        elif isinstance(object, Value) and object.datatype == BOOLEAN:
            found = self._truth(named, object.lexical in ("false", "0"), cited, regions, predicate)
        elif isinstance(object, Value):
            fact = _Fact(named, _present(self._finder.value(object)), predicate, family(object.datatype))
            found = self._best(fact, regions) or self._apart(fact, regions)
        else:
            fact = _Fact(named, _present(self._finder.names(object)), predicate)
            found = self._best(fact, regions) or self._apart(fact, regions)
        if cited is not None:
            return found.support
        missing = f"the quote {quoted(quote or '')} is not in the text"
        if found.line not in named.spans:
            raise NoEvidence(missing)
        return Support(found.support.start, found.support.end, found.support.doubt or missing)

    def _mention(self, named: Occurrences, regions: list[range], label: str) -> _Finding:
        """A type needs only the name, unless a sentence with the name denies or hedges the class."""
        number = next(lines[0] for region in regions if (lines := named.within(region, 1)))
        if label and may_doubt(self._index.lines[number]):
            kind = self._finder.names((label,))
            found = self._in_sentence(_Fact(named, kind, ""), number) if number in kind.spans else None
            if found and found.joined:
                return found
        return _Finding(self._span(number, number, None), number)

    def _truth(
        self, named: Occurrences, is_false: bool, cited: range | None, regions: list[range], label: str
    ) -> _Finding:
        said = self._finder.predicate(label)
        if cited and not said.within(cited, 1):
            said = Occurrences("the quote")
            for number in cited[:_MOST_TRIED]:
                end = len(self._index.lines[number].words)
                said.add(number, (end, end))
        fact = _Fact(named, _present(said), label, BOOLEAN, is_false)
        return self._best(fact, regions) or self._apart(fact, regions)

    def _best(self, fact: _Fact, regions: list[range]) -> _Finding | None:
        fallback = None
        for region in regions:
            if (fact, region) not in self._findings:
                self._findings[fact, region] = self._best_in(fact, region)
            found = self._findings[fact, region]
            if found and found.joined:
                return found
            fallback = fallback or found
        return fallback

    def _best_in(self, fact: _Fact, region: range) -> _Finding | None:
        shared = self._shared_lines(fact, region)
        if len(shared) == 1 and not (found := self._in_sentence(fact, shared[0])).support.doubt:
            return found
        stems = tokens.label_stems(fact.predicate)
        best, best_rank = None, (False, False, False)
        for findings in ((self._in_sentence(fact, number) for number in shared), self._by_reference(fact, region)):
            for found in findings:
                # A sentence that denies this very property outweighs one that merely has both names.
                on_topic = not stems or not stems.isdisjoint(self._index.lines[found.line].stems)
                rank = (found.joined, on_topic, not found.support.doubt)
                if all(rank):
                    return found
                if best is None or rank > best_rank:
                    best, best_rank = found, rank
            if best and not best.support.doubt:
                break
        return best

    def _shared_lines(self, fact: _Fact, region: range) -> list[int]:
        rare, common = fact.subject, fact.object
        if len(rare.lines) > len(common.lines):
            rare, common = common, rare
        lines = rare.within(region, _MOST_TRIED + 1)
        if len(lines) <= _MOST_TRIED:
            return [number for number in lines if number in common.spans]
        if (rare, common) not in self._shared:
            self._shared[rare, common] = sorted(rare.spans.keys() & common.spans.keys())
        shared = self._shared[rare, common]
        first = bisect_left(shared, region.start)
        return [number for number in shared[first : first + _MOST_TRIED] if number < region.stop]

    def _in_sentence(self, fact: _Fact, number: int) -> _Finding:
        line = self._index.lines[number]
        one, other = _closest(line, fact.subject.spans[number], fact.object.spans[number])
        earlier, later = (one, other) if one <= other else (other, one)
        doubt = None
        if later[0] < earlier[1]:
            if fact.datatype is None or (one != other and fact.datatype in NUMERIC):
                inner, outer = (fact.subject, fact.object) if one[1] - one[0] < other[1] - other[0] else fact[1::-1]
                doubt = f"{quoted(inner.label)} is there only as part of {quoted(outer.label)}"  # type: ignore
        elif later[0] - earlier[1] > _FARTHEST_APART:
            doubt = f"{_both(fact)} are far apart"
        elif _has_joint(line, earlier, later) and clauses.are_apart(
            line, earlier, later, tokens.label_stems(fact.predicate)
        ):
            doubt = f"{_both(fact)} are in separate clauses"
        first = self._index.line_at[line.first + earlier[0]] if earlier[0] < 0 else number
        last = self._index.line_at[line.first + later[1] - 1] if later[1] > len(line.words) else number
        support = self._span(first, last, doubt or self._doubt(fact, number, one, other))
        return _Finding(support, number, doubt is None)

    def _by_reference(self, fact: _Fact, region: range) -> Iterator[_Finding]:
        stems = tokens.label_stems(fact.predicate)
        ends = [(fact.subject, fact.object)] + ([] if fact.datatype else [(fact.object, fact.subject)])
        for earlier, later in ends:
            for number in _following(earlier, later, region):
                place = _clipped(self._index.lines[number], later.spans[number][0])
                found = link(self._index, earlier, number, place, stems)
                if found and (finding := self._linked(fact, earlier, found, number, place)):
                    yield finding

    def _linked(self, fact: _Fact, thing: Occurrences, found: Link, number: int, place: Span) -> _Finding | None:
        lines = self._index.lines
        referring = found.referring or (0, 0)
        earlier, later = sorted((referring, place))
        if found.referring and clauses.are_apart(lines[number], earlier, later, tokens.label_stems(fact.predicate)):
            return None
        doubt = self._doubt(fact, number, *((referring, place) if thing is fact.subject else (place, referring)))
        if found.referring is None and not doubt:
            # "Tern does not call at:" denies each item.
            opening = max(found.named_in, self._index.opening_of(number))
            end = len(lines[opening].words)
            doubt = self._stance(fact, opening, thing.spans.get(opening, [(0, 0)])[0], (end - 1, end - 1))
        near = lines[number].sentence.start - lines[found.named_in].sentence.start <= _NEAR
        return _Finding(self._span(found.named_in if near else number, number, doubt), number)

    def _apart(self, fact: _Fact, regions: list[range]) -> _Finding:
        """The object's sentence, and the subject's too if that is near."""
        number = next(lines[0] for region in regions if (lines := fact.object.within(region, 1)))
        at = bisect_left(fact.subject.lines, number)
        nearest = min(fact.subject.lines[max(at - 1, 0) : at + 1], key=lambda other: abs(other - number))
        doubt = f"no sentence links {_both(fact)}"
        support = self._span(min(number, nearest), max(number, nearest), doubt)
        return _Finding(support if support.end - support.start <= _NEAR else self._span(number, number, doubt), number)

    def _doubt(self, fact: _Fact, number: int, subject: Span, place: Span) -> str | None:
        line = self._index.lines[number]
        if doubt := self._stance(fact, number, subject, place) or fact.object.doubts.get(number):
            return doubt
        if fact.datatype in NUMERIC:
            return _bound(line, place, fact.predicate)
        if (
            fact.is_false
            and place[0] < place[1]
            and _FALSE_WORDS.isdisjoint(line.words[max(0, place[0] - 8) : place[1] + 8])
        ):
            negated = number in self._stances and self._stances[number].negates_anything
            return None if negated else f"the sentence does not negate {quoted(fact.predicate)}"
        return None

    def _stance(self, fact: _Fact, number: int, one: Span, other: Span) -> str | None:
        line = self._index.lines[number]
        if number not in self._stances:
            if len(line.words) < _FARTHEST_APART and not may_doubt(line):
                return None
            self._stances[number] = Stance(line)
        doubt = self._stances[number].doubt(
            _clipped(line, one), _clipped(line, other), _folded(fact.predicate), fact.is_false
        )
        return doubt.reason if doubt else None

    def _span(self, first: int, last: int, doubt: str | None) -> Support:
        return Support(self._index.lines[first].sentence.start, self._index.lines[last].sentence.end, doubt)


def _present(found: Occurrences) -> Occurrences:
    if not found.lines:
        raise NoEvidence(f"{quoted(found.label)} is not in the text")
    return found


def _both(fact: _Fact) -> str:
    return f"{quoted(fact.subject.label)} and {quoted(fact.object.label)}"


@lru_cache(maxsize=4096)
def _folded(label: str) -> str:
    return " ".join(tokens.words_of(tokens.cleaned(words(label))))


def _clipped(line: Line, span: Span) -> Span:
    return max(span[0], 0), min(span[1], len(line.words))


def _has_joint(line: Line, earlier: Span, later: Span) -> bool:
    return not clauses.JOINTS.isdisjoint(line.words[earlier[1] : later[0]]) or ";" in line.text[:2000]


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

    pairs = (
        (one, other)
        for one in ones[:8]
        for at in [bisect_left(others, one)]
        for other in others[max(at - 2, 0) : at + 3]
    )
    return min(pairs, key=distance)


def _following(earlier: Occurrences, later: Occurrences, region: range) -> list[int]:
    """The sentences that have `later` and might refer back to `earlier`."""
    after = range(max(region.start, earlier.lines[0] + 1), region.stop)
    lines = later.within(after, _MOST_TRIED + 1)
    if len(lines) > _MOST_TRIED:
        starts = earlier.within(range(region.start - clauses.FARTHEST, region.stop), _MOST_TRIED)
        near = {number for at in starts for number in later.within(range(max(at + 1, after.start), after.stop), 4)}
        lines = sorted(near)[:_MOST_TRIED]
    return [number for number in lines if number not in earlier.spans]


def _bound(line: Line, place: Span, predicate: str) -> str | None:
    at = place[0] - (line.word(place[0] - 1) in ("$", "€", "£"))
    if line.word(at - 1) not in _BOUND_WORDS or any(word in predicate.lower() for word in ("min", "max", "capacity")):
        return None
    bound = next((bound for bound in _BOUNDS if tuple(line.words[max(at - len(bound), 0) : at]) == bound), None)
    return f'the text gives only a bound ("{" ".join(bound)}")' if bound else None
