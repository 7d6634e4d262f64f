"""One Cypher store as an index of one collection, brought up to date by whoever first needs it."""

import json
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from factloom.errors import TimedOut
from factloom.plans.cypher.layout import WATERMARK
from factloom.results import QueryResult
from factloom.settings import CypherStore, Settings
from factloom.stores.cypher.server import Refused, Server, Unusable, connect
from factloom.stores.cypher.writing import Content, Writer
from factloom.stores.record.database import Locked
from factloom.stores.record.purges import Purges
from factloom.stores.record.record import Record
from factloom.telemetry import measured


class Changing(Refused):
    """The store, or the record, is being changed. Another try may go better."""


class Watermark(NamedTuple):
    """What the store holds. While it is being written, it has none."""

    epoch: str
    version: int
    shape: str
    inexact: list[str]
    writer: str


class CypherIndex:
    def __init__(self, store: CypherStore, record: Record, settings: Settings) -> None:
        self._store = store
        self._record = record
        self.space = self._space_of(record.folder_name)
        self._settings = settings
        address = urlsplit(store.url.get_secret_value()).netloc.rpartition("@")[2]
        self._id = sha256(f"{address}/{store.database}".encode()).hexdigest()[:16]
        self._purges = Purges(record.database, self._id)
        self._seen: Watermark | None = None

    @cached_property
    def server(self) -> Server:
        return connect(self._store, self._settings)

    def close(self) -> None:
        if server := vars(self).pop("server", None):
            server.close()

    def is_current(self) -> bool:
        with self._record.database.reading():
            state = self._record.state()
        mark = self._watermark()
        return mark is not None and mark.epoch == state.epoch and mark.version >= state.version

    def was_current(self, content: Content) -> bool:
        """Whether it held this content when it was last used. The server is not asked."""
        return self._covers(self._seen, content)

    def catch_up(self, content: Content, patience: float) -> Watermark:
        """Write what the store lacks of the content. Returns the watermark that it then has."""
        self._carry_out_purges(patience)
        if (mark := self._watermark()) and self._covers(mark, content):
            return mark
        with self._lock(self._record.folder_name, patience):
            mark = self._watermark()
            if not self._covers(mark, content):
                try:
                    self._write(mark, content)
                except Changing:
                    raise
                except (Refused, TimedOut) as error:
                    # It is paused like one that is down, or every query would start the same write again.
                    raise Unusable(f"it could not be written: {error}") from error
                mark = self._watermark()
        if not (mark and self._covers(mark, content)):
            raise Changing("another writer took it over")
        return mark

    def read(self, mark: Watermark, query: str, parameters: Mapping[str, Any], confined: bool) -> QueryResult:
        """Run a query. One that is not `confined` to the collection's nodes needs a database with no others."""
        if not confined:
            self._require_no_other_data()
        try:
            return self.server.read(self.space, query, parameters, self._settings.query_rows)
        finally:
            if self._watermark() != mark:
                raise Changing("it was written during the query")
            if not confined:
                self._require_no_other_data()

    def purge(self) -> None:
        """Delete the collection from the store. If that fails, it is done when any collection next uses the store."""
        self._purges.add(self._record.folder_name)
        self._carry_out_purges(self._settings.lock_timeout)

    def _carry_out_purges(self, patience: float) -> None:
        for folder_name in self._purges.waiting():
            with self._lock(folder_name, patience):
                if folder_name in self._purges.waiting():
                    self._drop(folder_name)
                    self._purges.done(folder_name)

    def _space_of(self, folder_name: str) -> str:
        return f"factloom_{sha256(f'{self._record.database.identity}/{folder_name}'.encode()).hexdigest()[:24]}"

    def _drop(self, folder_name: str) -> None:
        self.server.drop(self._space_of(folder_name))
        # A copy made before spaces told homes apart would outlive every removal.
        self.server.drop(f"factloom_{folder_name}")

    @measured("index")
    def _write(self, mark: Watermark | None, content: Content) -> None:
        changed = None
        with self._record.database.reading():
            epoch = self._record.state().epoch
            if mark and (mark.epoch, mark.shape) == (epoch, content.shape):
                changed = self._record.changed_since(mark.version)
        if epoch != content.epoch or (mark and mark.epoch == epoch and mark.version > content.version):
            raise Changing("the collection has changed since the query began")
        writer = Writer(self.server, self.space, secrets.token_hex(8))
        keys = {"space": self.space, "writer": writer.token}
        take = f"MERGE (w:{WATERMARK} {{space: $space}}) SET w.writer = $writer, w.state = null"
        if mark and changed is not None and content.can_patch(changed):
            self.server.write(self.space, take, keys)
            writer.inexact.update(mark.inexact)
            writer.patch(content, changed)
        else:
            self._drop(self._record.folder_name)
            self.server.write(self.space, take, keys)
            writer.build(content)
        done = Watermark(content.epoch, content.version, content.shape, sorted(writer.inexact), writer.token)
        publish = f"MATCH (w:{WATERMARK} {{space: $space, writer: $writer}}) SET w.state = $state"
        self.server.write(self.space, publish, keys | {"state": json.dumps(done)})

    def _watermark(self) -> Watermark | None:
        query = f"MATCH (w:{WATERMARK} {{space: $space}}) RETURN w.state"
        rows = self.server.read(self.space, query, {"space": self.space}, 2).rows
        self._seen = mark = Watermark(*json.loads(rows[0][0])) if len(rows) == 1 and rows[0][0] else None
        return mark

    def _covers(self, mark: Watermark | None, content: Content) -> bool:
        if mark is None:
            return False
        return (mark.epoch, mark.shape) == (content.epoch, content.shape) and mark.version >= content.version

    def _require_no_other_data(self) -> None:
        if not self.server.shares_database:
            return
        # All the nodes, less the collection's and the watermarks.
        signs = {"": "", f":{self.space}": "-", f":{WATERMARK}": "-"}
        counts = (f"MATCH (n{label}) WITH count(n) AS n RETURN {sign}n AS n" for label, sign in signs.items())
        others = sum(count for (count,) in self.server.read(self.space, " UNION ALL ".join(counts), {}, 3).rows)
        if others > 0:
            raise Refused(
                "its database also holds other data, which this query could reach. Give the collection a server or "
                "a database of its own, or use `ask` or `sparql`"
            )

    @contextmanager
    def _lock(self, folder_name: str, patience: float) -> Iterator[None]:
        try:
            with self._record.database.lock(f"{folder_name}-{self._id}", patience, ""):
                yield
        except Locked:
            raise Changing("another process is bringing it up to date") from None
