"""Merging entities, and parting them again. Use it inside a change."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from factloom.errors import Error
from factloom.facts.claims import Mention
from factloom.facts.identity import best_spelling
from factloom.facts.links import Link
from factloom.facts.rules import disjoint_types
from factloom.names import name_key
from factloom.pipeline.resolver import Resolver
from factloom.results import Resource
from factloom.review.duplicates import Duplicate
from factloom.stores.directory import Directory
from factloom.stores.facts import FactReader, entities_named
from factloom.stores.record.record import Record


class Merging:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._ontology = record.ontology()
        self._directory = Directory(record)

    def merge(self, names: Sequence[str]) -> Resource:
        """Which IRI stays does not depend on the order of merges: a declared one, or else that of the fullest name."""
        iris = sorted({self._entity(name) for name in names})
        if len(iris) < 2:
            raise Error("Name two or more different entities to merge.")
        profiles = [self._directory.profile(iri) for iri in iris]
        labels = " and ".join(profile.label for profile in profiles)
        if sum(profile.declared for profile in profiles) > 1:
            raise Error(f"{labels} cannot be merged, as loaded data declares them apart. Change its file.")
        if reason := disjoint_types(self._ontology, tuple(sorted({iri for one in profiles for iri in one.types}))):
            raise Error(f"{labels} cannot be merged: {reason}.")
        earlier = {iri: self._merges(iri) for iri in iris}
        members = {end for links in earlier.values() for link in links for end in link[1:]}
        members |= {self._mention_of(iri) for iri in iris if not earlier[iri] or self._directory.profile(iri).declared}
        head = self._foremost([member for member in members if member.iri] or members)
        self._relink(
            [link for links in earlier.values() for link in links],
            [Link("same", member, head) for member in members - {head}],
        )
        return FactReader(self._record).resource(self._directory.entities().resolve(head).iri)

    def unmerge(self, name: str) -> list[Resource]:
        iri = self._entity(name)
        mentions, merges = [stored.mention for stored in self._record.mentions.of_entity(iri)], self._merges(iri)
        declared = [iri] if self._directory.profile(iri).declared else []
        added = [link._replace(kind="different") for link in merges] or self._parting(iri, mentions)
        if not added:
            raise Error(f"{self._directory.profile(iri).label} has only one spelling and one type, so nothing to part.")
        self._relink(merges, added)
        entities, reader = self._directory.entities(), FactReader(self._record)
        return [reader.resource(iri) for iri in sorted({*declared, *(entities.resolve(one).iri for one in mentions)})]

    def decide(self, pairs: Iterable[Duplicate], accept: bool, skipping: bool = False) -> list[str]:
        """With `skipping`, returns why some could not be merged, where it would otherwise raise that."""
        ends = [(self._mention_of(pair.iris[0]), self._mention_of(pair.iris[1])) for pair in pairs]
        if ends and not accept:
            self._relink((), [Link("different", *pair) for pair in ends])
        reasons = []
        for pair in ends if accept else ():
            # An earlier pair may have taken these into another entity.
            iris = {self._directory.entities().resolve(mention).iri for mention in pair}
            try:
                if len(iris) > 1:
                    self.merge(sorted(iris))
            except Error as error:
                if not skipping:
                    raise
                reasons.append(str(error))
        return reasons

    def _entity(self, name: str) -> str:
        iris = entities_named(self._record, name)
        if not iris:
            raise Error(f"There is no entity {name!r}. Give its name or IRI; `factloom find` looks for near names.")
        spelt = {
            stored.resolution.iri
            for stored in self._record.mentions.named(name_key(name))
            if stored.resolution and stored.mention.name == name
        }
        if len(iris) > 1 and len(spelt) != 1:
            raise Error(f"{name!r} stands for {len(iris)} entities. Give one's IRI: {', '.join(sorted(iris)[:10])}")
        return min(spelt or iris)

    def _merges(self, iri: str) -> list[Link]:
        names = [*(stored.mention.name for stored in self._record.mentions.of_entity(iri))]
        keys = {name_key(name) for name in (*names, *self._record.individuals.names(iri))}
        heads = keys | {name_key(link.other.name) for key in keys for link in self._record.links.of(key)}
        entities = self._directory.entities()
        links = (link for key in sorted(heads) for link in self._record.links.to(key) if link.kind == "same")
        return [link for link in links if entities.resolve(link.other).iri == iri]

    def _mention_of(self, iri: str) -> Mention:
        profile = self._directory.profile(iri)
        if profile.declared:
            return Mention(profile.label, iri=iri)
        stored = self._record.mentions.of_entity(iri)
        return self._foremost([one.mention for one in stored if one.uses] or [one.mention for one in stored])

    def _foremost(self, mentions: Collection[Mention]) -> Mention:
        name = best_spelling(mention.name for mention in mentions)
        return min(
            mentions,
            key=lambda m: (m.name != name, not m.identity, not m.types, len(self._ontology.closure(m.types)), repr(m)),
        )

    def _parting(self, iri: str, mentions: Sequence[Mention]) -> list[Link]:
        """Set apart the other spellings; failing those, the narrower types; failing those, all but what is declared."""
        profile = self._directory.profile(iri)
        spellings = defaultdict(list)
        for mention in mentions:
            spellings[mention.name].append(self._ontology.closure(mention.types))
        common = [
            Mention(name, tuple(sorted(self._ontology.most_specific(frozenset.intersection(*types)))))
            for name, types in spellings.items()
        ]
        rules = {rule for rule in common if rule.name != profile.label}
        if not rules and profile.declared:
            rules = set(common)
        elif not rules:
            general = self._ontology.closure(self._foremost(mentions).types)
            rules = {Mention(one.name, one.types) for one in mentions if not general.issuperset(one.types)}
        return [Link("apart", rule, rule) for rule in rules]

    def _relink(self, removed: Sequence[Link], added: Sequence[Link]) -> None:
        Resolver(self._record).relink(removed, added)
        self._directory = Directory(self._record)
