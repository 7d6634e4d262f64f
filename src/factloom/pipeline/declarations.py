"""What a change of loaded data does to the declared individuals, and which documents feel it."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from factloom.facts.claims import TYPE, Declared, Edge
from factloom.facts.plurals import plural_keys
from factloom.names import name_key
from factloom.stores.record.record import Record


class Redeclaration:
    """Make it once a source's old statements are deleted, and before its new ones are stored."""

    def __init__(self, record: Record, old: set[Edge], new: set[Edge]) -> None:
        self._record = record
        self._subjects = {edge.subject for edge in old | new}
        self._restated = {edge.subject for edge in old ^ new}
        self._types = set(record.claims.loaded_types(self._subjects))
        self._types.update((edge.subject, edge.object) for edge in old if edge.predicate == TYPE)
        self._names = set(record.individuals.names_of(self._subjects))
        self.reshaped: set[str] = set()
        """The things that have other types or names."""
        self.keys: set[str] = set()
        """The name keys whose mentions may now be other entities."""
        self._renamed: set[str] = set()
        self._renamed_keys: set[str] = set()
        self._former_synonyms: set[str] = set()

    def finish(self, source: int, individuals: Iterable[Declared]) -> None:
        """Store the source's individuals, after its statements."""
        self._record.individuals.replace(source, individuals)
        names = set(self._record.individuals.names_of(self._subjects))
        retyped = self._types.symmetric_difference(self._record.claims.loaded_types(self._subjects))
        self._renamed = {name.iri for name in names ^ self._names}
        self.reshaped = self._renamed | {iri for iri, _ in retyped}
        names |= self._names
        self._renamed_keys = {name.key for name in names if name.iri in self._renamed}
        self.keys = self._renamed_keys | {name.key for name in names if name.iri in self._restated}
        counts = Counter(name.iri for name in self._names)
        self._former_synonyms = {name.key for name in self._names if counts[name.iri] > 1}

    def readers(self) -> set[int]:
        """The documents to judge again. The gate takes an individual's IRI, synonym or plural for its name."""
        record = self._record

        @cache
        def has_synonyms(key: str) -> bool:
            names = map(record.individuals.names, record.individuals.named(key))
            return key in self._former_synonyms or any(len(its) > 1 for its in names)

        def is_read_anew(name: str) -> bool:
            return name in self._renamed or (name_key(name) in self._renamed_keys and has_synonyms(name_key(name)))

        if not self._renamed:
            return set()
        sources = {
            source
            for source, candidate in record.claims.refused()
            if is_read_anew(candidate.subject.strip()) or is_read_anew(str(candidate.object).strip())
        }
        entities = {
            stored.resolution.iri
            for key in record.mentions.keys_among(self._renamed_keys)
            for stored in record.mentions.named(key)
            if stored.resolution and (stored.mention.iri in self._renamed or has_synonyms(key))
        }
        plurals = record.mentions.keys_among({plural for key in self._renamed_keys for plural in plural_keys(key)})
        entities |= {
            stored.resolution.iri for key in plurals for stored in record.mentions.named(key) if stored.resolution
        }
        return sources | {claim.source for iri in entities for claim in record.claims.about(iri) if not claim.loaded}
