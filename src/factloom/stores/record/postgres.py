"""The record in PostgreSQL, which any number of servers and workers can share."""

import json
import re
import secrets
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from typing import Any

import psycopg
from psycopg import Connection, RawCursor, errors
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from factloom.errors import Error, Unavailable
from factloom.stores.record.database import BUSY, CLOSED, FORMAT, Database, Locked, Result, Unstorable, check_format
from factloom.stores.record.dialect import postgres_script, postgres_statement
from factloom.stores.record.encoding import number_for
from factloom.stores.record.layout import creation_script

_BATCH = 2000
# The lock of a machine that has vanished is freed within a minute.
_SESSION = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3; SET jit = off"
_HOLDER = (
    "SELECT application_name FROM pg_locks JOIN pg_stat_activity USING (pid) "
    "WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = ?"
)


class _ThreadState(threading.local):
    connection: Connection[Any] | None = None
    users = 0
    """Its locks and transactions, which need not end in the order in which they began."""


class Postgres(Database):
    """A thread keeps one connection while it has a lock or a transaction, so a writer whose lock is lost fails."""

    def __init__(self, url: str, patience: float, connections: int) -> None:
        super().__init__()
        self._thread = _ThreadState()
        self._patience = patience
        options: dict[str, Any] = {"autocommit": True, "cursor_factory": RawCursor, "client_encoding": "utf8"}
        options |= {"application_name": "factloom", "connect_timeout": 10}
        # The pool would hide why the first connection fails.
        with _explained(), Connection.connect(url, **options) as first:
            self._place = f"{first.info.dbname}.{_only(first, 'SELECT current_schema()')}"
            self._prepare(first)
        self._pool = ConnectionPool(
            url, kwargs=options, min_size=1, max_size=connections, timeout=patience, configure=_configure, open=True
        )

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> Result:
        statement = postgres_statement(sql)
        if statement.lists:
            parameters = [json.loads(value) if at in statement.lists else value for at, value in enumerate(parameters)]
        with self._connected() as connection:
            return connection.execute(statement.sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        # Making the rows may itself need the connection.
        remaining = iter(rows)
        while batch := list(islice(remaining, _BATCH)):
            with self._connected() as connection:
                connection.cursor().executemany(postgres_statement(sql).sql, batch)

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        if not self._in_transaction():
            yield from self.run(sql, parameters)
            return
        name, size = f"cursor_{secrets.token_hex(8)}", 16
        self.run(f"DECLARE {name} NO SCROLL CURSOR FOR {sql}", parameters)
        while rows := self.run(f"FETCH {size} FROM {name}").fetchall():
            yield from rows
            size = _BATCH

    def reading(self) -> AbstractContextManager[None]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", keep=False)

    def writing(self, keep: bool = True) -> AbstractContextManager[None]:
        return self._transaction(f"BEGIN; {self._waiting_for('writing', self._patience, 'xact_lock')}", keep)

    def scrub(self) -> None:
        """That is left to the server's vacuum."""

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def _lock(self, name: str, patience: float | None, holder: str) -> Iterator[None]:
        with self._connected() as connection:
            try:
                connection.execute(self._waiting_for(name, patience, "lock").encode())
            except errors.LockNotAvailable:
                raise Locked(*self.column(_HOLDER, [self._key(name)])[:1]) from None
            try:
                if holder:
                    self.run("SELECT set_config('application_name', ?, false)", [holder])
                yield
            finally:
                reset = "; RESET application_name" if holder else ""
                with suppress(psycopg.OperationalError):  # A broken connection has no locks.
                    connection.execute(f"SELECT pg_advisory_unlock({self._key(name)}){reset}".encode())

    @contextmanager
    def _transaction(self, begin: str, keep: bool) -> Iterator[None]:
        if self._in_transaction():
            yield
            return
        with self._connected() as connection:
            try:
                connection.execute(begin.encode())
                yield
                # PostgreSQL would answer COMMIT with a silent ROLLBACK.
                assert not (keep and connection.info.transaction_status == TransactionStatus.INERROR)
                # ROLLBACK would make the driver forget its prepared statements.
                connection.execute("COMMIT" if keep or "READ ONLY" in begin else "ROLLBACK")
            finally:
                with suppress(psycopg.OperationalError):
                    connection.rollback()

    def _in_transaction(self) -> bool:
        connection = self._thread.connection
        return connection is not None and connection.pgconn.transaction_status != TransactionStatus.IDLE

    @contextmanager
    def _connected(self) -> Iterator[Connection[Any]]:
        with _explained():
            thread = self._thread
            connection = thread.connection = thread.connection or self._live_connection()
            thread.users += 1
            try:
                yield connection
            finally:
                thread.users -= 1
                if not thread.users:
                    thread.connection = None
                    self._pool.putconn(connection)

    def _live_connection(self) -> Connection[Any]:
        """A server that has restarted has hung up on the pool's connections, which shows with no round trip."""
        while True:
            connection = self._pool.getconn()
            with suppress(psycopg.OperationalError):
                connection.pgconn.consume_input()  # Its last words, if it had time for them.
                connection.pgconn.consume_input()
                return connection
            self._pool.putconn(connection)

    def _key(self, name: str) -> int:
        return number_for(f"{self._place}.{name}") % 2**62

    def _waiting_for(self, name: str, patience: float | None, kind: str) -> str:
        """SQL that takes an advisory lock, of the `kind` "lock" or "xact_lock"."""
        milliseconds = 0 if patience is None else max(1, round(patience * 1000))
        return f"SET LOCAL lock_timeout = {milliseconds}; SELECT pg_advisory_{kind}({self._key(name)})"

    def _prepare(self, connection: Connection[Any]) -> None:
        if not _only(connection, "SELECT to_regclass('factloom_format')"):
            with connection.transaction():
                connection.execute(self._waiting_for("creating", None, "xact_lock").encode())
                connection.execute("CREATE TABLE IF NOT EXISTS factloom_format (version BIGINT NOT NULL)")
                if not _only(connection, "SELECT count(*) FROM factloom_format"):
                    connection.execute(postgres_script(creation_script()))
                    connection.execute("INSERT INTO factloom_format VALUES ($1)", [FORMAT])
        check_format(_only(connection, "SELECT version FROM factloom_format"), f"The database {self._place}")


def _only(connection: Connection[Any], sql: str) -> Any:
    return connection.execute(sql.encode()).fetchall()[0][0]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except PoolClosed:
        raise Error(CLOSED) from None
    except PoolTimeout:
        raise Unavailable("PostgreSQL is down, or all of record_connections are in use. Try again.") from None
    except errors.LockNotAvailable:
        raise Unavailable(BUSY) from None
    except (psycopg.IntegrityError, errors.ProgramLimitExceeded, errors.NumericValueOutOfRange) as error:
        raise Unstorable(f"PostgreSQL cannot store this: {error.diag.message_primary}.") from error
    except (psycopg.OperationalError, errors.InsufficientPrivilege, errors.ReadOnlySqlTransaction) as error:
        cause = str(error).strip().partition("\n")[0]
        raise Unavailable(f"PostgreSQL: {cause}. Nothing stored is lost. Check record_url, and try again.") from error


def _configure(connection: Connection[Any]) -> None:
    connection.execute(_SESSION)
    connection.adapters.register_dumper(str, _TextDumper)
    connection.adapters.register_dumper(bool, _FlagDumper)
    connection.adapters.register_loader("text", _TextLoader)
    connection.adapters.register_loader("numeric", _SumLoader)


class _TextDumper(Dumper):
    """PostgreSQL's text cannot hold U+0000, so that is escaped with the non-character U+FFFF."""

    def dump(self, text: str) -> bytes:
        return text.replace("\uffff", "\uffff1").replace("\0", "\uffff0").encode()


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return re.sub("\uffff([01])", lambda escape: "\0\uffff"[int(escape[1])], text) if "\uffff" in text else text


class _FlagDumper(Dumper):
    """As in SQLite, a flag is a number."""

    def dump(self, flag: bool) -> bytes:
        return b"1" if flag else b"0"


class _SumLoader(Loader):
    def load(self, data: Buffer) -> object:
        return json.loads(bytes(data))
