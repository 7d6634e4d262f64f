"""A gold folder: an ontology, texts with the facts that they state, and perhaps other systems' recorded replies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from factloom.errors import Error
from factloom.evaluation.common import files_in
from factloom.evaluation.metrics import Triple
from factloom.json_lines import read_lines

_LINE = '{"id": "1", "text": "Tern calls at Oda.", "triples": [["Tern", "calls at", "Oda"]]}'


@dataclass(frozen=True)
class Case:
    id: str
    text: str
    triples: tuple[Triple, ...]
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other names for the things in `triples`."""


@dataclass(frozen=True)
class Gold:
    name: str
    ontology: Path
    cases: tuple[Case, ...]
    replies: Mapping[str, Mapping[str, tuple[Triple, ...]]]
    """What each replies-NAME.jsonl holds, by NAME and then by case id. A case may be missing."""
    examples: Path | None = None


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Entity(_Line):
    name: str
    aliases: tuple[str, ...] = ()


class _CaseLine(_Line):
    id: str | None = None
    text: str
    triples: tuple[Triple, ...]
    entities: tuple[_Entity, ...] = ()


class _ReplyLine(_Line):
    id: str
    triples: tuple[Triple, ...]


def read_gold(folder: Path) -> Gold:
    if not folder.is_dir():
        raise Error(f"{folder} is not a folder. Name one that holds cases.jsonl and an ontology such as ontology.ttl.")
    files = files_in(folder)
    # Beside a real ontology, ontology.json tends to be some tool's own description of it.
    ontologies = sorted((name for name in files if name.startswith("ontology.")), key=lambda n: n.endswith(".json"))
    if not ontologies:
        raise Error(f"{folder} has no ontology. Put it there as ontology.ttl, ontology.owl or the like.")
    if "cases.jsonl" not in files:
        raise Error(f"{folder} has no cases.jsonl. Write one case a line, like {_LINE}")
    replies = {
        name.removeprefix("replies-").removesuffix(".jsonl"): {
            reply.id: reply.triples for _, reply in read_lines(path, _ReplyLine, _LINE)
        }
        for name, path in files.items()
        if name.startswith("replies-") and name.endswith(".jsonl")
    }
    examples = files.get("train.jsonl")
    return Gold(folder.resolve().name, files[ontologies[0]], _cases(files["cases.jsonl"]), replies, examples)


def _cases(path: Path) -> tuple[Case, ...]:
    cases: dict[str, Case] = {}
    for number, line in read_lines(path, _CaseLine, _LINE):
        case_id = line.id or str(number)
        if case_id in cases:
            raise Error(f"{path}, line {number}: the id {case_id!r} is used twice. Give each case its own.")
        aliases: dict[str, tuple[str, ...]] = {}
        for entity in line.entities:
            aliases[entity.name] = aliases.get(entity.name, ()) + entity.aliases
        cases[case_id] = Case(case_id, line.text, line.triples, aliases)
    if not cases:
        raise Error(f"{path} has no cases. Write one a line, like {_LINE}")
    return tuple(cases.values())
