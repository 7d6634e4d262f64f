"""How well each term of a lexicon matches a sentence, by its words and by its meaning."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from Stemmer import Stemmer

from factloom.models.embedder import Vectors, unit_rows
from factloom.ontology.selection.lexicon import Lexicon, Meanings, Numbers
from factloom.ontology.selection.wording import Wording, read_wording

SENTENCES_AT_ONCE = 32

# How alike two words are runs from 0 to 1, which is reached by the same stem or by this cosine.
SYNONYM_COSINE = 0.8
ROOT_LETTERS = 5
SAME_ROOT = 0.9
CAPITALISED_WORD = 0.8

# What stands in for a clue that cannot be had.
RANGE_FIT_WITHOUT_RANGE = 0.25
CONTEXT_WITHOUT_MODEL = 0.75

# A large vocabulary is about many things, so no sentence comes as close to its average as to a small one's.
BROAD_TOPIC = 0.1


class Clues(NamedTuple):
    """What a sentence shows of each name in the lexicon."""

    words: Numbers
    """How close the name's words come to words of the sentence, on average."""
    weakest_word: Numbers
    context: Numbers
    """How close the whole sentence is to the term's phrase or description."""
    best_reading: Numbers
    """No other name in the vocabulary makes better use of the same word: "runway length" against "runway name"."""
    range_fit: Numbers
    """How much a name in the sentence looks like a member of the property's range."""
    value_present: Numbers
    value_missing: Numbers
    """The property takes a date or a number, and the sentence has none."""


# A logistic regression over the clues, in their order, fitted on public sentences and the properties that they state.
WEIGHTS = np.array([4.7, 0.6, 3.5, 0.95, 1.1, 0.7, -1.95], np.float32)
BIAS = -6.8
# A word can be used without stating its property, but seldom without concerning its class.
CLASS_BIAS = 1.2


@dataclass(frozen=True)
class Match:
    """One sentence against each term."""

    log_odds: Numbers
    topic: Numbers
    """How close the sentence is to the term's vocabulary as a whole."""


class Matcher:
    def __init__(self, lexicon: Lexicon, language: str) -> None:
        self._lexicon = lexicon
        try:
            self._stemmer = Stemmer(language.partition("-")[0].lower())
        except (KeyError, UnicodeError):
            self._stemmer = Stemmer("en")
        self._stems: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for position, stem in enumerate(self._stemmer.stemWords(lexicon.words)):
            self._stems[stem[:ROOT_LETTERS]].append((position, stem))

    def by_words(self, sentences: Sequence[str]) -> Iterator[Match]:
        for wording in map(read_wording, sentences):
            yield self._match(self._clues(wording, None, None), np.zeros(len(self._lexicon.terms), np.float32))

    def by_meaning(
        self, sentences: Sequence[str], meanings: Meanings, embed: Callable[[Sequence[str]], Vectors]
    ) -> Iterator[Match]:
        for start in range(0, len(sentences), SENTENCES_AT_ONCE):
            batch = sentences[start : start + SENTENCES_AT_ONCE]
            wordings = [read_wording(sentence) for sentence in batch]
            ends = np.cumsum([len(batch), *(len(wording.words) for wording in wordings)])
            whole, *parts = np.split(embed([*batch, *(word for one in wordings for word in one.words)]), ends[:-1])
            for wording, vector, word_vectors in zip(
                wordings, unit_rows(whole - meanings.any_sentence), parts, strict=True
            ):
                # Unlike "@", vecdot stays on one thread. On arrays this small, more threads only wait for each other.
                closeness = np.vecdot(meanings.words[:, None], unit_rows(word_vectors - meanings.any_word)).T
                described = np.zeros(len(self._lexicon.terms), np.float32)
                described[meanings.described] = np.vecdot(meanings.descriptions, vector)
                context = np.maximum(np.vecdot(meanings.phrases, vector), described[self._lexicon.term_of_row])
                topic = np.vecdot(meanings.topics, vector)[self._lexicon.vocabulary]
                topic[self._lexicon.in_large_vocabulary] += BROAD_TOPIC
                yield self._match(self._clues(wording, closeness, context), topic)

    def _match(self, clues: Clues, topic: Numbers) -> Match:
        log_odds = self._lexicon.rows_of_term.max(WEIGHTS @ np.stack(clues, dtype=np.float32) + BIAS)
        log_odds[~self._lexicon.is_property] += CLASS_BIAS
        return Match(log_odds, topic)

    def _clues(self, wording: Wording, closeness: Numbers | None, context: Numbers | None) -> Clues:
        lexicon, rows, common = self._lexicon, self._lexicon.words_of_row, len(wording.common)
        # A row for each word of the sentence and a column for each of the lexicon. The last row stands for no word.
        alike = np.zeros((len(wording.words) + 1, len(lexicon.words)), np.float32)
        if closeness is not None:
            alike[:-1] = np.minimum(closeness / SYNONYM_COSINE, 1)
        for index, stem in enumerate(self._stemmer.stemWords(wording.words)):
            for position, other in self._stems.get(stem[:ROOT_LETTERS], ()):
                # Stems leave "directed" and "director" apart.
                if stem.startswith(other) or other.startswith(stem):
                    alike[index, position] = max(alike[index, position], 1 if stem == other else SAME_ROOT)
        range_fit = lexicon.words_of_range.max(alike[common:].max(axis=0))
        alike[common:] *= CAPITALISED_WORD
        closest = alike.max(axis=0)
        words = rows.mean(closest)
        if context is None:
            context = CONTEXT_WITHOUT_MODEL * words
        present = lexicon.takes_date & wording.has_year | lexicon.takes_number & wording.has_number
        missing = lexicon.takes_date & (not wording.has_year) | lexicon.takes_number
        return Clues(
            words=words,
            weakest_word=rows.min(closest),
            context=context,
            best_reading=self._best_readings(alike, words + context) * (words > 0),
            range_fit=np.where(lexicon.has_range, range_fit, np.float32(RANGE_FIT_WITHOUT_RANGE))[lexicon.term_of_row],
            value_present=present[lexicon.term_of_row].astype(np.float32),
            value_missing=(missing & (not wording.has_number))[lexicon.term_of_row].astype(np.float32),
        )

    def _best_readings(self, alike: Numbers, strength: Numbers) -> Numbers:
        """1 for the strongest of the names in a vocabulary that lean on the same word of the sentence."""
        lexicon, count = self._lexicon, len(alike)
        # The word's number rides in the low digits of its closeness, so that one maximum finds both.
        tagged = np.floor(alike.max(axis=0) * 1000) * count + alike.argmax(axis=0).astype(np.float32)
        leans_on = lexicon.words_of_row.max(tagged).astype(np.intp) % count
        _, contest = np.unique(lexicon.vocabulary[lexicon.term_of_row] * count + leans_on, return_inverse=True)
        best = np.full(len(strength), -np.inf, np.float32)
        np.maximum.at(best, contest, strength)
        return (strength >= best[contest]).astype(np.float32)
