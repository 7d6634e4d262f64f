"""The part of a vocabulary that a question needs, with the relations that connect it."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

import regex

from factloom.extract.builtin.english import FUNCTION_WORDS
from factloom.models.embedder import EmbeddingFailed, Vectors
from factloom.names import words
from factloom.plans.vocabulary import Class, Property, Relation, Term, Vocabulary
from factloom.questions.linking import LinkedName
from factloom.questions.relevance import roots

Embed = Callable[[Sequence[str]], Vectors]

_MOST_SEEDS = 8


def select_terms(
    question: str, vocabulary: Vocabulary, names: Sequence[LinkedName], budget: int, embed: Embed
) -> list[Term]:
    """About `budget` terms to show a model, or all if there are no more.

    The best matches come first, then the relations that join them, then the other properties of their classes.
    """
    terms = [term for term in vocabulary.terms.values() if not (term.built_in and vocabulary.tables)]
    if len(terms) <= budget:
        return terms
    scores = _scores(question, terms, embed)
    for name in names:
        for id in filter(None, [name.attribute, *name.classes]):
            scores[id] = max(scores.get(id, 0), 1 + name.score)
    ranked = sorted(terms, key=lambda term: -scores[term.id])
    best = ranked[: budget // 4]
    seeds = list(dict.fromkeys(id for term in best for id in _classes_of(term)))[:_MOST_SEEDS]
    joins = _connecting(seeds, vocabulary)
    core = {*seeds, *(id for relation in joins for id in _classes_of(relation))}
    around = [t for t in ranked if isinstance(t, Property) and any(vocabulary.meets(id, t.domain) for id in core)]
    below = [t for t in ranked if isinstance(t, Class) and not core.isdisjoint(t.ancestors)]
    chosen = list(dict.fromkeys([*(t for t in terms if t.built_in), *best, *joins, *around, *below, *ranked]))[:budget]
    wanted = {id for term in chosen for id in (term.id, *_classes_of(term))}
    return [term for term in terms if term.id in wanted]


def _scores(question: str, terms: Sequence[Term], embed: Embed) -> dict[str, float]:
    asked = roots(question)
    scores = {
        term.id: max(len(asked & own) / (len(own) or 1) for own in map(roots, (term.label, *term.synonyms)))
        for term in terms
    }
    tokens = [word for word in regex.findall(r"\w+", question.casefold()) if word not in FUNCTION_WORDS]
    with suppress(EmbeddingFailed):  # Words alone then rank them.
        phrases = embed([question, *tokens, *map(" ".join, pairwise(tokens))])
        closeness = (embed([words(term.label) for term in terms]) @ phrases.T).max(axis=1)
        scores = {term.id: scores[term.id] + float(close) for term, close in zip(terms, closeness, strict=True)}
    return scores


def _classes_of(term: Term) -> list[str]:
    if not isinstance(term, Property):
        return [term.id]
    return [id for group in (*term.domain, *(term.range if isinstance(term, Relation) else ())) for id in sorted(group)]


def _connecting(seeds: Sequence[str], vocabulary: Vocabulary) -> list[Relation]:
    """The relations on the shortest paths from the first class to the others, in either direction."""
    steps: dict[str, list[tuple[str, Relation | None]]] = defaultdict(list)
    for relation in (term for term in vocabulary.relations.values() if not term.built_in):
        ends = _classes_of(relation)
        for end in ends:
            steps[end] += [(other, relation) for other in ends]
    for term in vocabulary.classes.values():
        for above in sorted(term.ancestors):
            steps[term.id].append((above, None))
            steps[above].append((term.id, None))
    paths: dict[str, list[Relation]] = {id: [] for id in seeds[:1]}
    waiting = deque(paths)
    while waiting:
        here = waiting.popleft()
        for there, step in steps[here]:
            if there not in paths:
                paths[there] = [*paths[here], step] if step else paths[here]
                waiting.append(there)
    return [relation for id in seeds for relation in paths.get(id, ())]
