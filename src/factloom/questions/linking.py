"""The names in a question, linked to what is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple, Protocol

import regex
from rapidfuzz.distance import OSA

from factloom.extract.builtin.english import FUNCTION_WORDS, is_known, lemmas, root, singular
from factloom.names import name_key, words
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.builtin.words.phrases import ADJECTIVES, PHRASES
from factloom.questions.builtin.words.units import UNITS
from factloom.questions.places import places_called
from factloom.questions.targets import Target
from factloom.questions.tokens import MOST_TOKENS, Token, read_tokens
from factloom.search.alignment import align
from factloom.search.spelling import plain_words
from factloom.values.number_words import SMALL

_LONGEST_NAME = 8
_MOST_SEARCHES = 6
_LEAST_SCORE = 0.8
_AS_PLACE = 0.9
_OF_COUNTRIES = regex.compile("(?i)countr|nation|citizen")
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

    @property
    def shortened(self) -> bool:
        """The question has only some of its words."""
        return self.score == _LEAST_SCORE


class Stored(NamedTuple):
    """A name or a value, and where it is. The fields are as in `LinkedName`."""

    value: str
    attribute: str | None = None
    iri: str | None = None
    classes: frozenset[str] = frozenset()


class Search(Protocol):
    """Proposes what is stored. Whether it is what the question means is judged here."""

    def spelt(self, texts: Collection[str], likely: Collection[str]) -> Iterable[Stored]:
        """What is spelt as one of the texts, whatever its case. Where that is slow, the likely ones will do."""

    def near(self, texts: Sequence[str]) -> Iterable[Stored]: ...


class _Span(NamedTuple):
    start: int
    end: int
    text: str
    marked: bool
    """Quotes or capitals show that it is a name."""
    ordinary: bool
    """It is one letter or one word of the dictionary, and nothing marks it."""
    likely: bool
    """It has a word that neither the grammar nor the vocabulary explains, and no word of grammar at either end."""
    describes: bool = False
    """A word follows that it may describe."""


def link_names(question: str, target: Target, search: Search) -> list[LinkedName]:
    """Find what is stored under the question's names.

    All plausible readings are given, overlapping ones too, in the question's order and then the best first.
    """
    tokens = read_tokens(question)[:MOST_TOKENS]
    vocabulary = _words_of(target.vocabulary)
    unexplained = [token for token in tokens if not _is_explained(token, vocabulary)]
    spans = list(_spans(question, tokens, unexplained))
    names = list(_exact(spans, search, vocabulary))
    names += _approximate(_unsettled(spans, unexplained, names), search)
    best: dict[object, LinkedName] = {}
    for name in sorted(names, key=lambda name: (name.start, -name.end, -name.score, name.attribute or "", name.value)):
        best.setdefault((name.start, name.end, name.attribute, name.iri or name.value), name)
    return list(best.values())


def _unsettled(spans: Sequence[_Span], unexplained: Sequence[Token], names: Sequence[LinkedName]) -> list[_Span]:
    """Those that may be a rough spelling of a name, as the names that were found exactly do not account for them."""
    left = [token for token in unexplained if not any(name.start <= token.start < name.end for name in names)]

    def is_unsettled(span: _Span) -> bool:
        if any(span.start <= token.start < span.end for token in left):
            return True
        # "Baltic Lines" may be short for one name, though each of its words is stored too.
        is_in_a_name = any(name.start <= span.start and span.end <= name.end for name in names)
        return span.marked and " " in span.text and not is_in_a_name

    return [span for span in spans if span.likely and not span.ordinary and is_unsettled(span)]


def _is_grammar(token: Token) -> bool:
    common = token.word in FUNCTION_WORDS or token.word in PHRASES or token.word in SMALL
    return common and not (token.quoted or token.looks_like_name)


def _is_explained(token: Token, vocabulary: Collection[str]) -> bool:
    measures = singular(token.word) in UNITS or not ADJECTIVES.keys().isdisjoint(lemmas(token.word).get("ADJ", ()))
    plain = measures or root(token.word) in vocabulary or not any(map(str.isalpha, token.text))
    return _is_grammar(token) or (plain and not (token.quoted or token.looks_like_name))


def _spans(question: str, tokens: Sequence[Token], unexplained: Collection[Token]) -> Iterator[_Span]:
    """The runs of words that could be a name."""
    for place, first in enumerate(tokens):
        if first.quoted:
            yield _Span(first.start, first.end, first.text, marked=True, ordinary=False, likely=True)
        elif first.text[0].isalnum() and (first.word not in ("the", "a", "an") or first.looks_like_name):
            following = list(takewhile(lambda token: not token.quoted, tokens[place : place + _LONGEST_NAME]))
            for length, last in enumerate(following, 1):
                run, text = following[:length], question[first.start : last.end]
                is_small_number = len(text) < 5 and not any(map(str.isalpha, text))
                if (last.text[0].isalnum() or last.text == ")") and not (is_small_number or all(map(_is_grammar, run))):
                    yield _span(text, run, following[length:], unexplained)


def _span(text: str, run: Sequence[Token], rest: Sequence[Token], unexplained: Collection[Token]) -> _Span:
    first, last = run[0], run[-1]
    telling = (first, last, *(token for token in run if token.word not in FUNCTION_WORDS))
    marked = all(token.looks_like_name or not token.text.isalpha() for token in telling)
    return _Span(
        first.start,
        last.end,
        text,
        marked,
        ordinary=len(run) == 1 and not marked and (is_known(first.word) or len(text) == 1),
        likely=any(token in unexplained for token in run) and not (_is_grammar(first) or _is_grammar(last)),
        describes=bool(rest) and rest[0].text.isalpha() and not _is_grammar(rest[0]),
    )


def _exact(spans: Sequence[_Span], search: Search, vocabulary: Collection[str]) -> Iterator[LinkedName]:
    spellings = [(span, text, score) for span in spans for text, score in _spellings(span)]
    likely = {text for span, text, _ in spellings if span.likely or span.marked}
    found = defaultdict(list)
    for stored in search.spelt({text for _, text, _ in spellings}, likely):
        found[name_key(stored.value)].append(stored)
    for span, text, score in spellings:
        if score == _AS_PLACE and name_key(span.text) in found and not span.describes:
            continue  # In "speak English", the stored word is meant rather than England.
        for stored in found.get(name_key(text), ()):
            # "car" is not the code CAR, and "American" is only the code US in a column of countries.
            is_code = len(stored.value) <= 3 and stored.value.isupper()
            no_country = score == _AS_PLACE and not _OF_COUNTRIES.search(stored.attribute or "country")
            if not (is_code and (span.ordinary or no_country)):
                doubt = 0.02 * (stored.value != text) + 0.08 * (span.ordinary and root(text.lower()) in vocabulary)
                yield LinkedName(span.start, span.end, round(score - doubt, 2), *stored)


def _spellings(span: _Span) -> Iterator[tuple[str, float]]:
    yield span.text, 1
    head, space, last = span.text.rpartition(" ")
    if (one := singular(last.lower())) != last.lower():
        yield head + space + one, 0.95
    if span.marked or not (space or is_known(span.text.lower())):
        yield from ((place, _AS_PLACE) for place in places_called(span.text))


def _approximate(spans: Sequence[_Span], search: Search) -> Iterator[LinkedName]:
    spans = [span for span in spans if span.marked or FUNCTION_WORDS.keys().isdisjoint(span.text.lower().split())]
    longest = [span.text for span in spans if not any(_covers(other, span) for other in spans)][:_MOST_SEARCHES]
    candidates = {stored: plain_words(stored.value) for stored in search.near(longest)} if longest else {}
    for span in spans:
        said = [word for word in plain_words(span.text) if word not in _TITLES]
        scores = {stored: _likeness(span, said, words) for stored, words in candidates.items()}
        least = max([_LEAST_SCORE, *(score - 0.05 for score in scores.values())])
        names = [LinkedName(span.start, span.end, score, *one) for one, score in scores.items() if score >= least]
        # A first name stands for the person, and not for her e-mail address.
        has_entity = any(name.iri for name in names)
        yield from (name for name in names if name.iri or not (has_entity and name.shortened))


def _covers(outer: _Span, inner: _Span) -> bool:
    return outer != inner and outer.start <= inner.start and inner.end <= outer.end and outer.marked >= inner.marked


def _likeness(span: _Span, said: list[str], stored: list[str]) -> float:
    """Each word said must be in the name. Only a marked or unusual name may leave some of its words out."""
    if not (said and 0 < len(stored) <= _LONGEST_NAME + 4):
        return 0
    # With no word to go by, only a slip of the finger in a long word is safe.
    slip = len(said) == len(stored) and len(said[0]) > 4 and OSA.distance(said[0], stored[0]) == 1
    if not (slip or _has_word_of(said, stored) or _has_word_of(stored, said)):
        return 0
    ours, theirs = align(said, stored)
    code = " " not in span.text and any(map(str.isdigit, span.text))
    if min(ours) < (1 if code else 0.75):
        return 0
    if max(ours) < 1:
        return 0.85 if slip and not is_known(said[0]) and min(theirs) >= 0.75 else 0
    if min(theirs) >= 0.75:
        return round(0.95 - (1 - sum(ours) / len(ours)) / 2, 3)
    unusual = span.marked or (stored[: len(said)] == said and not all(map(is_known, said)))
    telling = len(max(said, key=len)) > 2 and any(map(str.isalpha, said))
    return _LEAST_SCORE if unusual and telling and min(ours) == 1 else 0


def _has_word_of(name: list[str], other: list[str]) -> bool:
    """Whether a word of the other is anywhere in the name, spaces aside. It is far quicker than aligning them."""
    return any(map("".join(name).__contains__, other))


@lru_cache(maxsize=4)
def _words_of(vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(root(word) for term in vocabulary.terms.values() for word in words(term.label).split())
