"""The methods that try something out, and store nothing."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from factloom.errors import Error
from factloom.knowledge_base.core import Core
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import OntologyFile
from factloom.stores.record.tables import StoredTable
from factloom.stores.rows.view import Reader, RowView
from factloom.tables.ontology_links import links_of
from factloom.tables.schema import Schema

MOST_TEXTS = 10_000


class TrialMethods(Core):
    def embed(self, texts: list[str]) -> list[list[float]]:
        """A vector for each text, from the model that `find` uses."""
        from factloom.models.embedder import open_embedder

        if len(texts) > MOST_TEXTS:
            raise Error(f"That is {len(texts):,} texts, and the limit is {MOST_TEXTS:,}. Send them in parts.")
        vectors = open_embedder(self.settings).embed([text.encode(errors="replace").decode() for text in texts])
        return [vector.tolist() for vector in vectors]

    def check_schemas(self, schemas: Sequence[Schema], ontologies: Sequence[OntologyFile] = ()) -> None:
        """Raise the Error, if any, that `add_schema` would raise for one of these, once those ontologies are added."""
        from factloom.pipeline.row_changes import RowChange
        from factloom.pipeline.schema_changes import check_references
        from factloom.stores.rows.evolution import evolve
        from factloom.stores.rows.workbench import workbench

        with self._database.reading():
            files = {file.name: file for file in (*self._record.ontology_files(), *ontologies)}
        if files and (mapped := [schema for schema in schemas if schema.class_name]):
            ontology = build_ontology(list(files.values()), self.settings.language)
            for schema in mapped:
                links_of(schema, ontology)
        with self._rows.lock, workbench(None, self.settings, "Checking the schema") as bench:
            change = RowChange(self._rows, bench)
            known = {name: table.schema for name, table in change.stored.items()} | {s.name: s for s in schemas}
            for schema in schemas:
                check_references(schema, known, lambda note: None)
                if schema.name in change.stored:
                    evolve(change.draft(schema.name), replace(schema, inferred=False), change.source_names)

    def try_graphql(
        self,
        schemas: Sequence[Schema],
        query: str,
        variables: Mapping[str, Any] | None = None,
        operation_name: str | None = None,
    ) -> dict[str, Any]:
        """What `graphql` would give if the collection had just these schemas, and no rows."""
        from factloom.graphql.api import answer

        with closing(Reader(self._rows.segments, self.settings)) as reader:
            view = RowView({s.name: StoredTable.empty(s) for s in schemas}, {}, reader, self.settings.base_iri)
            return answer(view, query, variables, operation_name, lambda *sought: [], self.settings.query_rows)
