"""The methods for ontologies.

Where either could be meant, a `str` names a stored ontology ("ships", or "ships@2" for a version) and is never taken
for a path; a file is a `Path`, or its content.
"""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from factloom.documents.sentences import readable, split_sentences
from factloom.errors import Error, NotFound, did_you_mean
from factloom.files import known_as
from factloom.knowledge_base.core import Core, PathLike
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.checks.problems import Problem
from factloom.ontology.files.reading import FileContent, OntologyFile, load_ontology
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.results import OntologyVersion, Terms
from factloom.ontology.terms import Selection
from factloom.pipeline.ontology_changes import named_in, put_version
from factloom.results import OntologyInfo

Content = OntologyFile | FileContent


class OntologyMethods(Core):
    def add_ontology(self, path: PathLike | Content, name: str | None = None) -> OntologyInfo:
        """Add an ontology with its imports, or a new version of one. Stored claims are judged again.

        `name` says which ontology it is a version of, where its path, IRI and terms do not.
        """
        file, origin = read_file(path, name)
        with self._writing("ontology add"):
            with self._publisher.change():
                file = file if name else named_in(self._record, file, origin)
                self._put(file, origin)
            return self._describe(file)

    def ontologies(self) -> list[OntologyInfo]:
        with self._database.reading():
            return [self._describe(file) for file in self._record.ontology_files()]

    def ontology(self, name: PathLike | Content | None = None) -> Ontology:
        """The terms of one ontology, or of all of them together, with what follows from their hierarchy."""
        return build_ontology(self._files(name), self.settings.language) if name else self._record.ontology()

    def ontology_terms(self, name: PathLike | Content | None = None) -> Terms:
        """The classes, properties and individuals of one ontology, or of all of them together."""
        found = self.ontology(name)
        return Terms([*found.classes.values()], [*found.properties.values()], [*found.individuals.values()])

    def check_ontology(self, name: PathLike | Content | None = None) -> list[Problem]:
        """Cycles, dangling terms and contradictions: in one stored ontology, in all together, or in a file."""
        from factloom.ontology.checks.checking import check_ontology

        return check_ontology(self._files(name), self.settings.language)

    def export_ontology(self, name: PathLike | Content | None = None, format: str = "turtle") -> str:
        from factloom.ontology.files.writing import export_ontology

        return export_ontology(self._files(name), format)

    def remove_ontology(self, name: str) -> None:
        """Facts that need its terms leave the graph, and come back if it does. Its versions are kept."""
        with self._writing("ontology remove"), self._publisher.change():
            self._withdraw(name)

    def select(self, text: str) -> Selection:
        """The classes and properties that a text needs, best first."""
        plain = readable(text)
        sentences = [plain[sentence.start : sentence.end] for sentence in split_sentences(text)]
        return self._selector(self._record.ontology()).select(sentences)

    def ontology_versions(self, name: str | None = None) -> list[OntologyVersion]:
        """The versions of one ontology, even a removed one, or of all. The oldest come first."""
        with self._database.reading():
            versions = self._record.versions.all()
            if name is None:
                return versions
            return [v for v in versions if v.name == name] or self.ontology_versions(self._in_use(name).name)

    def roll_back_ontology(self, name: str, version: int | None = None) -> OntologyInfo:
        """Make an earlier version the next one: by default the one before, or the last of a removed ontology."""
        with self._writing("ontology rollback"):
            with self._publisher.change():
                file, number = self._earlier(name, version)
                self._put(file, "", f"rolled back to version {number}")
            return self._describe(file)

    def _put(self, file: OntologyFile, origin: str, note: str = "") -> None:
        if put_version(self._record, file, origin, note):
            self._publisher.follow_ontologies()

    def _withdraw(self, name: str) -> None:
        self._record.versions.withdraw(self._in_use(name).name)
        self._publisher.follow_ontologies()

    def _in_use(self, name: str) -> OntologyFile:
        files = self._record.ontology_files()
        if named := [file for file in files if file.name == name] or [file for file in files if file.iri == name]:
            return named[0]
        if any(version.name == name for version in self._record.versions.all()):
            raise Error(f"The ontology {name!r} was removed. `factloom ontology rollback {name}` brings it back.")
        hint = did_you_mean(name, (file.name for file in files)) or " `factloom ontology list` shows them."
        raise NotFound(f"There is no ontology {name!r} in this collection.{hint}")

    def _earlier(self, name: str, number: int | None) -> tuple[OntologyFile, int]:
        versions = self.ontology_versions(name)
        last = versions[-1]
        number = last.version - last.current if number is None else number
        if not 1 <= number <= last.version:
            kept = f"versions 1 to {last.version}" if last.version > 1 else "only version 1"
            raise Error(f"The ontology {name!r} has {kept}. `factloom ontology versions` lists them.")
        return self._record.versions.file(last.name, number), number

    def _file(self, name: PathLike | Content) -> OntologyFile:
        if not isinstance(name, str):
            return load_ontology(Path(name) if isinstance(name, os.PathLike) else name)
        with self._database.reading():
            stem, _, number = name.rpartition("@")
            if stem and number.isdecimal() and len(number) < 10 and name not in self._record.versions.current():
                return self._earlier(stem, int(number))[0]
            return self._in_use(name)

    def _files(self, name: PathLike | Content | None) -> list[OntologyFile]:
        with self._database.reading():
            if files := self._record.ontology_files() if name is None else [self._file(name)]:
                return files
        raise Error("This collection has no ontology. Add one with `factloom ontology add FILE`.")

    def _describe(self, file: OntologyFile) -> OntologyInfo:
        with self._database.reading():
            current = self._record.versions.current()
            terms = self._record.ontology() if len(current) == 1 else build_ontology([file], self.settings.language)
        counts = len(terms.classes), len(terms.properties), len(terms.individuals)
        return OntologyInfo(file.name, current[file.name], file.iri, *counts, list(file.notes))


def read_file(path: PathLike | Content, name: str | None) -> tuple[OntologyFile, str]:
    """The ontology, and the path that it was read from, if any."""
    given = Path(path).expanduser().resolve() if isinstance(path, str | os.PathLike) else path
    file = load_ontology(given)
    if name is not None and not (name.strip() and name.isprintable()):
        raise Error(f"{name!r} cannot be an ontology's name. Use printable text.")
    return replace(file, name=name or file.name), known_as(given) if isinstance(given, Path) else ""
