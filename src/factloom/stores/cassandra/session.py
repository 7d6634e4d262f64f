"""A keyspace on a cluster. It is the only module that knows the driver."""

import logging
import ssl
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cassandra
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile, NoHostAvailable
from cassandra.connection import ConnectionException
from cassandra.policies import DCAwareRoundRobinPolicy, ExponentialReconnectionPolicy, RetryPolicy, TokenAwarePolicy
from cassandra.protocol import ErrorMessage, RequestValidationException
from cassandra.query import BatchStatement, BatchType, tuple_factory
from pydantic import SecretStr

from factloom.errors import Error, Unavailable
from factloom.settings import Settings
from factloom.stores.cassandra.url import location_of
from factloom.stores.record.database import check_format

FORMAT = 1
Values = Sequence[Any]

_IN_FLIGHT, _RETRIES = 16, 3
_BATCH_ROWS, _BATCH_BYTES = 250, 256_000
_REFUSALS = (cassandra.AuthenticationFailed, cassandra.RequestValidationException, RequestValidationException)
_FAILURES = (
    cassandra.DriverException,
    cassandra.AuthenticationFailed,
    NoHostAvailable,
    ConnectionException,
    ErrorMessage,
)
_opening = threading.Lock()
# Whatever stops a request reaches the user as an Error.
logging.getLogger("cassandra").addHandler(logging.NullHandler())


class _Options(NamedTuple):
    user: str | None
    password: SecretStr | None
    tls: bool
    ca_file: Path | None
    datacenter: str
    replication: int | None
    consistency: str
    timeout: float


def open_keyspace(url: str, settings: Settings) -> "Keyspace":
    """The process shares one session for each URL, until it ends."""
    options = _Options(*(getattr(settings, f"cassandra_{name}") for name in _Options._fields))
    with _opening:
        return _shared(url, options)


class Keyspace:
    """Threads can share it. Each statement is prepared once, and must be safe to repeat."""

    page = 2000

    def __init__(self, url: str, options: _Options) -> None:
        location = location_of(url)
        self.url, self.name = url, location.keyspace
        self._prepared = cache(self._prepare)
        self._defining = threading.Lock()
        self._tables: set[str] = set()
        with self._explained(), ExitStack() as undo:
            cluster = _cluster(location.hosts, location.port, options)
            undo.callback(cluster.shutdown)
            self._session = cluster.connect()
            self._enter(options.replication or min(3, len(cluster.metadata.all_hosts())))
            undo.pop_all()

    def define(self, table: str, definition: str) -> None:
        """Make a table, unless it is there. So an account that may not make tables can use those made for it."""
        with self._defining, self._explained():
            sql = "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?"
            if table not in self._tables and not list(self.read(sql, [self.name, table])):
                self._session.execute(f"CREATE TABLE IF NOT EXISTS {table} {definition}")
            self._tables.add(table)

    def run(self, cql: str, values: Values = ()) -> None:
        self.write(cql, [[values]])

    def write(self, cql: str, partitions: Iterable[Iterable[Values]]) -> None:
        """Each of `partitions` is rows that share a partition key. On return the cluster has all of them."""
        with self._explained():
            statement = self._prepared(cql)
            for _ in self._answers(batch for rows in partitions for batch in _batches(statement, rows)):
                pass

    def read(self, cql: str, values: Values = ()) -> Iterator[Any]:
        """Tuples, fetched a page at a time."""
        return self.read_many(cql, [values])

    def read_many(self, cql: str, keys: Iterable[Values]) -> Iterator[Any]:
        """The rows for each of `keys` in turn. Several are asked for at once."""
        with self._explained():
            for answer in self._answers(map(self._prepared(cql).bind, keys)):
                yield from answer

    def _answers(self, statements: Iterable[Any]) -> Iterator[Any]:
        sent: deque[Any] = deque()
        for statement in statements:
            sent.append(self._session.execute_async(statement))
            if len(sent) == _IN_FLIGHT:
                yield sent.popleft().result()
        while sent:
            yield sent.popleft().result()

    def _prepare(self, cql: str) -> Any:
        statement = self._session.prepare(cql)
        statement.is_idempotent, statement.fetch_size = True, self.page
        return statement

    def _enter(self, copies: int) -> None:
        """Use the keyspace, which is made with this many copies of each row if it is not there."""
        cql = "SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?"
        if not list(self.read(cql, [self.name])):
            replication = f"{{'class': 'NetworkTopologyStrategy', 'replication_factor': {copies}}}"
            self._session.execute(f'CREATE KEYSPACE IF NOT EXISTS "{self.name}" WITH replication = {replication}')
        self._session.set_keyspace(self.name)
        self.define("factloom_format", "(format int PRIMARY KEY)")
        found = max((format for (format,) in self.read("SELECT format FROM factloom_format")), default=0)
        check_format(found, self.url, FORMAT)
        if not found:
            self.run("INSERT INTO factloom_format (format) VALUES (?)", [FORMAT])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            by_host = error.errors if isinstance(error, NoHostAvailable) else None
            cause = next(iter(by_host.values())) if by_host else error
            said = str(cause).rstrip(".")
            # The driver passes on a failed handshake as a plain OSError.
            if isinstance(cause, _REFUSALS) or "CERTIFICATE" in said:
                raise Error(f"Cassandra at {self.url} refused: {said}. Check the cassandra_ settings.") from error
            raise Unavailable(
                f"Cassandra at {self.url} does not answer: {said}. Nothing stored is lost. Try again when it is up."
            ) from error


_shared = cache(Keyspace)


class _Patient(RetryPolicy):  # type: ignore[misc]
    """One slow moment of a replica must not end a long load."""

    def on_write_timeout(self, *_: object, retry_num: int, **details: object) -> tuple[int, None]:
        return self.RETRY if retry_num < _RETRIES else self.RETHROW, None

    on_read_timeout = on_write_timeout


def _cluster(hosts: list[str], port: int, options: _Options) -> Any:
    profile = ExecutionProfile(
        load_balancing_policy=TokenAwarePolicy(DCAwareRoundRobinPolicy(options.datacenter)),
        consistency_level=cassandra.ConsistencyLevel.name_to_value[options.consistency],
        request_timeout=options.timeout,
        retry_policy=_Patient(),
        row_factory=tuple_factory,
    )
    try:
        tls = ssl.create_default_context(cafile=options.ca_file) if options.tls or options.ca_file else None
    except OSError as error:
        raise Error(f"cassandra_ca_file, {options.ca_file}, cannot be read: {error}. Name a PEM file.") from error
    password = options.password.get_secret_value() if options.password else ""
    return Cluster(
        hosts,
        port,
        auth_provider=PlainTextAuthProvider(options.user, password) if options.user else None,
        ssl_context=tls,
        execution_profiles={EXEC_PROFILE_DEFAULT: profile},
        protocol_version=4,
        compression=False,
        reconnection_policy=ExponentialReconnectionPolicy(0.25, 2, max_attempts=None),
        control_connection_timeout=options.timeout,
    )


def _batches(statement: Any, rows: Iterable[Values]) -> Iterator[Any]:
    """Within one partition a batch is a single write, and needs no log."""
    bound, size = [], 0
    for row in rows:
        bound.append(statement.bind(row))
        size += sum(map(len, filter(None, bound[-1].values)))
        if len(bound) == _BATCH_ROWS or size > _BATCH_BYTES:
            yield _batch(bound)
            bound, size = [], 0
    if bound:
        yield _batch(bound)


def _batch(bound: list[Any]) -> Any:
    if len(bound) == 1:
        return bound[0]
    batch = BatchStatement(BatchType.UNLOGGED)
    batch.is_idempotent = True
    for statement in bound:
        batch.add(statement)
    return batch
