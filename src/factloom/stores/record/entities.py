"""Mentions with the entities that they resolve to, and the names of declared individuals."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from factloom.facts.claims import Declared, Mention
from factloom.facts.identity import Resolution
from factloom.names import name_key
from factloom.namespaces import local_name
from factloom.stores.record.bulk import insert_rows
from factloom.stores.record.database import OfCollection
from factloom.stores.record.encoding import AMONG, dump, load_mention, mention_id
from factloom.stores.record.layout import upsert

_COLUMNS = "mention, claims, uses, entity, types, alias"
# A name made from the IRI gives way to any that a source states.
_RANK_OF_LOCAL_NAMES = 1000


@dataclass(slots=True)
class StoredMention:
    mention: Mention
    claims: int = 0
    uses: int = 0
    """How many of its claims their own sources allow."""
    resolution: Resolution | None = None


class DeclaredName(NamedTuple):
    iri: str
    key: str
    name: str
    rank: int


class Mentions(OfCollection):
    def numbered(self, id: int) -> Mention:
        return self._select("id", id)[0].mention

    def named(self, key: str) -> list[StoredMention]:
        return self._select("name_key", key)

    def of_entity(self, iri: str) -> list[StoredMention]:
        return self._select("entity", iri)

    def of_alias(self, iri: str) -> list[StoredMention]:
        return self._select("alias", iri)

    def keys_among(self, keys: Collection[str]) -> list[str]:
        sql = f"SELECT DISTINCT name_key FROM mentions WHERE collection = ? AND name_key {AMONG}"
        return [key for (key,) in self._database.run(sql, [self._collection, dump(list(keys))])] if keys else []

    def types_in_use(self, entities: Collection[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
        sql = (
            "SELECT entity, types FROM mentions INDEXED BY mentions_by_entity "
            f"WHERE collection = ? AND entity {AMONG} AND uses > 0"
        )
        rows = self._database.run(sql, [self._collection, dump(list(entities))])
        return ((entity, _load_types(types)) for entity, types in rows)

    def names(self) -> Iterable[tuple[str, str]]:
        """The name key and the entity of each mention that is in use."""
        sql = "SELECT name_key, entity FROM mentions WHERE collection = ? AND uses > 0"
        return self._database.run(sql, [self._collection])

    def types(self) -> Iterator[tuple[str, tuple[str, ...], bool]]:
        """The entity and the types of each mention, and whether it is in use."""
        rows = self._database.run("SELECT entity, types, uses FROM mentions WHERE collection = ?", [self._collection])
        return ((entity, _load_types(types), uses > 0) for entity, types, uses in rows)

    def exist(self) -> bool:
        sql = "SELECT 1 FROM mentions WHERE collection = ? LIMIT 1"
        return bool(self._database.run(sql, [self._collection]).fetchone())

    def save(self, mentions: Iterable[StoredMention]) -> None:
        """Those that no claim refers to any more are deleted."""
        kept, dropped = [], []
        for stored in mentions:
            key = (self._collection, name_key(stored.mention.name), mention_id(stored.mention))
            if stored.claims and stored.resolution:
                iri, types, alias = stored.resolution
                kept.append((*key, dump(stored.mention), stored.claims, stored.uses, iri, _dump_types(types), alias))
            else:
                dropped.append(key)
        self._database.run_many(upsert("mentions"), kept)
        self._database.run_many("DELETE FROM mentions WHERE collection = ? AND name_key = ? AND id = ?", dropped)

    def clear(self) -> None:
        self._database.run("DELETE FROM mentions WHERE collection = ?", [self._collection])

    def _select(self, column: str, value: object) -> list[StoredMention]:
        # SQLite has no statistics here, and would rather scan the collection's part of the primary key.
        index = "" if column == "name_key" else f"INDEXED BY mentions_by_{column}"
        sql = f"SELECT {_COLUMNS} FROM mentions {index} WHERE collection = ? AND {column} = ?"
        return [_stored(row) for row in self._database.run(sql, [self._collection, value])]


def _stored(row: tuple[Any, ...]) -> StoredMention:
    return StoredMention(load_mention(row[0]), row[1], row[2], Resolution(row[3], _load_types(row[4]), row[5]))


_dump_types = lru_cache(maxsize=4096)(dump)


@lru_cache(maxsize=4096)
def _load_types(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


class Individuals(OfCollection):
    def exist(self) -> bool:
        sql = "SELECT 1 FROM individuals WHERE collection = ? LIMIT 1"
        return bool(self._database.run(sql, [self._collection]).fetchone())

    def named(self, key: str) -> list[str]:
        sql = "SELECT iri FROM individuals WHERE collection = ? AND name_key = ?"
        return sorted({iri for (iri,) in self._database.run(sql, [self._collection, key])})

    def names(self, iri: str) -> tuple[str, ...]:
        """The label first."""
        sql = "SELECT rank, name FROM individuals WHERE collection = ? AND iri = ?"
        return tuple(dict.fromkeys(name for _, name in sorted(self._database.run(sql, [self._collection, iri]))))

    def names_of(self, iris: Collection[str]) -> Iterator[DeclaredName]:
        sql = (
            "SELECT iri, name_key, name, rank FROM individuals INDEXED BY individuals_by_iri "
            f"WHERE collection = ? AND iri {AMONG}"
        )
        return map(DeclaredName._make, self._database.run(sql, [self._collection, dump(list(iris))]))

    def keys(self) -> Iterable[tuple[str, str]]:
        """Each name key, with its individual."""
        return self._database.run("SELECT name_key, iri FROM individuals WHERE collection = ?", [self._collection])

    def first_key_from(self, prefix: str) -> str:
        """The first name key at or after a prefix, which lets a text be searched for names with no scan."""
        sql = "SELECT min(name_key) FROM individuals WHERE collection = ? AND name_key >= ?"
        return str(self._database.run(sql, [self._collection, prefix]).fetchone()[0] or "")

    def replace(self, source: int, individuals: Iterable[Declared]) -> None:
        self._database.run("DELETE FROM individuals WHERE source = ?", [source])
        rows = (
            (self._collection, source, iri, name_key(name), name, rank)
            for iri, names in individuals
            for rank, name in (enumerate(names) if names else [(_RANK_OF_LOCAL_NAMES, local_name(iri))])
        )
        insert_rows(self._database, "individuals", "collection, source, iri, name_key, name, rank", rows)
