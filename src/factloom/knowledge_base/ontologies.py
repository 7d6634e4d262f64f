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
from factloom.knowledge_base.core import PathLike, check_name
from factloom.knowledge_base.writing import Writing
from factloom.ontology.axioms.building import build_ontology
from factloom.ontology.checks.problems import Problem
from factloom.ontology.files.reading import FileContent, OntologyFile, load_ontology
from factloom.ontology.hierarchy import Ontology
from factloom.ontology.results import OntologyVersion, Terms
from factloom.ontology.terms import Selection
from factloom.pipeline.ontology_changes import named_in, put_version
from factloom.results import OntologyInfo

Content = OntologyFile | FileContent


class OntologyMethods(Writing):
    def add_ontology(self, path: PathLike | Content, name: str | None = None) -> OntologyInfo:
        """Add an ontology with its imports, or a new version of one. Stored facts are judged again by it.

        `name` says which ontology this is a version of, where its path, IRI and terms do not. `preview_ontology` shows
        the effect first.
        """
        file, origin = read_file(path, name)
        with self._writing("ontology add"):
            with self._publisher.change():
                file = file if name else named_in(self._record, file, origin)
                self._put(file, origin)
            return self._describe(file)

    def ontologies(self) -> list[OntologyInfo]:
        """List the ontologies in use, each with its version and how many terms it has."""
        with self._database.reading():
            return [self._describe(file) for file in self._record.ontology_files()]

    def ontology(self, name: PathLike | Content | None = None) -> Ontology:
        """Return an ontology with what follows from its hierarchy, or with no `name` all of them together.

        `name` is that of a stored ontology, such as "ships" or "ships@2" for a version, or else a file, given as a
        Path.
        """
        return build_ontology(self._files(name), self.settings.language) if name else self._record.ontology()

    def ontology_terms(self, name: PathLike | Content | None = None) -> Terms:
        """List the classes, properties and individuals of an ontology. `name` is as for `ontology`."""
        ontology = self.ontology(name)
        return Terms([*ontology.classes.values()], [*ontology.properties.values()], [*ontology.individuals.values()])

    def check_ontology(self, name: PathLike | Content | None = None) -> list[Problem]:
        """List an ontology's cycles, dangling terms and contradictions. `name` is as for `ontology`."""
        from factloom.ontology.checks.checking import check_ontology

        return check_ontology(self._files(name), self.settings.language)

    def export_ontology(self, name: PathLike | Content | None = None, format: str = "turtle") -> str:
        """Return an ontology as the text of one file, in a `format`. `name` is as for `ontology`."""
        from factloom.ontology.files.writing import export_ontology

        return export_ontology(self._files(name), format)

    def remove_ontology(self, name: str) -> None:
        """Stop using an ontology. Facts that need its terms leave the graph.

        Its versions are kept, so `roll_back_ontology` brings it back, and those facts with it.
        """
        with self._writing("ontology remove"), self._publisher.change():
            self._withdraw(name)

    def select(self, text: str) -> Selection:
        """Choose the classes and properties that a text needs, best first, as is done for extraction."""
        plain = readable(text)
        sentences = [plain[sentence.start : sentence.end] for sentence in split_sentences(text)]
        return self._selector(self._record.ontology()).select(sentences)

    def ontology_versions(self, name: str | None = None) -> list[OntologyVersion]:
        """List the versions of one ontology, even a removed one, or of all. The oldest come first."""
        with self._database.reading():
            versions = self._record.versions.all()
            if name is None:
                return versions
            if all(version.name != name for version in versions):
                name = self._in_use(name).name  # It may be an IRI.
            return [version for version in versions if version.name == name]

    def roll_back_ontology(self, name: str, version: int | None = None) -> OntologyInfo:
        """Go back to an earlier version of an ontology, which is stored as its next version.

        With no `version`, that is the one before the current one, or the last of a removed ontology.
        """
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
        last = self.ontology_versions(name)[-1]
        if number is None:
            number = last.version - 1 if last.current else last.version
        if not 1 <= number <= last.version:
            kept = f"versions 1 to {last.version}" if last.version > 1 else "only version 1"
            raise Error(f"The ontology {name!r} has {kept}. `factloom ontology versions` lists them.")
        return self._record.versions.file(last.name, number), number

    def _file(self, name: PathLike | Content) -> OntologyFile:
        """Read a file, or get the stored ontology that a `str` names."""
        if not isinstance(name, str):
            return load_ontology(Path(name) if isinstance(name, os.PathLike) else name)
        with self._database.reading():
            stem, _, number = name.rpartition("@")
            if stem and number.isdecimal() and len(number) < 10 and name not in self._record.versions.current():
                return self._earlier(stem, int(number))[0]
            return self._in_use(name)

    def _files(self, name: PathLike | Content | None) -> list[OntologyFile]:
        with self._database.reading():
            if name is not None:
                return [self._file(name)]
            if files := self._record.ontology_files():
                return files
        raise Error("This collection has no ontology. Add one with `factloom ontology add FILE`.")

    def _describe(self, file: OntologyFile) -> OntologyInfo:
        with self._database.reading():
            current = self._record.versions.current()
            terms = self._record.ontology() if len(current) == 1 else build_ontology([file], self.settings.language)
        counts = len(terms.classes), len(terms.properties), len(terms.individuals)
        return OntologyInfo(file.name, current[file.name], file.iri, *counts, list(file.notes))


def read_file(path: PathLike | Content, name: str | None) -> tuple[OntologyFile, str]:
    """Read an ontology to add. Also returns the path that it came from, if any."""
    given = Path(path).expanduser().resolve() if isinstance(path, str | os.PathLike) else path
    file = load_ontology(given)
    if name is not None:
        check_name(name, "an ontology")
    return replace(file, name=name or file.name), known_as(given) if isinstance(given, Path) else ""
