"""Which mentions of one name are one entity, and its IRI. The order in which they came makes no difference."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple

import regex

from factloom.facts.claims import Mention
from factloom.facts.kinship import akin, family, kinds
from factloom.names import name_key
from factloom.ontology.hierarchy import Ontology

_NOT_FOR_IRIS = regex.compile(r"[^\p{L}\p{N}\p{M} ]|\p{Default_Ignorable_Code_Point}")


class Resolution(NamedTuple):
    iri: str
    types: tuple[str, ...]
    """The types that the mention adds to the entity."""
    alias: str | None = None
    """The IRI that the mention had before it met the others."""


@dataclass
class _Entity:
    types: set[str] = field(default_factory=set)
    identity: set[tuple[str, str]] = field(default_factory=set)
    mentions: list[Mention] = field(default_factory=list)
    declared: str | None = None

    def take(self, mention: Mention) -> None:
        self.types.update(mention.types)
        self.identity.update(mention.identity)
        self.mentions.append(mention)


def identify(
    mentions: Collection[Mention], declared: Sequence[Mention], ontology: Ontology, base: str
) -> dict[Mention, Resolution]:
    """`declared` are the known individuals with this name, each with its IRI."""
    if len(mentions) == 1 and not declared:
        return {mention: Resolution(own_iri(mention, ontology, base), mention.types) for mention in mentions}
    entities = [_Entity(set(known.types), set(known.identity), declared=known.iri) for known in declared]
    ordered = sorted(mentions, key=lambda m: (not m.identity, -len(kinds(ontology, m.types)), m.assumed, repr(m)))
    resolved: dict[Mention, Resolution] = {}
    for mention in ordered:
        # A known port is not made a ship, nor given a twin, only because a property was misapplied to it.
        if (
            mention.assumed
            and len(entities) == 1
            and entities[0].declared
            and not _matches(mention, entities, ontology)
        ):
            resolved[mention] = Resolution(entities[0].declared, ())
    entities = _group([mention for mention in ordered if mention not in resolved], entities, ontology)
    entities = [entity for entity in entities if entity.mentions]
    iris = _iris(entities, ontology, base)
    taken = Counter(own for entity in entities for own in {own_iri(m, ontology, base) for m in entity.mentions})
    for entity, iri in zip(entities, iris, strict=True):
        for mention in entity.mentions:
            own = own_iri(mention, ontology, base)
            resolved[mention] = Resolution(iri, mention.types, own if own != iri and taken[own] == 1 else None)
    return resolved


def best_spelling(names: Iterable[str]) -> str:
    """Of one name's spellings: mixed case before upper or lower, no article before one, then the fullest."""
    return min(names, key=lambda n: (n.islower(), n.isupper(), n.casefold().startswith("the "), -len(n), n))


def _group(mentions: Sequence[Mention], entities: list[_Entity], ontology: Ontology) -> list[_Entity]:
    """A mention that fits several entities equally is never guessed at: it stands for a thing of its own."""
    ambiguous = []
    for mention in mentions:
        matches = _matches(mention, entities, ontology)
        if not matches:
            entities.append(_Entity())
            entities[-1].take(mention)
        elif len(matches) == 1:
            matches[0].take(mention)
        else:
            ambiguous.append(mention)
    return entities + _group(ambiguous, [], ontology) if ambiguous else entities


def _matches(mention: Mention, entities: Sequence[_Entity], ontology: Ontology) -> list[_Entity]:
    """The entities that a mention fits best: by IRI, then by an identifying value, then by having its types."""
    if pinned := [entity for entity in entities if mention.iri and entity.declared == mention.iri]:
        return pinned
    possible = [
        entity
        for entity in entities
        if not _told_apart(mention, entity) and akin(ontology, mention.types, tuple(sorted(entity.types)))
    ]
    identified = [entity for entity in possible if not entity.identity.isdisjoint(mention.identity)]
    typed = [entity for entity in possible if ontology.closure(entity.types).issuperset(mention.types)]
    return identified or typed or possible


def _told_apart(mention: Mention, entity: _Entity) -> bool:
    shared = {key for key, _ in mention.identity} & {key for key, _ in entity.identity}
    return bool(shared - {key for key, _ in entity.identity.intersection(mention.identity)})


def _iris(entities: Sequence[_Entity], ontology: Ontology, base: str) -> list[str]:
    """An entity keeps the IRI of its most general typed mention. Namesakes of one family get a suffix each."""

    def generality(mention: Mention) -> tuple[float, str]:
        return len(kinds(ontology, mention.types)) or float("inf"), family(ontology, mention.types)

    plain = [entity.declared or own_iri(min(entity.mentions, key=generality), ontology, base) for entity in entities]
    counts = Counter(plain)
    iris: list[str] = []
    for entity, iri in zip(entities, plain, strict=True):
        if counts[iri] > 1:
            mark = min(entity.identity, default=None) or sorted(ontology.most_specific(entity.types))
            iri += "~" + blake2b(repr(mark).encode(), digest_size=4).hexdigest()
        while iri in iris:
            iri += "~"
        iris.append(iri)
    return iris


def own_iri(mention: Mention, ontology: Ontology, base: str) -> str:
    return f"{base}entity/{_slug(family(ontology, mention.types))}/{_slug(name_key(mention.name))}"


def _slug(key: str) -> str:
    """One-to-one: a space becomes a hyphen, and every other sign, the hyphen too, is percent-encoded."""
    if key.isascii() and key.replace(" ", "").isalnum():
        return key.replace(" ", "-")
    return _NOT_FOR_IRIS.sub(lambda sign: "%" + sign[0].encode().hex("%").upper(), key).replace(" ", "-")
