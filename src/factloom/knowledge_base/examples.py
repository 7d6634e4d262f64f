"""The methods for the examples that extractors learn from."""

from pathlib import Path

from factloom.errors import Error, did_you_mean
from factloom.facts.examples import Example
from factloom.knowledge_base.core import Core, PathLike
from factloom.review.example_files import read_examples
from factloom.review.results import ExampleSet


class ExampleMethods(Core):
    def add_examples(self, path: PathLike) -> ExampleSet:
        """Load texts with their facts from a JSON Lines file, for the extractors to learn from.

        They replace those that an earlier file with the same name gave.
        """
        file = Path(path).expanduser()
        examples, notes = read_examples(file, self._record.ontology())
        with self._publisher.change():
            self._record.examples.replace(file.name, examples)
        return ExampleSet(file.name, len(examples), sum(len(example.triples) for example in examples), notes)

    def examples(self) -> list[Example]:
        """List the extractors' examples: those loaded from files, and the sentences whose facts have been reviewed."""
        return list(self._record.examples.current().all)

    def remove_examples(self, name: str) -> None:
        """Forget the examples of the file with this name."""
        with self._database.writing():
            if name not in (names := self._record.examples.files()):
                hint = did_you_mean(name, names) or " `factloom examples list` shows the files."
                raise Error(f"No examples were loaded from {name!r}.{hint}")
            self._record.examples.replace(name, ())
        self._database.scrub()
