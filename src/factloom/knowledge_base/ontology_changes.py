"""The methods that compare and merge ontologies, and preview changes to them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from factloom.errors import Error
from factloom.knowledge_base.core import PathLike
from factloom.knowledge_base.ontologies import Content, OntologyMethods, read_file
from factloom.ontology.files.reading import OntologyFile
from factloom.ontology.results import Change, Merged, Preview
from factloom.pipeline.ontology_changes import named_in, put_version


class OntologyChangeMethods(OntologyMethods):
    def diff_ontology(self, old: PathLike | Content, new: PathLike | Content | None = None) -> list[Change]:
        """List what differs in meaning between two ontologies, each a stored one's name or a file.

        With no `new`, "ships" is compared with its previous version, and "ships@2" or a file with the version in use.
        """
        if new is not None:
            return self._diff(self._file(old), self._file(new))
        file = self._file(old)
        with self._database.reading():
            if not isinstance(old, str):
                return self._diff(self._in_use(named_in(self._record, file, "").name), file)
            if old in (file.name, file.iri):
                return self._diff(self._earlier(old, None)[0], file)
            return self._diff(file, self._in_use(file.name))

    def merge_ontologies(
        self, ontologies: Sequence[PathLike | Content], prefer: str | int | None = None, format: str = "turtle"
    ) -> Merged:
        """Merge stored ontologies or files into the text of one file. Nothing is stored.

        If they conflict, only the conflicts are returned, unless `prefer` names the one that wins, or gives its index.
        """
        from factloom.ontology.changes.merging import merge
        from factloom.ontology.files.writing import export_ontology

        if isinstance(ontologies, str) or len(ontologies) < 2:
            raise Error("Merging takes a list of two or more ontologies.")
        files = [self._file(each) for each in ontologies]
        names = [each if isinstance(each, str) else file.name for each, file in zip(ontologies, files, strict=True)]
        names = [f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
        if not (prefer is None or prefer in names or prefer in range(len(names))):
            raise Error(f"{prefer!r} is not one of those being merged. Prefer one of: {', '.join(names)}.")
        files = [replace(file, name=name) for file, name in zip(files, names, strict=True)]
        preferred = names.index(prefer) if isinstance(prefer, str) else prefer
        whole, conflicts = merge(files, preferred or 0, self.settings.language)
        if conflicts and prefer is None:
            return Merged(None, [replace(conflict, settlement="") for conflict in conflicts])
        return Merged(export_ontology([whole], format), conflicts)

    def preview_ontology(self, path: PathLike | Content, name: str | None = None) -> Preview:
        """Show which facts `add_ontology` would retract, hold and admit. Nothing is changed."""
        file, origin = read_file(path, name)
        return self._preview(lambda: file if name else named_in(self._record, file, origin))

    def preview_roll_back(self, name: str, version: int | None = None) -> Preview:
        """Show which facts `roll_back_ontology` would retract, hold and admit. Nothing is changed."""
        return self._preview(lambda: self._earlier(name, version)[0])

    def preview_ontology_removal(self, name: str) -> Preview:
        """Show what `remove_ontology` would do to the facts. Nothing is changed."""
        from factloom.pipeline.preview import tried

        with self._writing("ontology preview"):
            return tried(self._record, self._publisher, lambda: self._withdraw(name), Preview(name, None, []))

    def _preview(self, choose: Callable[[], OntologyFile]) -> Preview:
        from factloom.pipeline.preview import tried

        with self._writing("ontology preview"):
            with self._publisher.change(keep=False):
                file = choose()
                before = [each for each in self._record.ontology_files() if each.name == file.name]
                differs = put_version(self._record, file, "")
                number = self._record.versions.current()[file.name]
            preview = Preview(file.name, number, self._diff(before[0], file) if before and differs else [])
            return tried(self._record, self._publisher, lambda: self._put(file, ""), preview) if differs else preview

    def _diff(self, old: OntologyFile, new: OntologyFile) -> list[Change]:
        from factloom.ontology.changes.diff import diff

        return diff(old, new, self.settings.language)
