"""Who is who in one state of the record: the label, types and aliases of each entity."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import regex

from factloom.facts.claims import TYPE, Mention
from factloom.facts.identity import best_spelling
from factloom.facts.links import Entities, Name
from factloom.facts.namesakes import identifying_keys, identity_of
from factloom.names import name_key
from factloom.ontology.terms import Individual
from factloom.stores.record.record import Record

# In scripts without spaces a name can start and end at any character.
_TOKEN = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+[+#]*", regex.V1
)


class Profile(NamedTuple):
    label: str
    types: tuple[str, ...]
    aliases: tuple[str, ...]
    declared: bool
    merged_names: tuple[str, ...]


class Directory:
    """It remembers what it has read, so make a new one after a write."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self.ontology = record.ontology()
        self._any_declared = record.individuals.exist()
        self._any_mentioned = record.mentions.exist()
        self.profile = cache(self._profile)
        self._declared_types = cache(self._read_types)

    def individuals(self, name: str) -> list[Individual]:
        """The declared individuals with this name or IRI."""
        if not self._any_declared:
            return []
        iris = [name] if ":" in name and self._record.individuals.names(name) else None
        return [self._individual(iri) for iri in iris or self._record.individuals.named(name_key(name))]

    def individuals_in(self, text: str) -> list[Individual]:
        """The declared individuals that a text names."""
        keys = dict.fromkeys(self._keys_in(text)) if self._any_declared else {}
        iris = dict.fromkeys(iri for key in keys for iri in self._record.individuals.named(key))
        return [self._individual(iri) for iri in iris]

    def declared(self, key: str) -> list[Mention]:
        """The declared individuals with this name key, in the form in which mentions are matched against them."""
        iris = self._record.individuals.named(key) if self._any_declared else []
        return [Mention(key, self._declared_types(iri), identity=self._identity(iri), iri=iri) for iri in iris]

    def entities(self, used: Mapping[str, Sequence[Mention]] | None = None) -> Entities:
        """`used` gives, for some name keys, the mentions in use that are yet to be stored."""
        linked = self._record.links.exist()

        def name(key: str) -> Name:
            mentions = (used or {}).get(key)
            if mentions is None:
                mentions = [stored.mention for stored in self._record.mentions.named(key) if stored.uses]
            return Name(mentions, self.declared(key), self._record.links.of(key) if linked else ())

        return Entities(name, self.ontology, self._record.state().base_iri)

    def _keys_in(self, text: str) -> Iterator[str]:
        tokens = [token.span() for token in _TOKEN.finditer(text)]
        for first, (start, _) in enumerate(tokens):
            for _, end in tokens[first : first + 20]:
                key = name_key(text[start:end])
                following = self._record.individuals.first_key_from(key)
                if following == key:
                    yield key
                if not following.startswith(key):
                    break

    def _individual(self, iri: str) -> Individual:
        names = self._record.individuals.names(iri)
        return Individual(iri=iri, label=names[0], names=names, types=frozenset(self._declared_types(iri)))

    def _identity(self, iri: str) -> tuple[tuple[str, str], ...]:
        values = {}
        for predicate in frozenset().union(*identifying_keys(self.ontology)):
            term = self.ontology.properties.get(predicate)
            objects = self._record.claims.loaded_objects(iri, predicate)
            names = [name for object in objects for name in self._record.individuals.names(object) or [object]]
            if objects:
                values[predicate] = {name_key(name) for name in (objects if term and term.values else names)}
        return identity_of(values, self.ontology)

    def _read_types(self, iri: str) -> tuple[str, ...]:
        stated = self._record.claims.loaded_objects(iri, TYPE)
        return tuple(sorted(self.ontology.most_specific(iri for iri in stated if iri in self.ontology.classes)))

    def _profile(self, iri: str) -> Profile:
        stored = self._record.mentions.of_entity(iri) if self._any_mentioned else []
        # An entity that only held claims mention is described by those.
        shaping = [mention for mention in stored if mention.uses]
        names = self._record.individuals.names(iri) if self._any_declared else ()
        if not shaping and not names:
            shaping = stored
        resolutions = [mention.resolution for mention in shaping if mention.resolution]
        types = {*self._declared_types(iri), *(iri for resolution in resolutions for iri in resolution.types)}
        spellings = [mention.mention.name for mention in shaping]
        label = names[0] if names else best_spelling(spellings) if spellings else self.ontology.label(iri)
        merged = set(map(name_key, spellings)).difference(map(name_key, (label, *names))) if spellings else ()
        return Profile(
            label=label,
            types=tuple(sorted(self.ontology.most_specific(types) if len(types) > 1 else types)),
            aliases=tuple(sorted({resolution.alias for resolution in resolutions if resolution.alias})),
            declared=bool(names),
            merged_names=tuple(best_spelling(s for s in spellings if name_key(s) == key) for key in sorted(merged)),
        )
