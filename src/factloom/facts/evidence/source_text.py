"""Finds the sentences that support a fact."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from factloom.errors import Error
from factloom.facts.evidence.occurrences import Finder, Occurrences
from factloom.facts.evidence.sentence_support import NEAR, Finding, Judge, Sought, Support
from factloom.facts.evidence.text_index import TextIndex
from factloom.facts.evidence.tokens import label_stems
from factloom.values.datatypes import BOOLEAN, Value, family
from factloom.values.facets import quoted

_MOST_TRIED = 32
"""How many sentences are weighed for one fact in one part of the document."""


class NoEvidence(Error):
    """The text cannot support the fact."""


class SourceText:
    """One document. It is indexed when the first fact is looked for."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._shared: dict[tuple[Occurrences, Occurrences], list[int]] = {}
        self._findings: dict[tuple[Sought, range], Finding | None] = {}

    @cached_property
    def _index(self) -> TextIndex:
        return TextIndex(self._text)

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._index)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._index)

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
        regions = [seen, whole] if seen != whole else [whole]
        if cited:
            regions.insert(0, cited)
        if object is None:
            found = self._mention(named, regions, predicate)
        elif not isinstance(object, Value):
            found = self._best(Sought(named, _present(self._finder.names(object)), predicate), regions)
        elif object.datatype == BOOLEAN:
            said = self._statement(predicate, cited)
            found = self._best(Sought(named, said, predicate, BOOLEAN, object.lexical in ("false", "0")), regions)
        else:
            value = _present(self._finder.value(object))
            found = self._best(Sought(named, value, predicate, family(object.datatype)), regions)
        if cited is not None:
            return found.support
        missing = f"the quote {quoted(quote or '')} is not in the text"
        if not found.has_both:
            raise NoEvidence(missing)
        return Support(found.support.start, found.support.end, found.support.doubt or missing)

    def _mention(self, named: Occurrences, regions: list[range], label: str) -> Finding:
        """A type needs only the name, unless the sentence denies or hedges the class."""
        number = _first(named, regions)
        kind = self._finder.names((label,))
        if number in kind.spans and (found := self._judge.together(Sought(named, kind, ""), number)).joined:
            return found
        return Finding(self._judge.covering(number, *named.spans[number][0], None), number, has_both=True)

    def _statement(self, predicate: str, cited: range | None) -> Occurrences:
        """What stands for a boolean in the text: the predicate's words, or else the end of the quoted sentences."""
        said = self._finder.predicate(predicate)
        if cited and not said.within(cited, 1):
            said = Occurrences("the quote")
            for number in cited[:_MOST_TRIED]:
                end = len(self._index.lines[number].words)
                said.add(number, (end, end))
        return _present(said)

    def _best(self, fact: Sought, regions: list[range]) -> Finding:
        fallback = None
        for region in regions:
            found = self._best_in(fact, region)
            if found and found.joined:
                return found
            fallback = fallback or found
        return fallback or self._unlinked(fact, regions)

    def _best_in(self, fact: Sought, region: range) -> Finding | None:
        """Most facts have one sentence with both ends, which settles them without a search."""
        shared = self._shared_lines(fact, region)
        if len(shared) == 1:
            found = self._judge.together(fact, shared[0])
            if not found.support.doubt or (found.joined and self._is_on_topic(fact, found)):
                return found
        if (fact, region) not in self._findings:
            self._findings[fact, region] = self._weigh(fact, shared, region)
        return self._findings[fact, region]

    def _weigh(self, fact: Sought, shared: list[int], region: range) -> Finding | None:
        """The best of the sentences with both ends or, if none of those settles it, of those that refer back."""
        best, best_rank = None, (False, False, False)
        for findings in ((self._judge.together(fact, number) for number in shared), self._references(fact, region)):
            for found in findings:
                # A sentence that denies this very property outweighs one that merely has both names.
                rank = (found.joined, self._is_on_topic(fact, found), not found.support.doubt)
                if all(rank):
                    return found
                if best is None or rank > best_rank:
                    best, best_rank = found, rank
            if best and (not best.support.doubt or all(best_rank[:2])):
                break
        return best

    def _is_on_topic(self, fact: Sought, found: Finding) -> bool:
        stems = label_stems(fact.predicate)
        return not stems or not stems.isdisjoint(self._index.lines[found.line].stems)

    def _shared_lines(self, fact: Sought, region: range) -> list[int]:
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

    def _references(self, fact: Sought, region: range) -> Iterator[Finding]:
        ends = [(fact.subject, fact.object)] + ([] if fact.datatype else [(fact.object, fact.subject)])
        for earlier, later in ends:
            for number in _following(earlier, later, region):
                if found := self._judge.by_reference(fact, earlier, number):
                    yield found

    def _unlinked(self, fact: Sought, regions: list[range]) -> Finding:
        """The object's sentence, and the subject's too if that is near."""
        number = _first(fact.object, regions)
        at = bisect_left(fact.subject.lines, number)
        nearest = min(fact.subject.lines[max(at - 1, 0) : at + 1], key=lambda other: abs(other - number))
        doubt = f"no sentence links {fact.both}"
        support = self._judge.span(min(number, nearest), max(number, nearest), doubt)
        if support.end - support.start > NEAR:
            support = self._judge.span(number, number, doubt)
        return Finding(support, number, joined=False)


def _present(found: Occurrences) -> Occurrences:
    if not found.lines:
        raise NoEvidence(f"{quoted(found.label)} is not in the text")
    return found


def _first(found: Occurrences, regions: list[range]) -> int:
    return next(lines[0] for region in regions if (lines := found.within(region, 1)))


def _following(earlier: Occurrences, later: Occurrences, region: range) -> list[int]:
    """The sentences that have `later` and might refer back to `earlier`."""
    after = range(max(region.start, earlier.lines[0] + 1), region.stop)
    lines = later.within(after, _MOST_TRIED + 1)
    if len(lines) > _MOST_TRIED:
        starts = earlier.within(range(region.start - _MOST_TRIED, region.stop), _MOST_TRIED)
        near = {number for at in starts for number in later.within(range(max(at + 1, after.start), after.stop), 4)}
        lines = sorted(near)[:_MOST_TRIED]
    return [number for number in lines if number not in earlier.spans]
