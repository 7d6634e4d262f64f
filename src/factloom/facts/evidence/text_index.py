"""A document as sentences and words, with a search for any run of words."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from factloom.documents.sentences import Sentence, readable_sentences
from factloom.facts.evidence import tokens

Span = tuple[int, int]
"""A run of words: the number of the first in its sentence, and of the one after the last."""

_FEW = 4
_GOES_ON = re.compile(r",|(?:and|or|but|while|with|which|is|was|are|were|has|had|does|did)\b")
_HYPHENATED = re.compile(r"(?<=[^\W\d_])[-\u00ad][ \r]?\n *(?=[a-zß-ÿа-я])")


class Line:
    """One sentence. Most are never looked at closely, so only their words are worked out at once."""

    def __init__(self, sentence: Sentence, text: str, first: int) -> None:
        self.sentence = sentence
        self.text = text
        self.words = tokens.words_of(text)
        self.has_semicolon = ";" in text
        self.first = first
        """The position of its first word in the document."""

    @cached_property
    def _parts(self) -> list[str]:
        return tokens.split(self.text)

    @cached_property
    def written(self) -> list[str]:
        return self._parts[1::2]

    @cached_property
    def gaps(self) -> list[str]:
        """The punctuation before each word, and after the last."""
        return self._parts[::2]

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(map(tokens.stem, self.words))

    @cached_property
    def _edges(self) -> list[int]:
        return list(accumulate(map(len, self._parts)))

    def span(self, start: int, end: int) -> Span:
        """The words that these characters of the text touch."""
        return bisect_right(self._edges, start) // 2, (bisect_left(self._edges, end) + 1) // 2

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def is_capitalised(self, at: int) -> bool:
        return 0 <= at < len(self.words) and self.written[at][0].isupper()


class TextIndex:
    def __init__(self, text: str) -> None:
        plain, sentences = readable_sentences(text)
        self.lines: list[Line] = []
        self.words: list[str] = []
        self.line_at: list[int] = []
        """For each word, the number of its sentence."""
        self.hyphenated = _HYPHENATED.search(text) is not None
        for number, sentence in enumerate(_mended(sentences, plain)):
            line = Line(sentence, tokens.cleaned(self._text_of(sentence, text, plain)), len(self.words))
            self.lines.append(line)
            self.words += line.words
            self.line_at += [number] * len(line.words)
        self._starts = [line.sentence.start for line in self.lines]
        self.positions: dict[str, list[int]] = defaultdict(list)
        for position, word in enumerate(self.words):
            self.positions[word].append(position)
        self._following: dict[tuple[str, ...], dict[str, list[int]]] = {}

    def _text_of(self, sentence: Sentence, text: str, plain: str) -> str:
        if not self.hyphenated:
            return plain[sentence.start : sentence.end]
        cuts = [edge for match in _HYPHENATED.finditer(text, sentence.start, sentence.end) for edge in match.span()]
        edges = [sentence.start, *cuts, sentence.end]
        return "".join(plain[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    def lines_within(self, start: int, end: int) -> range:
        first = bisect_right(self._starts, start)
        if first and self.lines[first - 1].sentence.end > start:
            first -= 1
        return range(first, bisect_left(self._starts, end))

    def find(self, words: Sequence[str]) -> Sequence[int]:
        """The positions at which these words follow one another, in order."""
        found: Sequence[int] = self.positions.get(words[0], ())
        for length in range(1, len(words)):
            if len(found) <= _FEW:
                wanted = list(words)
                return [at for at in found if self.words[at : at + len(wanted)] == wanted]
            found = self._by_next_word(tuple(words[:length]), found).get(words[length], ())
        return found

    def _by_next_word(self, start: tuple[str, ...], found: Sequence[int]) -> dict[str, list[int]]:
        """Sorted out once, so that a common first word costs nothing for each name that begins with it."""
        following = self._following.get(start)
        if following is None:
            following = self._following[start] = defaultdict(list)
            for at in found:
                if at + len(start) < len(self.words):
                    following[self.words[at + len(start)]].append(at)
        return following

    @cached_property
    def with_particles(self) -> dict[str, list[str]]:
        """For a Korean noun, the words of the document that are that noun and its particles."""
        found = defaultdict(list)
        for word in self.positions:
            for noun in tokens.without_particles(word):
                found[noun].append(word)
        return found

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for word in self.positions:
            found[tokens.stem(word)].append(word)
        return found

    @cached_property
    def lower_case_words(self) -> frozenset[str]:
        return frozenset(word for line in self.lines for word in line.written if word.islower())

    @cached_property
    def headings(self) -> list[int]:
        return [number for number in range(len(self.lines)) if self._is_heading(number)]

    def _is_heading(self, number: int) -> bool:
        """A table's first row is one too, if it has a single cell."""
        line, before = self.lines[number], self.lines[number - 1]
        if line.sentence.kind != "row":
            return line.sentence.kind == "heading"
        opens = number == 0 or before.sentence.paragraph != line.sentence.paragraph
        return opens and not any("|" in gap for gap in line.gaps[1:-1])

    @cached_property
    def unlisted(self) -> list[int]:
        """The sentences that are not items or rows."""
        return [at for at, line in enumerate(self.lines) if line.sentence.kind == "prose" or self._is_heading(at)]

    def opening_of(self, number: int) -> int:
        """The last sentence before this one that is not an item or a row, or -1."""
        at = bisect_left(self.unlisted, number)
        return self.unlisted[at - 1] if at else -1


def _mended(sentences: list[Sentence], plain: str) -> Iterator[Sentence]:
    """Joins what a stray full stop has parted, as in "It weighs 900 t. and calls at Oda"."""
    last = None
    for sentence in sentences:
        if last and _GOES_ON.match(plain, sentence.start) and plain[last.end - 1 : sentence.start] == ". ":
            last = Sentence(last.start, sentence.end, last.paragraph, last.kind)
            continue
        if last:
            yield last
        last = sentence
    if last:
        yield last
