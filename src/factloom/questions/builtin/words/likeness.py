"""The words in a term's name, and how far a word of the question is from one of them."""

from collections.abc import Iterable
from functools import lru_cache

import regex
from rapidfuzz.distance import OSA

from factloom.extract.builtin.english import FUNCTION_WORDS, infinitive, lemmas, root, singular
from factloom.names import words
from factloom.plans.vocabulary import Attribute
from factloom.questions.builtin.words.phrases import SYNONYMS

Words = tuple[str, ...]

MISSPELT = 0.5
_WORD = regex.compile(r"[\p{L}\p{M}]+|\d+")
_CAPITALS_PLURAL = regex.compile(r"(?<=\p{Lu}\p{Lu})s\b")
_ENDING = regex.compile(r"(?<=\w{4})(?:al|ure?|ship|ise?|ous|y|ie|nage|ed)$")


@lru_cache(maxsize=65536)
def content_words(name: str) -> Words:
    """Those of "dateOfBirth" are "date" and "birth"."""
    found = [part for word in _WORD.findall(words(_CAPITALS_PLURAL.sub("S", name))) for part in _unglued(word)]
    return tuple([word for word in found if word not in FUNCTION_WORDS] or found)


def _unglued(word: str) -> Words:
    """A name such as "partnum" or "fname" is two words."""
    if lemmas(singular(word)) or not 4 <= len(word) <= 30:
        return (word,)

    def known(part: str) -> int:
        return len(part) + 2 if part in ("id", "num") or (len(part) > 2 and lemmas(part)) else 0

    splits = [(word[:cut], word[cut:]) for cut in range(1, len(word) - 1) if known(word[cut:])]
    splits = [(head, tail) for head, tail in splits if known(head) or len(tail) > 3 or tail == "id"]
    return max(splits, key=lambda split: sum(map(known, split)), default=(word,))


@lru_cache(maxsize=262144)
def difference(said: str, named: str) -> float | None:
    """The doubt that they are one word, or None if they are not."""
    if said == named or singular(said) == singular(named):
        return 0
    if _ENDING.sub("", root(said)) == _ENDING.sub("", root(named)) or root(said) == named.removesuffix("nage"):
        return 0.25  # "operates" and "operator"
    if root(said).removesuffix("b") == root(named).removesuffix("pt"):
        return 0.25  # "subscribed" and "subscription"
    if {singular(said), infinitive(said)} & {*SYNONYMS.get(singular(named), ())}:
        return 0.5
    if said.isalpha() and said[0] == named[0] and len(said) > len(named) and not (len(named) > 2 and lemmas(named)):
        if said.startswith(named):
            return 0.3  # "population" and "pop"
        if len(named) > 3 and said.startswith(named[:-1]) and said.endswith(named[-1]):
            return 0.3  # "department" and "dept"
        letters = iter(said)
        if len(named) > 2 and set("aeiou").isdisjoint(named[1:]) and all(letter in letters for letter in named):
            return 0.9  # "quantity" and "qty"
    may_be_misspelt = min(len(said), len(named)) > 4 and not (lemmas(said) and lemmas(named)) and said.isalpha()
    return MISSPELT if may_be_misspelt and OSA.distance(said, named) == 1 else None


def is_among(named: str, said: Iterable[str]) -> bool:
    return any(difference(word, named) is not None for word in said)


def has_word(attribute: Attribute, word: str) -> bool:
    """In its name or its description."""
    known = content_words(f"{attribute.label} {attribute.description}")
    return any(difference(word.lower(), other) is not None for other in known)
