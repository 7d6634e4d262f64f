"""A file of examples: a text and its facts on each line."""

from collections import Counter
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from factloom.errors import Error
from factloom.facts.examples import Example
from factloom.facts.readings import Refusal, properties
from factloom.json_lines import read_lines
from factloom.ontology.hierarchy import Ontology

LONGEST_TEXT = 20_000
_LINE = '{"text": "Tern calls at Oda.", "triples": [["Tern", "calls at", "Oda"]]}'


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    text: str = Field(min_length=1, max_length=LONGEST_TEXT)
    triples: tuple[tuple[str, str, str], ...]


def read_examples(path: Path, ontology: Ontology) -> tuple[list[Example], list[str]]:
    """The examples, and notes on the facts that were left out."""
    if not ontology.properties:
        raise Error("Examples need an ontology with properties. Add one with `factloom ontology add FILE`.")
    examples, unknown = [], Counter[str]()
    for _, line in read_lines(path, _Line, _LINE):
        triples = []
        for subject, name, object in line.triples:
            try:
                triples.append((_plain(subject), properties(ontology, name)[0].iri, _plain(object)))
            except Refusal as refusal:
                unknown[str(refusal)] += 1
        if triples or not line.triples:
            examples.append(Example(line.text, tuple(triples), path.name))
    if not examples:
        raise Error(f"{path} has no examples: {next(iter(unknown), f'write one a line, like {_LINE}')}")
    return examples, [f"Facts left out ({number:,}): {reason}" for reason, number in unknown.most_common(20)]


def _plain(name: str) -> str:
    """Names are often copied from IRIs, and values from Turtle."""
    return name.replace("_", " ").strip('" ')
