"""Writes a source's claims, and works out entities and conflicts again for just the names that they touch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from factloom.facts.claims import Claim, Declared, Edge, Mention, Origin, Placed, nodes_of
from factloom.facts.links import Entities, Link
from factloom.names import name_key
from factloom.pipeline.arbiter import Arbiter
from factloom.pipeline.declarations import Redeclaration
from factloom.stores.directory import Directory
from factloom.stores.record.entities import StoredMention
from factloom.stores.record.record import Record
from factloom.telemetry import measured, tally


class Resolver:
    """One replacement of one source's content, or one change of links, inside the caller's transaction."""

    def __init__(self, record: Record, source: int = 0) -> None:
        self.readers: set[int] = set()
        """The documents that have to be judged again afterwards."""
        self._record = record
        self._source = source
        self._unjudged: set[Edge] = set()
        """Withdrawn statements, and new RDF. No rule can hold them, but they leave or enter contests."""
        self._touched: set[str] = set()
        self._reshaped: set[str] = set()
        self._claim_counts: Counter[Mention] = Counter()
        self._use_counts: Counter[Mention] = Counter()

    @measured("gate")
    def replace(
        self,
        claims: Sequence[Claim] = (),
        loaded: Sequence[Placed] = (),
        individuals: Iterable[Declared] = (),
        origin: Origin = Origin.RDF,
    ) -> set[Edge]:
        """Returns the statements, from any source, that the change leaves overruled."""
        record, source = self._record, self._source
        was_loaded = self._withdraw()
        if origin == Origin.RDF and not (claims or self._claim_counts or record.claims.any_can_be_overruled()):
            record.claims.insert_loaded(source, loaded, origin)
            record.individuals.replace(source, individuals)
            record.touch(nodes_of([*was_loaded, *(edge for edge, _, _ in loaded)]))
            return set()
        stated = {edge for edge, _, _ in loaded}
        redeclaration = Redeclaration(record, was_loaded, stated) if was_loaded or loaded else None
        if redeclaration:
            record.claims.insert_loaded(source, loaded, origin)
            redeclaration.finish(source, individuals)
            self._reshaped |= redeclaration.reshaped
        self._count(claims)
        entities = self._identify(redeclaration.keys if redeclaration else set())
        edges = set(record.claims.insert(source, claims, entities))
        (self._unjudged if origin == Origin.RDF else edges).update(stated)
        self._touched.update(entities.values())
        self.readers = redeclaration.readers() if redeclaration else set()
        return self._settle(edges, whole_source=source)

    @measured("gate")
    def revise(self, claims: Mapping[int, Claim]) -> None:
        """Put these in the place of the source's claims that have their ids, and leave its others as they are."""
        ids, revised = list(claims), list(claims.values())
        self._withdraw(ids)
        self._count(revised)
        entities = self._identify(set())
        self._touched.update(entities.values())
        self._settle(set(self._record.claims.insert(self._source, revised, entities, ids)))

    def relink(self, removed: Sequence[Link], added: Sequence[Link] = ()) -> None:
        self._record.links.change(removed, added)
        self._identify({name_key(link.mention.name) for link in (*removed, *added)})
        self._settle(set())

    def _withdraw(self, ids: Sequence[int] | None = None) -> set[Edge]:
        """Delete the source's claims, or those with these ids. Returns the loaded ones among them."""
        loaded = set()
        ends: Counter[tuple[int, bool]] = Counter()
        for edge, used, *mentions in self._record.claims.delete(self._source, ids):
            self._unjudged.add(edge)
            if mentions[0] is None:
                loaded.add(edge)
            else:
                ends.update((id, used) for id in mentions if id is not None)
        for (id, used), count in ends.items():
            mention = self._record.mentions.numbered(id)
            self._claim_counts[mention] -= count
            self._use_counts[mention] -= count * used
        return loaded

    def _count(self, claims: Sequence[Claim]) -> None:
        for verdict, count in Counter(claim.verdict for claim in claims).items():
            tally("verdicts", verdict, amount=count)
        self._claim_counts.update([mention for claim in claims for mention in claim.mentions])
        self._use_counts.update([one for claim in claims if claim.verdict == "accepted" for one in claim.mentions])

    def _identify(self, stale: set[str]) -> dict[Mention, str]:
        """`stale` are the name keys to resolve again even if their mentions stay as they were."""
        mentions, links = self._record.mentions, self._record.links
        linked = links.exist()
        stale = set(stale if linked else mentions.keys_among(stale))
        counted: dict[str, list[Mention]] = defaultdict(list, {key: [] for key in stale})
        for mention in self._claim_counts:
            counted[name_key(mention.name)].append(mention)
        names: dict[str, list[StoredMention]] = {}
        for key, changed in counted.items():
            namesakes = {stored.mention: stored for stored in mentions.named(key)}
            for mention in changed:
                stored = namesakes.setdefault(mention, StoredMention(mention))
                was_used = bool(stored.uses)
                stored.claims += self._claim_counts[mention]
                stored.uses += self._use_counts[mention]
                if was_used != bool(stored.uses) or stored.resolution is None:
                    stale.add(key)
            names[key] = list(namesakes.values())
        if linked:
            stale |= {name_key(link.mention.name) for key in stale for link in links.to(key)}
            names |= {key: mentions.named(key) for key in stale - names.keys()}
        directory = Directory(self._record)
        entities = directory.entities({key: [one.mention for one in its if one.uses] for key, its in names.items()})
        known = {iri for key in stale for iri in self._resolve(key, names[key], entities)}
        self._touched |= known
        # What is said of an entity is settled again only if its label or types change, as much may be said of it.
        before = {iri: directory.profile(iri)[:2] for iri in known - self._reshaped}
        saved = [stored for namesakes in names.values() for stored in namesakes]
        mentions.save(saved)
        directory = Directory(self._record)
        self._reshaped.update(iri for iri, shape in before.items() if directory.profile(iri)[:2] != shape)
        return {stored.mention: stored.resolution.iri for stored in saved if stored.resolution}

    def _resolve(self, key: str, namesakes: list[StoredMention], entities: Entities) -> list[str]:
        """Returns the entities of this name, unless the name is new."""
        is_known = any(stored.resolution for stored in namesakes)
        iris = []
        for stored in namesakes:
            old, new = stored.resolution, entities.resolve(stored.mention)
            if old and old.iri != new.iri:
                self._record.claims.move(stored.mention, old.iri, new.iri)
                self._reshaped.update((old.iri, new.iri))
            stored.resolution = new
            iris.append(new.iri)
        return iris if is_known or entities.name(key).declared or entities.name(key).links else []

    def _settle(self, edges: set[Edge], whole_source: int = 0) -> set[Edge]:
        """`whole_source` is one whose statements are all given, and need not be read."""
        edges.update(self._record.claims.edges_about(self._reshaped, besides=whole_source))
        affected, objections = Arbiter(self._record).settle(edges, self._unjudged)
        overruled = self._record.claims.overrule(affected, objections)
        self._record.touch(self._touched | self._reshaped | nodes_of(affected) | nodes_of(self._unjudged))
        return overruled
