"""Writes a source's claims, and works out entities and conflicts again for just the names that they touch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from factloom.facts.claims import Claim, Edge, Mention, Origin
from factloom.facts.links import Entities, Link
from factloom.names import name_key
from factloom.ontology.terms import Individual
from factloom.pipeline.arbiter import Arbiter
from factloom.stores.directory import Directory
from factloom.stores.record.entities import StoredMention
from factloom.stores.record.record import Record
from factloom.telemetry import measured, tally


class Resolver:
    """One replacement of one source's content, or one change of links, inside the caller's transaction."""

    def __init__(self, record: Record, source: int = 0) -> None:
        self._record = record
        self._source = source
        self._anything_to_settle = True
        self._edges: set[Edge] = set()
        self._nodes: set[str] = set()
        self._reshaped: set[str] = set()
        self._claim_counts: Counter[Mention] = Counter()
        self._use_counts: Counter[Mention] = Counter()

    @measured("gate")
    def replace(
        self,
        claims: Sequence[Claim] = (),
        loaded: Sequence[tuple[Edge, int, int]] = (),
        individuals: Iterable[Individual] = (),
        origin: Origin = Origin.RDF,
    ) -> set[Edge]:
        """Returns the statements, from any source, that the change leaves overruled."""
        was_loaded = self._withdraw()
        self._record.claims.insert_loaded(self._source, loaded, origin)
        # RDF alone has nothing to settle, since none of it is ever held.
        self._anything_to_settle = (
            bool(claims)
            or origin == Origin.ROW
            or self._record.mentions.exist()
            or bool(self._record.claims.mappings())
        )
        redeclared = self._redeclare(was_loaded ^ {edge for edge, _, _ in loaded}, individuals)
        for claim in claims:
            tally("verdicts", claim.verdict)
            if claim.assertion:
                for end in (claim.assertion.subject, claim.assertion.object):
                    if isinstance(end, Mention):
                        self._count(end, 1, claim.verdict == "accepted")
        entities = self._identify(redeclared)
        self._edges.update(self._record.claims.insert(self._source, claims, entities))
        self._nodes.update(entities.values())
        overruled = self._settle(loaded)
        self._record.touch(self._nodes)
        return overruled

    def relink(self, removed: Sequence[Link], added: Sequence[Link] = ()) -> None:
        self._record.links.change(removed, added)
        self._identify({name_key(link.mention.name) for link in (*removed, *added)})
        self._settle(())
        self._record.touch(self._nodes)

    def _count(self, mention: Mention, change: int, used: bool) -> None:
        self._claim_counts[mention] += change
        self._use_counts[mention] += change * used

    def _withdraw(self) -> set[Edge]:
        """Delete the source's claims. Returns the loaded ones among them."""
        loaded = set()
        ends: Counter[tuple[int, bool]] = Counter()
        for edge, used, *mentions in self._record.claims.delete(self._source):
            self._nodes.update(edge.nodes)
            self._edges.add(edge)
            ends.update((id, used) for id in mentions if id is not None)
            if mentions[0] is None:
                loaded.add(edge)
        for (id, used), count in ends.items():
            self._count(self._record.mentions.numbered(id), -count, used)
        return loaded

    def _redeclare(self, changed: set[Edge], individuals: Iterable[Individual]) -> set[str]:
        """Returns the name keys for which other individuals, or other things about them, are now declared."""
        named = self._record.individuals.replace(self._source, individuals)
        if not self._anything_to_settle:
            return set()
        iris = {edge.subject for edge in changed} | {iri for iri, _ in named}
        self._reshaped.update(iris)
        keys = {name_key(name) for iri in iris for name in self._record.individuals.names(iri)}
        return keys | {key for _, key in named}

    def _identify(self, stale: set[str]) -> dict[Mention, str]:
        """`stale` are the name keys to resolve again even if their mentions stay as they were."""
        counted: dict[str, list[Mention]] = defaultdict(list, {key: [] for key in stale})
        for mention in self._claim_counts:
            counted[name_key(mention.name)].append(mention)
        names: dict[str, list[StoredMention]] = {}
        for key, mentions in counted.items():
            namesakes = {stored.mention: stored for stored in self._record.mentions.named(key)}
            for mention in mentions:
                stored = namesakes.setdefault(mention, StoredMention(mention))
                was_used = bool(stored.uses)
                stored.claims += self._claim_counts[mention]
                stored.uses += self._use_counts[mention]
                if was_used != bool(stored.uses) or stored.resolution is None:
                    stale.add(key)
            names[key] = list(namesakes.values())
        if self._record.links.exist():
            stale |= {name_key(link.mention.name) for key in stale for link in self._record.links.to(key)}
            names |= {key: self._record.mentions.named(key) for key in stale - names.keys()}
        used = {key: [stored.mention for stored in namesakes if stored.uses] for key, namesakes in names.items()}
        entities = Directory(self._record).entities(used)
        for key in stale:
            self._resolve(key, names[key], entities)
        changed = [stored for namesakes in names.values() for stored in namesakes]
        self._record.mentions.save(changed)
        return {stored.mention: stored.resolution.iri for stored in changed if stored.resolution}

    def _resolve(self, key: str, namesakes: list[StoredMention], entities: Entities) -> None:
        is_known = any(stored.resolution for stored in namesakes)
        for stored in namesakes:
            old, new = stored.resolution, entities.resolve(stored.mention)
            if old and old.iri != new.iri:
                self._record.claims.move(stored.mention, old.iri, new.iri)
            stored.resolution = new
            if is_known or entities.name(key).declared or entities.name(key).links:
                self._reshaped.update((new.iri, old.iri) if old else (new.iri,))

    def _settle(self, loaded: Sequence[tuple[Edge, int, int]]) -> set[Edge]:
        self._edges.update(edge for edge, _, _ in loaded)
        self._nodes.update(self._reshaped)
        for iri in self._reshaped:
            self._edges.update(claim.edge for claim in self._record.claims.about(iri))
        objections = []
        if self._anything_to_settle:
            arbiter = Arbiter(self._record)
            self._edges = arbiter.affected(self._edges)
            objections = [(edge, objection) for edge in self._edges for objection in arbiter.objections(edge)]
            self._record.claims.overrule(self._edges, objections)
        self._nodes.update(node for edge in self._edges for node in edge.nodes)
        return {edge for edge, _ in objections}
