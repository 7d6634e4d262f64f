"""Senses for the words that no term's name has, from an embedder. A term must be near, and nearer than the rest."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import cast

from factloom.extract.builtin.english import lemmas, singular
from factloom.models.embedder import Embedder, EmbeddingFailed, Vectors
from factloom.plans.vocabulary import Attribute, Term
from factloom.questions.builtin.items import Item, Sense
from factloom.questions.builtin.lexicon import Lexicon, content_words
from factloom.questions.builtin.senses import Lattice, term_senses
from factloom.questions.linking import LinkedName
from factloom.questions.targets import Target
from factloom.questions.tokens import Token

# Below this, an embedder puts words that merely go together, such as "profit" and "revenue".
_NEAR = 0.77
_LEAD = 0.08
_NEAR_FOR_CODES = 0.42
_DOUBT = 0.8


def add_synonyms(
    lattice: Lattice, tokens: Sequence[Token], lexicon: Lexicon, target: Target, embedder: Embedder
) -> None:
    known = {
        place
        for (start, end), senses in lattice.items()
        if any([item.tag for item in sense.items] != ["v"] for sense in senses)
        for place in range(start, end)
    }
    # A verb is left alone: "buy" is as near to "sell" as to "purchase".
    places = [
        place
        for place, token in enumerate(tokens)
        if place not in known and token.word.isalpha() and {"NOUN", "ADJ"} & {*(lemmas(token.word) or ["NOUN"])}
    ]
    if not (places and lexicon.terms):
        return
    try:
        terms, vectors = _wordings(lexicon, cast(Hashable, embedder))
        cosines = embedder.embed([singular(tokens[place].word) for place in places]) @ vectors.T
    except EmbeddingFailed:
        return  # The words are then reported as unknown.
    for place, row in zip(places, cosines, strict=True):
        token, before = tokens[place], tokens[place - 1].word if place else "."
        best, *rest = row.argsort()[::-1][:3]
        near = [term for one in (best, *rest) if row[one] >= _NEAR_FOR_CODES for term in terms[one]]
        senses = list(_codes(token, near, target))
        # "Hospital" is near "hospital beds", which the lexicon has already declined.
        if row[best] >= max([_NEAR, *(row[rest] + _LEAD)]) and singular(token.word) not in terms[best][0].label.lower():
            senses += (s for term in terms[best] for s in term_senses(term, _DOUBT, token.word, before, lexicon))
        for sense in senses:
            items = tuple(replace(item, text=token.text) for item in sense.items)
            lattice.setdefault((place, place + 1), []).append(Sense(items, sense.doubt))


def _codes(token: Token, terms: Sequence[Term], target: Target) -> Iterator[Sense]:
    """An attribute with a few one-letter values may hold the word's initial, as F for "female"."""
    for term in terms:
        values = target.samples(term.id, 4) if isinstance(term, Attribute) else []
        if isinstance(term, Attribute) and len(values) < 4 and all(len(str(value)) == 1 for value in values):
            for value in (value for value in values if isinstance(value, str) and value.lower() == token.word[0]):
                name = LinkedName(token.start, token.end, 0.8, value, term.id)
                yield Sense((Item("V", meaning=value, attribute=term, name=name),), _DOUBT)


@lru_cache(maxsize=4)
def _wordings(lexicon: Lexicon, embedder: Embedder) -> tuple[list[list[Term]], Vectors]:
    wordings: dict[str, list[Term]] = {}
    for term in lexicon.terms:
        wordings.setdefault(" ".join(map(singular, content_words(term.label))), []).append(term)
    return list(wordings.values()), embedder.embed(list(wordings))
