"""The methods that propose an ontology, or more of one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from io import BytesIO

from factloom.errors import Error
from factloom.extract.choice import uses_language_model
from factloom.knowledge_base.core import PathLike
from factloom.knowledge_base.ontology_changes import OntologyChangeMethods
from factloom.knowledge_base.sources import SourceMethods
from factloom.ontology.files.reading import FileContent
from factloom.ontology.results import Suggestions
from factloom.pipeline.inputs import Found, gather
from factloom.results import Failure
from factloom.settings import STORE_URLS


class SuggestionMethods(OntologyChangeMethods, SourceMethods):
    def suggest_ontology(self, name: str | None = None, min_count: int = 2) -> Suggestions:
        """Propose an ontology's next version, with the terms that the gate has lacked `min_count` times or more.

        If the collection has no ontology, this is `draft_ontology` of what is stored. Nothing is added.
        """
        from factloom.pipeline.suggesting.suggesting import from_refusals

        with self._database.reading():
            if name is None and not self._record.state().ontology_digest:
                return self.draft_ontology(min_count=min_count)
            return from_refusals(self._record, self._in_use(name) if name else None, min_count, self.settings)

    def draft_ontology(self, paths: Sequence[PathLike | FileContent] = (), min_count: int = 2) -> Suggestions:
        """Propose a first ontology, from a list of documents, tables and folders, or else from what is stored.

        `min_count` is how often the texts must speak for a term. Nothing is added.
        """
        from factloom.knowledge_base.scratch import scratch_knowledge_base

        if isinstance(paths, str | os.PathLike):
            raise Error("draft_ontology takes a list of paths. Put a single path in a list too.")
        if not paths:
            return self._draft((), min_count)
        embedded = {**dict(self.settings), **dict.fromkeys(STORE_URLS, ""), "cypher_stores": {}, "cypher_weights": {}}
        with ExitStack() as stack, scratch_knowledge_base(embedded, self._progress) as scratch:
            found = [self._found(path, stack) for path in paths]
            tables = [table for each in found for table in each.tables]
            documents = [input for each in found for input in each.inputs if not input.is_rdf]
            failed = [failure for each in found for failure in each.failed]
            if tables:
                failed += scratch.add(Found(tables=tables)).failed
            if documents and uses_language_model(self.settings):
                failed += scratch.add(Found(documents), unchecked=True).failed
                documents = []

            def texts() -> Iterator[str]:
                for document in documents:
                    try:
                        yield document.document(document.read()).text
                    except Error as error:
                        failed.append(Failure(document.name, str(error)))

            draft = scratch._draft(texts(), min_count)
        faults = [f"{failure.source}: {failure.reason}" for failure in failed]
        if faults and not draft.items:
            raise Error(faults[0])
        return replace(draft, notes=[*faults, *draft.notes])

    def _found(self, path: PathLike | FileContent, stack: ExitStack) -> Found:
        given, name = (BytesIO(path.content), path.name) if isinstance(path, FileContent) else (path, None)
        return gather([given], name, self.home, self.settings.max_file_mb, False, stack)

    def _draft(self, texts: Iterable[str], min_count: int) -> Suggestions:
        from factloom.pipeline.suggesting.suggesting import first_draft

        with self._database.reading():
            return first_draft(self._record, texts, min_count, self.settings)
