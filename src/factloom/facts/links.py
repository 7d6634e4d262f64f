"""What reviewers have said of who is who, and the entities that follow from that."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from hashlib import blake2b
from typing import Literal, NamedTuple

from factloom.facts.claims import Mention
from factloom.facts.identity import Resolution, identify, own_iri
from factloom.names import name_key
from factloom.ontology.hierarchy import Ontology


class Link(NamedTuple):
    """A mention here stands for whichever entity it would join, so a link outlives the claims that it came from.

    "same": the entity of `mention` is merged into that of `other`. "different": the two are not to be offered as
    duplicates. "apart": what has this very spelling, and at least these types, joins none of its namesakes.
    """

    kind: Literal["same", "different", "apart"]
    mention: Mention
    other: Mention


class Name(NamedTuple):
    """All that is known under one name key."""

    used: Collection[Mention]
    declared: Sequence[Mention]
    links: Sequence[Link]


class Entities:
    """It remembers what it has looked up, so make a new one after mentions or links change."""

    def __init__(self, lookup: Callable[[str], Name], ontology: Ontology, base: str) -> None:
        self.name = cache(lookup)
        self._ontology = ontology
        self._base = base
        self._joined = cache(self._identify)
        self._merges = cache(self._find_merges)

    def resolve(self, mention: Mention) -> Resolution:
        own = self._unmerged(mention)
        iri = self._merges(name_key(mention.name)).get(own.iri, own.iri)
        return own if iri == own.iri else Resolution(iri, own.types, own.iri)

    def _unmerged(self, mention: Mention) -> Resolution:
        key = name_key(mention.name)
        if found := self._joined(key).get(mention) or self._apart(mention):
            return found
        # A mention that no accepted claim makes gets the entity that it would join, and changes nothing.
        mention = mention._replace(types=tuple(iri for iri in mention.types if self._is_known(iri)))
        joined = self._joined(key)
        trial = identify([*joined, mention], self.name(key).declared, self._ontology, self._base)
        mates = [joined[other].iri for other in joined if trial[other].iri == trial[mention].iri]
        return trial[mention]._replace(iri=min(mates, default=trial[mention].iri))

    def _is_known(self, iri: str) -> bool:
        """A link can be older than the ontology. With no ontology, any class will do."""
        return iri in self._ontology.classes or not self._ontology.classes

    def _identify(self, key: str) -> dict[Mention, Resolution]:
        used, declared, links = self.name(key)
        joining = [mention for mention in used if not (links and self._apart(mention))]
        return identify(joining, declared, self._ontology, self._base)

    def _apart(self, mention: Mention) -> Resolution | None:
        rules = [
            rule
            for kind, rule, _ in self.name(name_key(mention.name)).links
            if kind == "apart" and rule.name == mention.name
            if self._ontology.closure(mention.types).issuperset(rule.types)
        ]
        if not rules:
            return None
        rule = max(rules, key=lambda rule: len(self._ontology.closure(rule.types)))
        mark = blake2b(repr((rule.name, rule.types)).encode(), digest_size=4).hexdigest()
        return Resolution(f"{own_iri(rule, self._ontology, self._base)}~{mark}", mention.types)

    def _find_merges(self, key: str) -> dict[str, str]:
        merges = [link for link in self.name(key).links if link.kind == "same"]
        declared = {known.iri for known in self.name(key).declared}
        pairs = ((self._unmerged(link.mention).iri, self._unmerged(link.other).iri) for link in merges)
        return {old: new for old, new in pairs if old not in declared}
