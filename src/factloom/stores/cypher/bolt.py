"""Neo4j and Memgraph, over Bolt."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError
from neo4j.graph import Node, Path, Relationship
from neo4j.time import Date, DateTime, Duration, Time

from factloom.plans.cypher.layout import IRI, RESOURCE, WATERMARK, Dialect
from factloom.results import QueryResult
from factloom.settings import CypherStore
from factloom.stores.cypher.server import CONNECT_SECONDS, WRITE_SECONDS, Property, Refused, Unusable, denied, timed_out

_DELETED_AT_ONCE = 2000
# The driver would also print each failure, which is reported in our own words.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Bolt:
    shares_database = True

    def __init__(self, store: CypherStore, seconds: float) -> None:
        url = urlsplit(store.url.get_secret_value())
        scheme, _, security = url.scheme.partition("+")
        self.dialect: Dialect = "memgraph" if scheme == "memgraph" else "neo4j"
        self._seconds = seconds
        self._database = store.database
        options: dict[str, Any] = {"encrypted": bool(security)}
        if store.ca_file:
            options["trusted_certificates"] = neo4j.TrustCustomCAs(str(store.ca_file))
        if self.dialect == "neo4j":
            options["notifications_min_severity"] = "OFF"
        user, password = store.credentials()
        self._driver = neo4j.GraphDatabase.driver(
            f"{scheme.replace('memgraph', 'bolt')}://{url.netloc.rpartition('@')[2]}",
            auth=(user or "neo4j", password) if password else None,
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=2 * CONNECT_SECONDS,
            # A connection that has lain idle is tested first, as the server may have restarted.
            liveness_check_timeout=1,
            telemetry_disabled=True,
            **options,
        )

    def read(self, space: str, query: str, parameters: Mapping[str, Any], most_rows: int) -> QueryResult:
        with self._session(neo4j.READ_ACCESS) as session:
            transaction = session.begin_transaction(timeout=self._seconds)
            # It is never committed, so nothing lasts even on a server that lets a read session write.
            result = transaction.run(query, dict(parameters))
            columns = list(result.keys())
            rows = [tuple(map(_plain, record)) for record in islice(result, most_rows + 1)]
            transaction.rollback()
        return QueryResult(columns, rows[:most_rows], truncated=len(rows) > most_rows)

    def write(self, space: str, query: str, parameters: Mapping[str, Any]) -> None:
        self._run(query, **parameters)

    def index(self, space: str, label: str, key: str) -> None:
        if self.dialect == "memgraph":
            self._run(f"CREATE INDEX ON :{label}")
            self._run(f"CREATE INDEX ON :{label}({key})")
        else:
            name = f" {space}" if label == space else ""
            self._run(f"CREATE INDEX{name} IF NOT EXISTS FOR (n:{label}) ON (n.{key})")
            self._run(f"CALL db.awaitIndexes({WRITE_SECONDS})")

    def drop(self, space: str) -> None:
        self._run(f"MATCH (w:{WATERMARK} {{space: $space}}) DELETE w", space=space)
        some = f"MATCH (n:{RESOURCE}:{space}) WITH n LIMIT {_DELETED_AT_ONCE} DETACH DELETE n RETURN count(*)"
        while self._run(some) == [_DELETED_AT_ONCE]:
            pass
        self._run(f"DROP INDEX ON :{space}({IRI})" if self.dialect == "memgraph" else f"DROP INDEX {space} IF EXISTS")

    def holds(self, value: Property) -> bool:
        return True

    def close(self) -> None:
        self._driver.close()

    def _run(self, query: str, **parameters: Any) -> list[Any]:
        with self._session(neo4j.WRITE_ACCESS) as session:
            return [record[0] for record in session.run(neo4j.Query(query, timeout=WRITE_SECONDS), parameters)]

    @contextmanager
    def _session(self, access: str) -> Iterator[neo4j.Session]:
        try:
            with self._driver.session(database=self._database, default_access_mode=access) as session:
                yield session
        except AuthError:
            raise denied() from None
        except Neo4jError as error:
            if "TimedOut" in (error.code or "") or "transaction timeout" in (error.message or ""):
                raise timed_out(self._seconds) from None
            is_ours = isinstance(error, ClientError) and ".Database." not in (error.code or "")
            raise (Refused if is_ours else Unusable)(error.message) from None
        except (DriverError, OSError) as error:
            raise Unusable(str(error).partition("\n")[0]) from None
        except (ValueError, OverflowError) as error:
            raise Refused(str(error)) from None


def _plain(value: object) -> object:
    match value:
        case Node():
            return value.get(IRI)
        case Relationship():
            return value.type
        case Path():
            return _plain(list(value.nodes))
        case Duration() if not value.months:
            return timedelta(value.days, value.seconds, value.nanoseconds // 1000)
        case Duration():
            return value.iso_format()
        case Date() | DateTime() | Time():
            return value.to_native()
        case list() | tuple():
            return [_plain(part) for part in value]
        case dict():
            return {key: _plain(part) for key, part in value.items()}
    return value
