"""The method for status."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path

from factloom.knowledge_base.core import Core
from factloom.settings import Settings
from factloom.status import IndexStatus, Status, Totals
from factloom.stores.facts import DESCRIPTIVE
from factloom.stores.record.database import FORMAT
from factloom.stores.record.totals import every_collection, totals


class StatusMethods(Core):
    def status(self) -> Status:
        """Report what the collection holds, what waits for review or indexing, its models and its size on disk.

        No index is built for this.
        """
        name = self._record.folder_name
        places = {"rows": f"*rows/{name}/**/*", "indexes": f"indexes/{name}-*/**/*", "vectors": f"vectors/{name}/**/*"}
        with self._database.reading():
            counted = self._totals(self._record.state(), self._record.tables.token(), len(self._record.sources.names()))
            queued, dead = self._record.tickets.backlog()
            if all(workspace == self.workspace for workspace, _ in every_collection(self._database)):
                places["record"] = "record.db*"
        index = self._cassandra_graph or self._graph
        graph = [IndexStatus("graph", index.is_current(), None)] if counted.ontologies or counted.facts else []
        cypher = self._cypher_stores.status() if graph and self._cypher_stores else []
        return Status(
            **asdict(counted),
            workspace=self.workspace,
            collection=self.collection,
            format=FORMAT,
            indexes=graph + cypher + self._finder.status(with_graph=bool(graph)),
            models=_models(self.settings),
            bytes_on_disk={part: sum(map(_size, self.home.glob(pattern))) for part, pattern in places.items()},
            rows_url=self.settings.rows_url,
            unlisted_rows=sum(placement.rows for placement in self._rows.segments.unpurged()),
            queued_sources=queued,
            dead_letters=dead,
        )

    @cached_property
    def _totals(self) -> Callable[..., Totals]:
        """Counting facts reads every claim, so it is done once for each state of the collection."""
        return lru_cache(maxsize=1)(lambda *state: totals(self._record, DESCRIPTIVE))


def _models(settings: Settings) -> dict[str, str]:
    models = {
        "extractor": settings.llm_model if settings.extractor != "builtin" else None,
        "planner": (settings.planner_model or settings.llm_model) if settings.planner != "builtin" else None,
        "wording": settings.wording_model,
        "embedder": settings.embedding_model,
    }
    built_in = {"extractor": f"built-in ({settings.reader_model})", "planner": "built-in", "wording": "built-in"}
    return {job: model or built_in[job] for job, model in models.items()}


def _size(path: Path) -> int:
    # A writer may have deleted it since it was listed.
    with suppress(OSError):
        return path.stat().st_size if path.is_file() else 0
    return 0
