"""What questions need to know of one state of a graph. It is kept as an index, since finding it reads every fact."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from factloom.ontology.hierarchy import Role
from factloom.plans.sparql.layout import Layout
from factloom.plans.vocabulary import Attribute, Class, Relation

_FILE = "overview.json"


@dataclass(frozen=True, kw_only=True)
class Overview:
    classes: list[Class]
    attributes: list[Attribute]
    relations: list[Relation]
    layout: Layout
    samples: dict[str, list[tuple[str, str]]]
    """Each attribute's commonest literals, with their datatypes."""
    labels: dict[str, str]
    """Of all terms, by IRI."""
    roles: dict[str, list[Role]]
    """For each property's IRI, the roles from which it follows."""
    shapes: set[str]
    statements: int


_JSON = TypeAdapter(Overview)


def write_overview(overview: Overview, folder: Path) -> None:
    folder.mkdir()
    (folder / _FILE).write_bytes(_JSON.dump_json(overview))


def read_overview(folder: Path) -> Overview:
    return _JSON.validate_json((folder / _FILE).read_bytes())
