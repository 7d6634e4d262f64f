"""The connections and processes that a home's collections can share."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from factloom.errors import Error, needing
from factloom.settings import Settings
from factloom.stores.graph.sparql import Workers
from factloom.stores.record.database import Database, open_database

if TYPE_CHECKING:
    from factloom.bus.broker import Broker


@dataclass(frozen=True)
class Engines:
    """The record, the processes that run SPARQL, and any broker. A server has one set for all its collections."""

    database: Database
    workers: Workers
    broker: Broker | None

    @classmethod
    def open(cls, home: Path, settings: Settings) -> Engines:
        try:
            home.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Error(f"The home {home} cannot be made: {error.strerror}. Choose another folder.") from error
        database = open_database(home, settings)
        if not settings.pulsar_url:
            return cls(database, Workers(settings), None)
        with needing("pulsar", "pulsar_url"):
            from factloom.bus.broker import Broker

        return cls(database, Workers(settings), Broker(settings, database))

    def close(self) -> None:
        if self.broker:
            self.broker.close()
        self.workers.close()
        self.database.close()
