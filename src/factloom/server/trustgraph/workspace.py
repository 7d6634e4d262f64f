"""What a handler can reach: one workspace, with one role."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass

from factloom.errors import Denied, NotFound
from factloom.knowledge_base import KnowledgeBase
from factloom.results import Report
from factloom.server.job import Job
from factloom.server.service import Caller, Role, Service
from factloom.stores.record.config import ConfigStore
from factloom.stores.record.encoding import number_for
from factloom.stores.record.library import LibraryStore
from factloom.stores.record.record import Record

Work = Callable[[KnowledgeBase], Report]


@dataclass(frozen=True)
class Workspace:
    service: Service
    caller: Caller
    role: Role

    @property
    def config(self) -> ConfigStore:
        return ConfigStore(self.service.database, self.caller.workspace)

    @property
    def library(self) -> LibraryStore:
        return LibraryStore(self.service.database, self.caller.workspace)

    @property
    def configuring(self) -> AbstractContextManager[None]:
        """Held while the config is changed or followed."""
        return self.service.database.lock(f"config-{number_for(self.caller.workspace) % 2**64:x}")

    def admit(self, workspace: str | None, flow: str | None) -> None:
        """Check the role, and the workspace and flow that a request names."""
        self.caller.require(self.role)
        if workspace and workspace != self.caller.workspace:
            own = self.caller.workspace
            raise Denied(f"This token is for the workspace {own!r}. Name that one, as in TRUSTGRAPH_WORKSPACE={own}.")
        if flow not in (None, "default") and flow not in self.config.values("flow"):
            raise NotFound(
                f"There is no flow {flow!r:.60}. Use default, or put a config item of type flow with that key."
            )

    def open(self, collection: str) -> KnowledgeBase:
        return self.service.knowledge_base(self.caller, collection, self.role)

    def create(self, collection: str) -> KnowledgeBase:
        kb = self.open(collection)
        with self.service.database.writing():
            Record(self.service.database, kb.workspace, collection, kb.settings.language).create()
        return kb

    def all(self) -> list[KnowledgeBase]:
        """The workspace's collections, the default one first."""
        names = self.open("default").collections()
        return [self.open(name) for name in sorted(names, key=lambda name: name != "default")]

    def start(self, collection: str, title: str, work: Work) -> Future[Job]:
        """Start a job. The future gives it once it has ended."""
        jobs = self.service.jobs
        return jobs.ending(self.caller, jobs.start(self.caller, collection, title, work).id)
