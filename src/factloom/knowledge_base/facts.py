"""The methods that read and export facts."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import BinaryIO

from factloom.files import replacing
from factloom.knowledge_base.core import Core, PathLike
from factloom.pipeline.reporting import violations
from factloom.results import Fact, QueryResult, Violation, WrittenResult
from factloom.stores.facts import FactReader, claims_about
from factloom.stores.graph.export import export_graph, prefixes


class FactMethods(Core):
    def facts(self, source: PathLike | None = None, *, about: str | None = None) -> list[Fact]:
        """The accepted facts: all, those of a source or folder, or those about an entity, by name or IRI."""
        with self._database.reading():
            sources = self._user_sources() if source is None else self._stored_sources(source)
            if about is None:
                claims = (claim for one in sources for claim in self._record.claims.of_source(one.id))
            else:
                ids = {one.id for one in sources}
                claims = (claim for claim in claims_about(self._record, about) if claim.source in ids)
            return FactReader(self._record).listed(claims)

    def violations(self) -> list[Violation]:
        """Where loaded data breaks the ontology, and where an entity lacks a required property."""
        with self._database.reading():
            return violations(self._record, self._user_sources())

    def sparql(self, query: str) -> QueryResult:
        """Run a read-only SPARQL 1.1 query. The ontologies' prefixes and the standard ones are predeclared."""
        return self._sparql.query(query, prefixes(self._record))

    def sparql_text(
        self,
        query: str,
        media_types: Sequence[str] = ("*/*",),
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
    ) -> WrittenResult:
        """A query's result in the first of these formats that suits it: by default SPARQL's JSON, or Turtle."""
        return self._sparql.written(query, prefixes(self._record), media_types, default_graphs, named_graphs)

    def export(
        self, to: PathLike | BinaryIO, format: str | None = None, *, provenance: bool = False, ontology: bool = False
    ) -> None:
        """Write the graph as RDF, in the format named, or that of the file's suffix, or else Turtle."""
        if isinstance(to, str | os.PathLike):
            with replacing(Path(to)) as file:
                self.export(file, format or PurePath(to).suffix or None, provenance=provenance, ontology=ontology)
            return
        with self._database.reading():
            export_graph(self._record, to, format or "turtle", provenance, ontology)
