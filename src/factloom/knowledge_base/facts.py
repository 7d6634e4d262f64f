"""The methods that read and export facts."""

from __future__ import annotations

import os
from pathlib import PurePath
from typing import BinaryIO

from factloom.files import output_file
from factloom.knowledge_base.core import Core, PathLike
from factloom.pipeline.reporting import violations
from factloom.results import Fact, Violation
from factloom.stores.facts import FactReader, claims_about
from factloom.stores.graph.export import export_graph


class FactMethods(Core):
    def facts(self, source: PathLike | None = None, *, about: str | None = None) -> list[Fact]:
        """List the accepted facts, each with the quotes that support it.

        `source` keeps those of one source, or of all in a folder. `about` keeps those about one entity, by its name or
        IRI. Statements of types and labels, and inferred ones, are left out.
        """
        with self._database.reading():
            sources = self._user_sources() if source is None else self._stored_sources(source)
            if about is None:
                claims = (claim for stored in sources for claim in self._record.claims.of_source(stored.id))
            else:
                ids = {stored.id for stored in sources}
                claims = (claim for claim in claims_about(self._record, about) if claim.source in ids)
            return FactReader(self._record).listed(claims)

    def violations(self) -> list[Violation]:
        """List where loaded data breaks the ontology, and where an entity lacks a required property."""
        with self._database.reading():
            return violations(self._record, self._user_sources())

    def export(
        self, to: PathLike | BinaryIO, format: str | None = None, *, provenance: bool = False, ontology: bool = False
    ) -> None:
        """Write the graph as RDF, to a file or a binary stream.

        With no `format`, the file's suffix decides, and with neither it is Turtle. `provenance` adds where each fact
        came from, and `ontology` adds the ontologies' own statements.
        """
        if isinstance(to, str | os.PathLike):
            format = format or PurePath(to).suffix
        with output_file(to) as file, self._database.reading():
            export_graph(self._record, file, format or "turtle", provenance, ontology)
