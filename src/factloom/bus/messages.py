"""Every message, with its topic. docs/workers.md describes them. A field is only ever added, and with a default."""

import json
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, ValidationError
from pydantic_core import to_json

from factloom.errors import Error

# Avro has no type for "any value", so such a field travels as JSON in a string. A sender may also give it plain.
_WRITTEN = PlainSerializer(lambda value: to_json(value, inf_nan_mode="null", fallback=str).decode())
_READ = BeforeValidator(lambda value: json.loads(value or "null") if isinstance(value, str) else value)
JsonText = Annotated[Any, _WRITTEN]
JsonObject = Annotated[dict[str, Any] | None, _READ, _WRITTEN]
Share = Annotated[float, Field(ge=0, le=1)]
Number = Annotated[int, Field(ge=1, lt=2**63)]


class Unreadable(Error):
    """A message does not have its topic's form."""


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)


class Metadata(Part):
    id: str = ""
    """The source's name."""
    collection: str = "default"
    workspace: str = "default"
    submission: str = ""
    """Another program's own label, which the pieces of one file share. Its report has it too."""
    load: Number | None = None
    ticket: Number | None = None
    chunk: Number | None = None


class Fault(Part):
    type: str
    message: str


class Message(Part):
    topic: ClassVar[str]
    delivery: ClassVar[Literal["queue", "log", "notice"]] = "queue"
    """A queue waits for a worker. A log waits for those who have subscribed. A notice reaches who is listening."""

    version: Literal[1] = 1
    metadata: Metadata = Field(default_factory=Metadata)

    def encoded(self) -> bytes:
        return json.dumps(self.model_dump(), separators=(",", ":")).encode()

    @classmethod
    def decoded(cls, body: bytes | str) -> Self:
        try:
            return cls.model_validate(json.loads(body))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"])) or "message"
            advice = " Upgrade the workers." if place == "version" else ""
            raise Unreadable(f"The {place} is not valid for {cls.topic}: {problem['msg']}.{advice}") from None
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"The message is not JSON: {error}.") from None


class DataSubmission(Message):
    topic = "submissions"

    format: str | None = None
    schema_name: str | None = None
    data: str
    """In base64."""
    options: JsonObject = None
    piece: Number = 1
    pieces: Number = 1


class ReadStep(Message):
    """A document has arrived, and the tables and RDF that came with it are in."""

    topic = "read-steps"


class Sentence(Part):
    start: int
    end: int
    paragraph: int
    kind: str


class Chunk(Message):
    topic = "chunks"

    chunk: str
    start: int
    heading: str
    header: str = ""
    sentences: list[Sentence]


class Triple(Part):
    subject: str
    predicate: str
    object: str | bool | int | float
    datatype: Literal["decimal", "date", "datetime", "time"] | None = None
    subject_type: str | None = None
    object_type: str | None = None
    quote: str | None = None
    confidence: Share = 1
    doubt: str | None = None


class Triples(Message):
    """Candidates for the gate: of one chunk under its `key`, or of the `text` that another program has read."""

    topic = "triples"

    triples: list[Triple]
    text: str = ""
    key: str = ""


class Place(Part):
    confidence: Share
    start: int
    end: int


class ExtractedRows(Message):
    """Of one chunk, with a `key` and a place for each row, or of the `source_span` that another program has read."""

    topic = "rows"

    schema_name: str
    values: list[dict[str, str | bool | None]]
    confidence: Share = 1
    source_span: str = ""
    places: list[Place] = []
    key: str = ""


class WriteStep(Message):
    """Something of a load may be ready to be written."""

    topic = "write-steps"


class Verdict(Part):
    item: str
    reason: str


class LoadReport(Message):
    """What became of another program's submission."""

    topic, delivery = "reports", "log"

    accepted: int = 0
    held: list[Verdict] = []
    rejected: list[Verdict] = []
    failed: list[Verdict] = []
    error: Fault | None = None


class EmbedStep(Message):
    """A load is complete, so the collection may have texts with no vector."""

    topic = "embed-steps"


class Context(Part):
    entity: str
    """The IRI of an entity or a term. It is empty for the value of a row."""
    context: str
    index_value: list[str | None]


class EntityContexts(Message):
    topic = "entity-contexts"

    schema_name: str | None = None
    index_name: str
    entities: list[Context]


class Embedding(Part):
    index_name: str
    index_value: list[str | None] = []
    text: str
    vector: list[Annotated[float, Field(allow_inf_nan=False)]]


class RowEmbeddings(Message):
    topic = "row-embeddings"

    schema_name: str | None = None
    model: str
    embeddings: list[Embedding]


class ConfigChange(Message):
    """It holds no values, as the record has them."""

    topic, delivery = "config-changes", "notice"

    changes: list[str] = []


class Presence(Message):
    topic, delivery = "workers", "notice"

    stages: list[str]
