"""Where a name, a value or a quote occurs in a document."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from factloom.documents.sentences import readable
from factloom.facts.evidence import tokens
from factloom.facts.evidence.clauses import after_name
from factloom.facts.evidence.meanings import Reader, meaning_of
from factloom.facts.evidence.text_index import Span, TextIndex
from factloom.values import datatypes as xsd
from factloom.values.datatypes import Value

_ELLIPSIS = re.compile(r"\.\.\.|…|\. \. \.")
_MOST_LEFT_OUT = 300


class Occurrences:
    """The places of one thing."""

    __slots__ = ("doubts", "label", "lines", "spans", "words")

    def __init__(self, label: str = "") -> None:
        self.label = label
        self.spans: dict[int, list[Span]] = {}
        """By sentence. A name with a full stop in it may begin before its sentence or end after it."""
        self.lines: list[int] = []
        self.words: tuple[str, ...] = ()
        """The words of its names."""
        self.doubts: dict[int, str] = {}

    def add(self, line: int, span: Span) -> None:
        if line in self.spans:
            self.spans[line].append(span)
        else:
            self.spans[line] = [span]
            self.lines.append(line)

    def within(self, lines: range, most: int) -> list[int]:
        first = bisect_left(self.lines, lines.start)
        return self.lines[first : min(first + most, bisect_left(self.lines, lines.stop, first))]


class Finder:
    """Searches one document, and never twice for the same thing."""

    def __init__(self, index: TextIndex) -> None:
        self._index = index
        self._names: dict[tuple[str, ...], Occurrences] = {}
        self._predicates: dict[str, Occurrences] = {}
        self._values: dict[Reader, dict[Hashable, Occurrences]] = {}

    def names(self, names: Sequence[str]) -> Occurrences:
        key = (names,) if isinstance(names, str) else tuple(names)
        found = self._names.get(key)
        if found is None:
            found = self._names[key] = Occurrences(key[0] if key else "")
            places = []
            for name in key:
                words = tokens.words_of(tokens.cleaned(name))
                if len(words) > 1 and words[0] == "the":
                    del words[0]
                found.words += tuple(words)
                places += self._places(name, words) if words else []
            self._fill(found, sorted(set(places)) if len(places) > 1 else places)
        return found

    def predicate(self, label: str) -> Occurrences:
        """Any of the words that carry the label's meaning."""
        if label not in self._predicates:
            words = [word for stem in tokens.label_stems(label) for word in self._index.by_stem.get(stem, ())]
            words += [form for word in words or label.split() for form in self._index.with_particles.get(word, ())]
            self._predicates[label] = Occurrences(label)
            self._fill(self._predicates[label], sorted((at, at + 1) for w in words for at in self._index.positions[w]))
        return self._predicates[label]

    def value(self, value: Value) -> Occurrences:
        sought = meaning_of(value)
        if sought is None:
            return self.names((value.lexical,))
        reader, meaning = sought
        found = self._read(reader).get(meaning) or Occurrences()
        found.label = value.lexical
        if value.datatype in (xsd.DOUBLE, xsd.FLOAT):
            found.label = xsd.decimal_form(Decimal(value.lexical))
        return found

    def quote(self, quote: str, window: range) -> range | None:
        """The sentences that a quote covers: in the window if it is there, or else where it first occurs."""
        index = self._index
        first = index.lines[window.start].first if window else 0
        if same := self._sentences.get(quote):
            number = same[bisect_left(same, window.start) % len(same)]
            return range(number, number + 1)
        for text in _spellings(quote):
            parts = [words for part in _ELLIPSIS.split(text) if (words := tokens.words_of(tokens.cleaned(part)))]
            if not parts:
                return range(0)
            starts = index.find(parts[0])
            nearest = bisect_left(starts, first)
            for start in (*starts[nearest : nearest + 16], *starts[: min(nearest, 16)]):
                if end := self._end_of(parts[1:], start + len(parts[0])):
                    return range(index.line_at[start], index.line_at[end - 1] + 1)
        return None

    @cached_property
    def _sentences(self) -> dict[str, list[int]]:
        """Most quotes are one whole sentence, exactly."""
        numbers = defaultdict(list)
        for number, line in enumerate(self._index.lines):
            numbers[line.text].append(number)
        return numbers

    def _end_of(self, parts: list[list[str]], end: int) -> int | None:
        for part in parts:
            starts = self._index.find(part)
            following = bisect_left(starts, end)
            if following == len(starts) or starts[following] > end + _MOST_LEFT_OUT:
                return None
            end = starts[following] + len(part)
        return end

    def _places(self, name: str, words: list[str]) -> list[Span]:
        find = self._index.find
        places = [(at, at + len(form)) for form in self._forms(name, words) for at in find(form)]
        if len(words) == 1:
            return places
        if not places and len(words) < 12:
            places = [(at, at + len(form)) for form in self._respaced(words) for at in find(form)]
        line_at = self._index.line_at
        places = [(at, end) for at, end in places if line_at[at] == line_at[end - 1] or self._runs_on(name, at, end)]
        if places and words[-1] in tokens.LEGAL_FORMS:
            places += self._without_legal_form(words)
        return places

    def _without_legal_form(self, words: list[str]) -> Iterator[Span]:
        """Once named, Norline Corporation is also "Norline" and "Norline Corp", but not "Norline AB" or "Norline 2"."""
        index = self._index
        *bare, legal_form = words
        for start in index.find(bare):
            line = index.lines[index.line_at[start]]
            first, after = start - line.first, start - line.first + len(bare)
            following = line.word(after)
            opens_name = not line.is_capitalised(first - 1) or line.word(first - 1) in tokens.FUNCTION_WORDS
            if following in tokens.LEGAL_FORMS and following != legal_form and legal_form.startswith(following):
                yield start, start + len(bare) + 1
            elif opens_name and after_name(line, first) == after:
                yield start, start + len(bare)

    def _forms(self, name: str, words: list[str]) -> list[list[str]]:
        index, last = self._index, len(words) - 1
        if not last and name.isascii():
            return [[form] for form in tokens.forms(words[0], True, True) if form in index.positions]
        # In Latin script only the last word changes.
        fixed = last if name.isascii() else 0
        found = [words[:fixed]]
        for number in range(fixed, len(words)):
            forms: Sequence[str] = tokens.forms(words[number], number == 0, number == last)
            if number == last and words[last] >= "가":
                forms = [words[last], *index.with_particles.get(words[last], ())]
            found = [[*start, form] for form in forms if form in index.positions for start in found]
            if len(found) > 1:
                found = [run for run in found if index.find(run)]
        return found

    def _respaced(self, words: list[str]) -> Iterator[list[str]]:
        """With initials run together, or two words joined as they are where a line broke at their hyphen."""
        yield re.sub(r"\b([^\W\d]) (?=[^\W\d]\b)", r"\1", " ".join(words)).split()
        if 1 < len(words[0]) <= 3 and words[0].isalpha():
            yield [*words[0], *words[1:]]
        for at in range(len(words) - 1) if self._index.hyphenated else ():
            if words[at + 1].isalpha():
                yield [*words[:at], words[at] + words[at + 1], *words[at + 2 :]]

    def _runs_on(self, name: str, start: int, end: int) -> bool:
        """A name runs over the end of a sentence only at a stop of its own, an abbreviation or a line wrap."""
        index = self._index
        one, other = index.lines[index.line_at[start]], index.lines[index.line_at[end - 1]]
        if one.sentence.paragraph != other.sentence.paragraph or other.sentence.kind != "prose":
            return False
        return any(stop in name[:-1] for stop in ".!?") or len(one.words[-1]) <= 2 or one.text[-1].isalnum()

    def _fill(self, found: Occurrences, places: list[Span]) -> None:
        lines, line_at = self._index.lines, self._index.line_at
        for start, end in places:
            for number in range(line_at[start], line_at[end - 1] + 1):
                found.add(number, (start - lines[number].first, end - lines[number].first))
        found.lines.sort()

    def _read(self, reader: Reader) -> dict[Hashable, Occurrences]:
        if reader not in self._values:
            found: dict[Hashable, Occurrences] = defaultdict(Occurrences)
            for number, line in enumerate(self._index.lines):
                for start, end, meaning, doubt in reader(line.text):
                    found[meaning].add(number, line.span(start, end))
                    if doubt:
                        found[meaning].doubts[number] = doubt
            self._values[reader] = found
        return self._values[reader]


def _spellings(quote: str) -> Iterator[str]:
    yield quote
    yield readable(quote)
    yield re.sub(r"(?<=[^\W\d_])[-\u00ad]\s+", "", quote)
