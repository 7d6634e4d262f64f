"""Finding the files that an ontology imports, on this machine only."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pyoxigraph import NamedNode, Triple

from factloom.errors import Error
from factloom.files import is_file
from factloom.namespaces import OWL, local_name
from factloom.ontology.axioms.vocabulary import TYPE
from factloom.ontology.files.rdf import RDF_SUFFIXES, RELATIVE_BASE, parse_rdf

CATALOG = "catalog-v001.xml"
# How far the search goes: folders above the file, and entries and bytes in and just below its own folder.
_LEVELS_UP = 5
_MAX_ENTRIES = 2000
_MAX_BYTES = 100_000_000
_SUFFIXES = ("", *sorted(RDF_SUFFIXES), ".xml", ".json")


@dataclass(frozen=True)
class RdfFile:
    """One file, without its imports."""

    path: Path
    triples: list[Triple]
    prefixes: dict[str, str]

    @classmethod
    def read(cls, path: Path) -> "RdfFile":
        try:
            return cls(path, *parse_rdf(path.read_bytes(), str(path)))
        except OSError as error:
            raise Error(f"Cannot read {path}: {error.strerror}. Give the path of an ontology file.") from error

    @cached_property
    def iris(self) -> list[str]:
        """The ontology's IRI, then its version IRI."""
        typed, header = NamedNode(TYPE), NamedNode(OWL + "Ontology")
        subjects = (t.subject for t in self.triples if t.predicate == typed and t.object == header)
        named = [subject.value for subject in subjects if isinstance(subject, NamedNode)]
        # OWL 1 tools also declare the ontologies that they import.
        return [iri for iri in named if iri not in self.imports] + self._objects(OWL + "versionIRI")

    @cached_property
    def imports(self) -> list[str]:
        return self._objects(OWL + "imports")

    def _objects(self, iri: str) -> list[str]:
        predicate = NamedNode(iri)
        objects = (triple.object for triple in self.triples if triple.predicate == predicate)
        return sorted({term.value for term in objects if isinstance(term, NamedNode)})


def iri_key(iri: str) -> str:
    """Equal for the spellings of an ontology's IRI that people mix up."""
    return iri.rstrip("/#").replace("https://", "http://", 1)


def searched_folders(importer: Path) -> list[Path]:
    return list(importer.resolve().parents[: _LEVELS_UP + 1])


class ImportFinder:
    def __init__(self) -> None:
        self._documents: dict[Path, RdfFile | None] = {}
        self._neighbours: dict[Path, list[Path]] = {}
        self.faults: list[str] = []
        """Why files that were named like an import could not be read."""

    def find(self, iri: str, importer: Path) -> RdfFile | None:
        """The file that a catalog gives for the IRI, or else one named like it, or else a neighbour that has it."""
        folders = searched_folders(importer)
        folder = folders[0]
        for path in _catalogued(iri, folders):
            if document := self._read(path, expected=True):
                return document
        unnamed = None
        for path in _mirroring(iri, folders):
            if document := self._read(path, expected=path.parent == folder):
                if iri_key(iri) in map(iri_key, document.iris):
                    return document
                if _is_file_reference(iri, path) or (not document.iris and path.parent == folder):
                    unnamed = unnamed or document
        for path in self._mentioning(iri, folder):
            if (document := self._read(path)) and iri_key(iri) in map(iri_key, document.iris):
                return document
        return unnamed

    def _read(self, path: Path, expected: bool = False) -> RdfFile | None:
        if path not in self._documents:
            try:
                self._documents[path] = RdfFile.read(path)
            except Error as error:
                self._documents[path] = None
                if expected:
                    self.faults.append(str(error))
        return self._documents[path]

    def _mentioning(self, iri: str, folder: Path) -> Iterator[Path]:
        """Parsing is slow, so first look for the end of the IRI in the bytes (less the zeros of UTF-16)."""
        clue = local_name(iri).partition(".")[0].encode("ascii", "replace").partition(b"?")[0]
        for path in self._beside(folder):
            with suppress(OSError):
                content = path.read_bytes().replace(b"\0", b"")
                if clue in content and (b"Ontology" in content or path.suffix.lower() == ".obo"):
                    yield path

    def _beside(self, folder: Path) -> list[Path]:
        """The RDF files in the folder and directly below it, the smallest first, within the limits."""
        if folder not in self._neighbours:
            entries = list(islice(_entries(folder), _MAX_ENTRIES))
            below = (entry for inner in entries if not inner.name.startswith(".") for entry in _entries(inner))
            entries += islice(below, _MAX_ENTRIES)
            files = [path for path in entries if path.suffix.lower() in RDF_SUFFIXES and is_file(path)]
            sized = sorted((path.parent != folder, path.stat().st_size, path) for path in files)
            totals = accumulate(size for _, size, _ in sized)
            self._neighbours[folder] = [
                path for (_, _, path), total in zip(sized, totals, strict=True) if total <= _MAX_BYTES
            ]
        return self._neighbours[folder]


def _catalogued(iri: str, folders: list[Path]) -> Iterator[Path]:
    """The files that Protégé's catalogs give for the IRI."""
    from lxml import etree

    for catalog in filter(is_file, (folder / CATALOG for folder in folders)):
        try:
            root = etree.fromstring(catalog.read_bytes(), etree.XMLParser(resolve_entities=False))
        except (OSError, etree.XMLSyntaxError):
            continue
        for entry in root.iter("{*}uri"):
            if iri_key(entry.get("name", "")) == iri_key(iri):
                yield from filter(is_file, [catalog.parent / unquote(entry.get("uri", "").removeprefix("file:"))])


def _mirroring(iri: str, folders: list[Path]) -> Iterator[Path]:
    """The files whose path ends as the IRI does, the longest match first."""
    steps = [step for step in re.split("[/:]", unquote(urlsplit(iri).path)) if step.strip(".")][-8:]
    for start in range(len(steps)):
        for folder in folders:
            yield from filter(is_file, (folder / ("/".join(steps[start:]) + suffix) for suffix in _SUFFIXES))


def _is_file_reference(iri: str, path: Path) -> bool:
    return iri.startswith(("file:", RELATIVE_BASE)) and unquote(iri).endswith("/" + path.name)


def _entries(folder: Path) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from (Path(entry.path) for entry in entries)
