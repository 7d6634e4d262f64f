"""All the Cypher stores of one collection, and the user's own queries on them."""

import json
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from factloom.errors import Error, TimedOut
from factloom.plans.cypher.guard import as_sent, why_not_read_only
from factloom.results import QueryResult
from factloom.settings import Settings
from factloom.status import IndexStatus
from factloom.stores.cypher.index import Changing, CypherIndex
from factloom.stores.cypher.routing import EMBEDDED, Router
from factloom.stores.cypher.server import Refused, Unusable
from factloom.stores.cypher.writing import Content
from factloom.stores.record.record import Record

T = TypeVar("T")
_OWN_QUERY = "cypher"
_RETRY_PAUSES = (0.05, 0.2, 0.5)


class CypherStores:
    def __init__(self, record: Record, settings: Settings, tell: Callable[[str], None]) -> None:
        self.indexes = {name: CypherIndex(store, record, settings) for name, store in settings.named_stores().items()}
        self.router = Router(self.indexes, settings.cypher_weights, tell)
        self._settings = settings
        self._tell = tell

    def order(self, kind: str, content: Content) -> list[str]:
        return self.router.order(kind, [name for name, index in self.indexes.items() if index.was_current(content)])

    def query(self, query: str, parameters: Mapping[str, Any], content: Callable[[], Content]) -> QueryResult:
        if reason := why_not_read_only(query):
            raise Error(reason)
        try:
            parameters = json.loads(json.dumps(dict(parameters), allow_nan=False))
        except (TypeError, ValueError, RecursionError):
            raise Error("Parameters must be JSON values by name. Give a date as text, and write date($day).") from None
        text, failures = as_sent(query, self._settings.query_rows + 1), dict[str, Error]()
        for pause in (0, *_RETRY_PAUSES):
            time.sleep(pause)
            now = content()
            # With nothing to fall back on, even a paused store is worth a try.
            for name in dict.fromkeys([*self.order(_OWN_QUERY, now), *self.indexes]):
                if name != EMBEDDED and _is_worth_a_try(failures.get(name), first_retry=pause == _RETRY_PAUSES[0]):
                    try:
                        return self._query(name, text, parameters, now)
                    except (Refused, Unusable) as error:
                        failures[name] = error
            if not any(isinstance(error, Changing | Unusable) for error in failures.values()):
                break
        reasons = (f"The Cypher store {name} could not run the query: {error}" for name, error in failures.items())
        raise Error("\n".join(reasons))

    def catch_up(self, content: Content) -> None:
        self._on_each(lambda index: index.catch_up(content, self._settings.lock_timeout), "is not up to date")

    def status(self) -> list[IndexStatus]:
        current = self._on_each(CypherIndex.is_current, "cannot be asked what it holds")
        return [IndexStatus(f"cypher.{name}", current.get(name, False), None) for name in self.indexes]

    def purge(self) -> None:
        self._on_each(CypherIndex.purge, "still holds what was removed, and will be purged when it is next used")

    def close(self) -> None:
        for index in self.indexes.values():
            index.close()

    def _query(self, name: str, text: str, parameters: Mapping[str, Any], content: Content) -> QueryResult:
        with self.router.watching(name, _OWN_QUERY):
            mark = self.indexes[name].catch_up(content, self._settings.lock_timeout)
            try:
                with self.router.timing(name, _OWN_QUERY):
                    return self.indexes[name].read(mark, text, parameters, confined=False)
            except TimedOut as error:
                raise TimedOut(f"{error} Narrow it, or raise query_timeout.") from None

    def _on_each(self, work: Callable[[CypherIndex], T], otherwise: str) -> dict[str, T]:
        results = {}
        for name, index in self.indexes.items():
            try:
                results[name] = work(index)
            except Error as error:
                self._tell(f"The Cypher store {name} {otherwise}: {error}")
        return results


def _is_worth_a_try(failure: Error | None, first_retry: bool) -> bool:
    return failure is None or isinstance(failure, Changing) or (first_retry and isinstance(failure, Unusable))
