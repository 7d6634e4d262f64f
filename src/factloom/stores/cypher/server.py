"""What is asked of a Cypher server. Each collection has a `space` there: a graph, or a label on all its nodes."""

from collections.abc import Mapping
from datetime import date, time, timedelta
from typing import Any, Protocol
from urllib.parse import urlsplit

from factloom.errors import Error, TimedOut
from factloom.plans.cypher.layout import Dialect
from factloom.results import QueryResult
from factloom.settings import CypherStore, Settings

Property = bool | int | float | str | date | time | timedelta
CONNECT_SECONDS = 3
WRITE_SECONDS = 300


class Unusable(Error):
    """The server cannot be reached, or does not let us in."""


class Refused(Error):
    """A healthy server cannot run this query, or not just now."""


class Server(Protocol):
    dialect: Dialect
    shares_database: bool

    def read(self, space: str, query: str, parameters: Mapping[str, Any], most_rows: int) -> QueryResult:
        """Read-only by the server's own means. Values are plain: a node is its IRI, a relationship its type."""

    def write(self, space: str, query: str, parameters: Mapping[str, Any]) -> None: ...

    def index(self, space: str, label: str, key: str) -> None: ...

    def drop(self, space: str) -> None:
        """If it is cut short, the watermark has gone first."""

    def holds(self, value: Property) -> bool:
        """Whether it gives this value back unchanged."""

    def close(self) -> None: ...


def denied() -> Unusable:
    return Unusable("it refused the user or the password")


def timed_out(seconds: float) -> TimedOut:
    return TimedOut(f"The query was stopped at the time limit of {seconds:g} s.")


def connect(store: CypherStore, settings: Settings) -> Server:
    """The store's server, through its driver. No connection is made until a query needs one."""
    url = urlsplit(store.url.get_secret_value())
    extra = "falkordb" if url.scheme.startswith(("falkor", "redis")) else "neo4j"
    try:
        if extra == "falkordb":
            from factloom.stores.cypher.falkor import Falkor

            return Falkor(store, settings.query_timeout)
        from factloom.stores.cypher.bolt import Bolt

        return Bolt(store, settings.query_timeout)
    except ImportError as error:
        raise Unusable(f"its driver is missing. Install it with: pip install 'factloom[{extra}]'") from error
    except (OSError, ValueError) as error:
        raise Unusable(f"its URL or ca_file cannot be used ({type(error).__name__})") from None
