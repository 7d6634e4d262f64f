"""What the rules that check an ontology look at, and what they report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from factloom.ontology.axioms.expressions import Expressions
from factloom.ontology.axioms.graph import Graph
from factloom.ontology.files.reading import OntologyFile
from factloom.ontology.hierarchy import Ontology


@dataclass(frozen=True)
class Problem:
    severity: Literal["error", "warning"]
    kind: str
    term: str
    """The IRI of the term or import concerned."""
    message: str


@dataclass(frozen=True)
class Case:
    files: Sequence[OntologyFile]
    graph: Graph
    expressions: Expressions
    ontology: Ontology
