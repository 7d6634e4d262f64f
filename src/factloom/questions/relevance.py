"""How much a question has to do with a vocabulary, by the words that they share."""

from collections.abc import Sequence

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS, root
from factloom.names import words
from factloom.plans.vocabulary import Vocabulary
from factloom.questions.linking import LinkedName

_WORD = regex.compile(r"\w+")


def relevance(question: str, vocabulary: Vocabulary, names: Sequence[LinkedName]) -> int:
    """How many of the question's words are terms or names here."""
    known = {word for term in vocabulary.terms.values() if not term.built_in for word in roots(term.label)}
    named = {word for name in names for word in roots(question[name.start : name.end])}
    return len(roots(question) & (known | named))


def roots(text: str) -> set[str]:
    """The roots of a text's words, but for those of grammar."""
    return {root(word) for word in _WORD.findall(words(text)) if word not in FUNCTION_WORDS}
