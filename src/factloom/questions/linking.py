"""The names in a question, linked to what is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Protocol

from rapidfuzz.distance import OSA

from factloom.extract.builtin.english import FUNCTION_WORDS, is_known, root, singular
from factloom.names import name_key, words
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.builtin.phrases import PHRASES
from factloom.questions.places import places_called
from factloom.questions.targets import Target
from factloom.questions.tokens import MOST_TOKENS, Token, read_tokens
from factloom.search.alignment import align
from factloom.search.spelling import plain_words

_LONGEST_NAME = 8
_MOST_SEARCHES = 6
_LEAST_SCORE = 0.8
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof"})


@dataclass(frozen=True)
class LinkedName:
    """One reading of the question's characters from `start` to `end`."""

    start: int
    end: int
    score: float
    value: str
    """As stored: the cell's text, the literal, or the entity's label."""
    attribute: str | None = None
    """The id of the attribute that holds the value."""
    iri: str | None = None
    """The entity's, when it is one."""
    classes: frozenset[str] = frozenset()
    """The ids of the entity's classes, or of those of the things that have the value."""


class Stored(NamedTuple):
    """A name or a value, and where it is. The fields are as in `LinkedName`."""

    value: str
    attribute: str | None = None
    iri: str | None = None
    classes: frozenset[str] = frozenset()


class Search(Protocol):
    """Proposes what is stored. Whether it is what the question means is judged here."""

    def spelt(self, texts: Collection[str]) -> Iterable[Stored]:
        """What is spelt as one of the texts, whatever its case."""

    def near(self, texts: Sequence[str]) -> Iterable[Stored]: ...


class _Span(NamedTuple):
    start: int
    end: int
    text: str
    marked: bool
    """Quotes or capitals show that it is a name."""
    ordinary: bool
    """It is one word of the dictionary, and nothing marks it."""


def link_names(question: str, target: Target, search: Search) -> list[LinkedName]:
    """All plausible readings, overlapping ones too, in the question's order and then the best first."""
    tokens = read_tokens(question)[:MOST_TOKENS]
    spans = list(_spans(question, tokens))
    names = list(_exact(spans, search))
    linked = [range(name.start, name.end) for name in names]
    vocabulary = _words_of(target.vocabulary)
    unexplained = [
        token
        for token in tokens
        if not any(token.start in span for span in linked)
        and (token.quoted or token.looks_like_name or not (_is_grammar(token) or root(token.word) in vocabulary))
    ]
    around = [span for span in spans if any(span.start <= token.start < span.end for token in unexplained)]
    names += _approximate([span for span in around if not span.ordinary], search)
    best = {(name.start, name.end, name.attribute, name.iri or name.value): name for name in sorted(names, key=_score)}
    return sorted(
        best.values(),
        key=lambda name: (name.start, -name.end, -name.score, name.attribute or "", name.iri or name.value),
    )


def _score(name: LinkedName) -> float:
    return name.score


def _is_grammar(token: Token) -> bool:
    return not token.quoted and not token.looks_like_name and (token.word in FUNCTION_WORDS or token.word in PHRASES)


def _spans(question: str, tokens: Sequence[Token]) -> Iterator[_Span]:
    for place, first in enumerate(tokens):
        if first.quoted:
            yield _Span(first.start, first.end, first.text, marked=True, ordinary=False)
            continue
        for end in range(place + 1, min(place + _LONGEST_NAME, len(tokens)) + 1):
            run = tokens[place:end]
            if run[-1].quoted or not first.text[0].isalnum():
                break
            text = question[first.start : run[-1].end]
            if all(map(_is_grammar, run)) or (len(run) == 1 and not any(map(str.isalpha, text)) and len(text) < 5):
                continue
            ends_well = run[-1].text[-1].isalnum() or run[-1].text in ")+#" or run[-1].text[0].isalpha()
            if ends_well and (first.word not in ("the", "a", "an") or first.looks_like_name):
                marked = all(token.looks_like_name or not token.text.isalpha() for token in (first, run[-1]))
                yield _Span(
                    first.start, run[-1].end, text, marked, len(run) == 1 and not marked and is_known(first.word)
                )


def _exact(spans: Sequence[_Span], search: Search) -> Iterator[LinkedName]:
    spellings = [(span, text, score) for span in spans for text, score in _spellings(span)]
    found = defaultdict(list)
    for stored in search.spelt({text for _, text, _ in spellings}):
        found[name_key(stored.value)].append(stored)
    for span, text, score in spellings:
        for stored in found.get(name_key(text), ()):
            # "car" is not the code CAR.
            if not (span.ordinary and len(stored.value) <= 3 and stored.value.isupper()):
                yield LinkedName(span.start, span.end, score - 0.02 * (stored.value != text), *stored)


def _spellings(span: _Span) -> Iterator[tuple[str, float]]:
    yield span.text, 1
    head, space, last = span.text.rpartition(" ")
    if (one := singular(last.lower())) != last.lower():
        yield head + space + one, 0.95
    if span.marked or not is_known(span.text.lower()):
        yield from ((place, 0.9) for place in places_called(span.text))


def _approximate(spans: Sequence[_Span], search: Search) -> Iterator[LinkedName]:
    spans = [span for span in spans if span.marked or FUNCTION_WORDS.keys().isdisjoint(span.text.lower().split())]
    longest = [
        a
        for a in spans
        if not any(b is not a and b.start <= a.start and a.end <= b.end and b.marked >= a.marked for b in spans)
    ]
    candidates = (
        {stored: plain_words(stored.value) for stored in search.near([span.text for span in longest[:_MOST_SEARCHES]])}
        if longest
        else {}
    )
    for span in spans:
        said = [word for word in plain_words(span.text) if word not in _TITLES]
        scores = {stored: _likeness(span, said, words) for stored, words in candidates.items()}
        least = max([_LEAST_SCORE, *(score - 0.05 for score in scores.values())])
        yield from (
            LinkedName(span.start, span.end, score, *stored) for stored, score in scores.items() if score >= least
        )


def _likeness(span: _Span, said: list[str], stored: list[str]) -> float:
    """Each word said must be in the name. Only a marked or unusual name may leave some of its words out."""
    if not (said and 0 < len(stored) <= _LONGEST_NAME + 4):
        return 0
    ours, theirs = align(said, stored)
    if min(ours) < 0.75:
        return 0
    if max(ours) < 1 or (any(map(str.isdigit, span.text)) and len(span.text.split()) == 1 and min(ours) < 1):
        # With no word to go by, only a slip of the finger in a long word is safe.
        slip = len(said) == len(stored) and OSA.distance(said[0], stored[0]) == 1 and len(said[0]) > 4
        return 0.85 if slip and said[0].isalpha() and not is_known(said[0]) and min(theirs) >= 0.75 else 0
    if min(theirs) >= 0.75:
        return round(0.95 - (1 - sum(ours) / len(ours)) / 2, 3)
    unusual = span.marked or not all(map(is_known, said))
    return 0.8 if unusual and min(ours) == 1 and any(len(word) > 2 and word.isalpha() for word in said) else 0


@lru_cache(maxsize=4)
def _words_of(vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(root(word) for term in vocabulary.terms.values() for word in words(term.label).split())
