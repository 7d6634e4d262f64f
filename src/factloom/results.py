"""What the knowledge base's methods return."""

from dataclasses import dataclass, field
from typing import Any, Literal

LISTED_REFUSALS = 1000


@dataclass(frozen=True, slots=True)
class Resource:
    """An entity, or a term of the ontology."""

    iri: str
    label: str
    types: tuple[str, ...] = ()
    """The IRIs of an entity's most specific classes."""


@dataclass(frozen=True, slots=True)
class Constant:
    """A literal. `label` is its canonical spelling, and `value` the Python number, date or text."""

    label: str
    value: Any
    datatype: str


@dataclass(frozen=True, slots=True)
class Evidence:
    """The words that support a fact: `quote` is the characters from `start` to `end` of the source's stored text."""

    source: str
    start: int
    end: int
    quote: str
    page: int | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Fact:
    """A statement, with the gate's verdict on it and the quotes that support it."""

    id: str
    subject: Resource
    predicate: Resource
    object: Resource | Constant
    status: Literal["accepted", "held", "rejected", "unchecked"]
    reason: str
    confidence: float
    evidence: list[Evidence]
    repaired: bool = False
    disputed: bool = False
    """A source gives another value, which is waiting for review."""
    rivals: list["Fact"] = field(default_factory=list)
    """For a fact held in a conflict: the accepted facts that it lost to, with their own evidence."""

    def __str__(self) -> str:
        return f"{self.subject.label} | {self.predicate.label} | {self.object.label}"


@dataclass(frozen=True, slots=True)
class Rejection:
    """A candidate that the gate refused, as its extractor wrote it."""

    source: str
    subject: str
    predicate: str
    object: str
    reason: str


@dataclass(frozen=True, slots=True)
class RefusedRow:
    """A row that could not be loaded, as it was written. A malformed one can have more cells than there are columns."""

    source: str
    schema: str
    line: int
    reason: str
    columns: tuple[str, ...]
    cells: tuple[str | None, ...]


@dataclass(frozen=True, slots=True)
class Row:
    """A row that was not stored. One from a text has a confidence, and in `source_span` the words that gave it."""

    schema: str
    values: dict[str, Any]
    line: int
    confidence: float | None = None
    source_span: str | None = None


@dataclass(frozen=True, slots=True)
class LoadedTable:
    """How many rows the sources of one `add` give to a table, and how many of theirs were refused."""

    schema: str
    accepted: int
    refused: int


@dataclass(frozen=True, slots=True)
class Failure:
    """A source, or one chunk of it, that could not be done. Chunks count from 1."""

    source: str
    reason: str
    chunk: int | None = None


@dataclass(frozen=True, slots=True)
class Violation:
    """Loaded data that breaks the ontology, or a required property that is missing. Nothing is removed for it."""

    subject: Resource
    reason: str


@dataclass
class Report:
    """What `add` did. The counts and lists of facts cover every source named, changed or not."""

    accepted: int = 0
    """Facts and rows together."""
    held: list[Fact] = field(default_factory=list)
    rejected: list[Rejection | RefusedRow] = field(default_factory=list)
    """Of refused rows it lists the first LISTED_REFUSALS. `KnowledgeBase.refused` gives them all."""
    tables: list[LoadedTable] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    unchecked: int = 0
    added: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    tokens: int = 0
    notes: list[str] = field(default_factory=list)
    sample: list[Fact] = field(default_factory=list)
    """The facts that a trial run would have accepted."""
    sample_rows: list[Row] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Source:
    """A document, table or RDF file that has been added, and how much it gives."""

    name: str
    kind: str
    extractor: str
    accepted: int
    """Facts, or rows if it gives those."""
    held: int
    refused: int
    complete: bool
    added: str


@dataclass(frozen=True, slots=True)
class OntologyInfo:
    """An ontology's current version, and how many terms it has."""

    name: str
    version: int
    iri: str | None
    classes: int
    properties: int
    individuals: int
    notes: list[str]


@dataclass(frozen=True, slots=True)
class QueryResult:
    """Rows of plain values, with an IRI as text. If it is `truncated`, there are more rows than these."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class WrittenResult:
    """The result of a query in a standard format, which keeps the kind, datatype and language of each term."""

    media_type: str
    text: str
    truncated: bool = False
