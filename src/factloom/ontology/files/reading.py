"""An ontology file and its imports, as triples that can be stored."""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pyoxigraph import NamedNode, Triple

from factloom.errors import Error
from factloom.files import is_file
from factloom.ontology.axioms.graph import Graph
from factloom.ontology.axioms.inventory import take_inventory
from factloom.ontology.axioms.vocabulary import SUBCLASS_OF, SUBPROPERTY_OF, is_built_in
from factloom.ontology.files.imports import CATALOG, ImportFinder, RdfFile, iri_key, searched_folders
from factloom.ontology.files.nesting import refuse_deep_hierarchy
from factloom.ontology.files.rdf import MAX_TERM_MB, RDF_SUFFIXES, parse_rdf, term_too_long
from factloom.ontology.files.tidying import valid_prefixes

_FORMAT_SUFFIXES = RDF_SUFFIXES | {".json", ".xml", ".trustgraph"}


@dataclass(frozen=True)
class OntologyFile:
    name: str
    """The file's name without the suffixes that tell its format."""
    iri: str | None
    ntriples: str
    """Its triples and those of its imports, sorted. The same file gives the same text."""
    prefixes: dict[str, str]
    notes: tuple[str, ...] = ()
    missing_imports: tuple[str, ...] = ()


@dataclass(frozen=True)
class FileContent:
    """A file that is not on this machine. Its name tells its kind, and is never used as a path."""

    name: str
    content: bytes


def load_ontology(given: Path | FileContent | OntologyFile) -> OntologyFile:
    """A checked ontology, from any form that a user gives it in.

    Only for a path is the disk read. An `OntologyFile` may have come from anywhere, so it is parsed again.
    """
    if isinstance(given, Path):
        return read_ontology(given.expanduser())
    if not (given.name.strip() and given.name.isprintable()):
        raise Error(f"{given.name!r} cannot be an ontology's name. Use printable text.")
    if isinstance(given, FileContent):
        return _assembled(RdfFile(Path(given.name), *parse_rdf(given.content, given.name)), None)
    file = load_ontology(FileContent(f"{given.name}.nt", given.ntriples.encode(errors="replace")))
    try:
        iri = given.iri and NamedNode(given.iri).value
        missing = tuple(NamedNode(each).value for each in given.missing_imports)
    except ValueError as error:
        raise Error(f"{given.name} has an invalid IRI: {error}. Correct it.") from error
    prefixes = valid_prefixes(given.prefixes)
    return replace(given, iri=iri, ntriples=file.ntriples, prefixes=prefixes, missing_imports=missing)


def read_ontology(path: Path) -> OntologyFile:
    """The file, with the imports that are found near it."""
    return _assembled(RdfFile.read(path), ImportFinder())


def _assembled(main: RdfFile, finder: ImportFinder | None) -> OntologyFile:
    path = main.path
    documents, missing = _with_imports(main, finder)
    triples = [triple for document in documents for triple in document.triples]
    graph, ntriples = Graph(triples), as_ntriples(triples)
    refuse_deep_hierarchy(graph.links(SUBCLASS_OF, SUBPROPERTY_OF), str(path))
    if max(map(len, ntriples.encode().split(b"\n"))) >= MAX_TERM_MB * 2**20:
        raise term_too_long(str(path))
    inventory = take_inventory(graph)
    notes = _import_notes(path, missing, finder)
    if not (inventory.classes or inventory.properties or inventory.individuals):
        raise Error(f"{path} has no class, property or individual. {' '.join(notes) or 'Give an OWL ontology.'}")
    return OntologyFile(
        name=_stem(path),
        iri=next(iter(documents[0].iris), None),
        ntriples=ntriples,
        prefixes=_first_prefixes(document.prefixes for document in documents),
        notes=tuple(notes),
        missing_imports=tuple(missing),
    )


def imported_files(path: Path) -> list[Path]:
    """The other files that reading this one needs: its imports, and the catalogs that may name them."""
    documents = _with_imports(RdfFile.read(path), ImportFinder())[0]
    catalogs = {folder / CATALOG for document in documents for folder in searched_folders(document.path)}
    return [document.path.resolve() for document in documents[1:]] + sorted(filter(is_file, catalogs))


def as_ntriples(triples: Iterable[Triple]) -> str:
    return _sorted_lines(f"{triple} ." for triple in triples)


def merged_ntriples(files: Sequence[OntologyFile]) -> str:
    if len(files) == 1:
        return files[0].ntriples
    return _sorted_lines(line for file in files for line in file.ntriples.split("\n") if line)


def merged_prefixes(files: Sequence[OntologyFile]) -> dict[str, str]:
    """Where files disagree on a prefix, the first by name has it."""
    return _first_prefixes(file.prefixes for file in sorted(files, key=lambda file: (file.name, file.ntriples)))


def _with_imports(main: RdfFile, finder: ImportFinder | None) -> tuple[list[RdfFile], list[str]]:
    """The file and all that it imports, directly or not, and the IRIs of the imports that were not found."""
    documents, missing = [main], []
    settled = set(map(iri_key, main.iris))
    for document in documents:  # grows as imports are found
        for iri in document.imports:
            if iri_key(iri) in settled or is_built_in(iri.rstrip("#") + "#"):
                continue
            settled.add(iri_key(iri))
            imported = finder.find(iri, document.path) if finder else None
            if imported is None:
                missing.append(iri)
            elif not any(imported.path.samefile(known.path) for known in documents):
                documents.append(imported)
    present = {iri_key(iri) for document in documents for iri in document.iris}
    return documents, sorted(iri for iri in missing if iri_key(iri) not in present)


def _import_notes(path: Path, missing: list[str], finder: ImportFinder | None) -> list[str]:
    notes = []
    if missing:
        files = "their files" if len(missing) > 1 else "its file"
        advice = f"Put {files} beside it; nothing is downloaded." if finder else f"Add {files} too."
        notes.append(f"{path.name} imports what was not found: {', '.join(missing)}. {advice}")
    return notes + finder.faults if finder else notes


def _stem(path: Path) -> str:
    while path.suffix.lower() in _FORMAT_SUFFIXES:
        path = Path(path.stem)
    return path.name


def _sorted_lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in sorted(set(lines)))


def _first_prefixes(tables: Iterable[dict[str, str]]) -> dict[str, str]:
    return dict(sorted(ChainMap(*tables).items()))
