"""FalkorDB, over the Redis protocol. Each collection has a graph of its own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime, time, timedelta
from functools import cached_property
from math import ceil, isfinite
from typing import Any
from urllib.parse import urlsplit

from dateutil.relativedelta import relativedelta
from falkordb import Edge, FalkorDB, Node, Path
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError, ResponseError
from redis.retry import Retry

from factloom.plans.cypher.layout import IRI, Dialect
from factloom.results import QueryResult
from factloom.settings import CypherStore
from factloom.stores.cypher.server import CONNECT_SECONDS, WRITE_SECONDS, Property, Refused, Unusable, denied, timed_out

_EPOCH = datetime(1970, 1, 1)


class Falkor:
    dialect: Dialect = "falkordb"
    shares_database = False

    def __init__(self, store: CypherStore, seconds: float) -> None:
        url = urlsplit(store.url.get_secret_value())
        user, password = store.credentials()
        self._seconds = seconds
        self._prefix = f"{store.database}_" if store.database else ""
        self._options: dict[str, Any] = {
            "host": url.hostname,
            "port": url.port or 6379,
            "username": user,
            "password": password,
            "ssl": url.scheme in ("falkors", "rediss"),
            "ssl_ca_certs": store.ca_file and str(store.ca_file),
            "ssl_check_hostname": True,
            "socket_connect_timeout": CONNECT_SECONDS,
            # A batch that is sent twice would be written twice.
            "retry": Retry(NoBackoff(), 0),
        }
        self._clients: dict[float, FalkorDB] = {}

    def read(self, space: str, query: str, parameters: Mapping[str, Any], most_rows: int) -> QueryResult:
        with self._graph(space, self._seconds + CONNECT_SECONDS) as graph:
            try:
                result = graph.ro_query(query, dict(parameters), timeout=ceil(self._seconds * 1000))
            except ResponseError as error:
                if "empty key" not in str(error):
                    raise
                return QueryResult([], [])
            rows = [tuple(map(_plain, row)) for row in result.result_set[:most_rows]]
            found = len(result.result_set)
            return QueryResult([name for _, name in result.header], rows, found > most_rows or found == self._cap)

    def write(self, space: str, query: str, parameters: Mapping[str, Any]) -> None:
        with self._graph(space, WRITE_SECONDS) as graph:
            graph.query(query, dict(parameters))

    def index(self, space: str, label: str, key: str) -> None:
        self.write(space, f"CREATE INDEX FOR (n:{label}) ON (n.{key})", {})

    def drop(self, space: str) -> None:
        with self._graph(space, WRITE_SECONDS) as graph:
            if graph.client.connection.exists(graph.name):
                graph.delete()

    def holds(self, value: Property) -> bool:
        """It counts time in seconds, and sends a float with 15 digits."""
        match value:
            case str():
                return "\0" not in value
            case float():
                return isfinite(value) and float(f"{value:.15g}") == value
            case datetime() | time():
                return not value.microsecond
            case timedelta():
                return not value.microseconds and value.days >= 0
        return True

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    @cached_property
    def _cap(self) -> int:
        """The number of rows at which the server cuts a result, without saying so."""
        with suppress(ResponseError):
            return int(self._clients[self._seconds + CONNECT_SECONDS].config_get("RESULTSET_SIZE"))
        return -1

    @contextmanager
    def _graph(self, space: str, patience: float) -> Iterator[Any]:
        """A new handle each time: it remembers the graph's names by number, and a rebuild renumbers them."""
        try:
            if patience not in self._clients:
                self._clients[patience] = FalkorDB(**self._options, socket_timeout=patience)
            yield self._clients[patience].select_graph(self._prefix + space)
        except AuthenticationError:
            raise denied() from None
        except (ResponseError, ValueError) as error:
            if str(error) == "Query timed out":
                raise timed_out(self._seconds) from None
            raise Refused(str(error).removeprefix("errMsg: ").partition(" errCtx:")[0]) from None
        except (RedisError, OSError) as error:
            raise Unusable(str(error)) from None


def _plain(value: object) -> object:
    match value:
        case Node():
            return value.properties.get(IRI)
        case Edge():
            return value.relation
        case Path():
            return _plain(value.nodes())
        case relativedelta():
            return _EPOCH + value - _EPOCH
        case datetime():
            return value.replace(tzinfo=None)
        case list():
            return [_plain(part) for part in value]
        case dict():
            return {key: _plain(part) for key, part in value.items()}
    return value
