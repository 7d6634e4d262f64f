"""The methods for ontologies."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from factloom.documents.sentences import readable, split_sentences
from factloom.errors import Error, did_you_mean
from factloom.knowledge_base.core import Core, PathLike
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.files.reading import OntologyFile, read_ontology
from factloom.ontology.hierarchy import Ontology
from factloom.results import OntologyInfo

if TYPE_CHECKING:
    from factloom.ontology.checks.checking import Problem
    from factloom.ontology.selection.selecting import Selection


class OntologyMethods(Core):
    def add_ontology(self, path: PathLike) -> OntologyInfo:
        """Add an ontology with its imports, or a new version of one. Stored claims are judged again."""
        origin = Path(path).expanduser().resolve()
        file = read_ontology(origin)
        with self._writing("ontology add"):
            return self._describe(self._publisher.put_ontology(file, str(origin)))

    def ontologies(self) -> list[OntologyInfo]:
        return [self._describe(file) for file in self._ontology_files(None)]

    def ontology(self, name: str | None = None) -> Ontology:
        """The terms of one ontology, or of all of them together."""
        return build_ontology(self._ontology_files(name), self.settings.language) if name else self._record.ontology()

    def check_ontology(self, name: PathLike | None = None) -> list[Problem]:
        """Cycles, dangling terms and contradictions: in one stored ontology, in all together, or in a file."""
        from factloom.ontology.checks.checking import check_ontology

        return check_ontology(self._stored_or_read(name), self.settings.language)

    def export_ontology(self, name: PathLike | None = None, format: str = "turtle") -> str:
        from factloom.ontology.files.writing import export_ontology

        return export_ontology(self._stored_or_read(name), format)

    def remove_ontology(self, name: str) -> None:
        """Facts that need its terms leave the graph, and come back if it does."""
        with self._writing("ontology remove"):
            self._publisher.remove_ontology(self._ontology_files(name)[0].name)

    def select(self, text: str) -> Selection:
        """The classes and properties that a text needs, best first."""
        plain = readable(text)
        sentences = [plain[sentence.start : sentence.end] for sentence in split_sentences(text)]
        return self._selector(self._record.ontology()).select(sentences)

    def _ontology_files(self, name: str | None) -> list[OntologyFile]:
        with self._database.reading():
            files = self._record.ontology_files()
        named = [file for file in files if name in (None, file.name, file.iri)]
        if name is not None and not named:
            hint = did_you_mean(name, (file.name for file in files)) or " `factloom ontology list` shows them."
            raise Error(f"There is no ontology {name!r} in this collection.{hint}")
        return named

    def _stored_or_read(self, name: PathLike | None) -> list[OntologyFile]:
        if name is not None and Path(name).is_file():
            return [read_ontology(Path(name))]
        if files := self._ontology_files(None if name is None else str(name)):
            return files
        raise Error("This collection has no ontology. Add one with `factloom ontology add FILE`.")

    def _describe(self, file: OntologyFile) -> OntologyInfo:
        alone = self._ontology_files(None) == [file]
        terms = self._record.ontology() if alone else build_ontology([file], self.settings.language)
        counts = len(terms.classes), len(terms.properties), len(terms.individuals)
        return OntologyInfo(file.name, file.iri, *counts, list(file.notes))
