"""The service `structured-diag`, and the two prompts of the loader. No language model is asked."""

import json
from typing import Any

from pydantic import Field

from factloom.errors import Error
from factloom.server.trustgraph import config
from factloom.server.trustgraph.following import SCHEMA
from factloom.server.trustgraph.samples import Format, best_fit, descriptor, fit, fitting, format_of, read_sample
from factloom.server.trustgraph.wire import Message, Reply, parse
from factloom.server.trustgraph.workspace import Workspace


class Diagnosis(Message):
    operation: str
    sample: str
    type: Format | None = None
    schema_name: str = ""


class Prompt(Message):
    id: str
    variables: dict[str, Any] = Field(default_factory=dict)


class Variables(Message):
    schemas: list[dict[str, Any]]
    question: str = ""
    sample: str = ""


def detect_type(workspace: Workspace, asked: Diagnosis) -> Reply:
    """The confidence is 1 if a record with several fields can be read in that format."""
    format = format_of(asked.sample)
    try:
        sample = read_sample(asked.sample, format)
    except Error:
        return {"operation": asked.operation, "detected-type": format, "confidence": 0.0}
    metadata = {"csv_options": json.dumps(sample.options)} if format == "csv" else {}
    confidence = 1.0 if len(sample.columns) > 1 else 0.5
    return {"operation": asked.operation, "detected-type": format, "confidence": confidence, "metadata": metadata}


def diagnose(workspace: Workspace, asked: Diagnosis) -> Reply:
    sample = read_sample(asked.sample, asked.type)
    if asked.schema_name:
        found = fit(sample, config.schema_named(workspace, asked.schema_name))
    else:
        found = best_fit(sample, config.schemas(workspace).values())
    return {
        "operation": asked.operation,
        "detected-type": sample.format,
        "descriptor": descriptor(sample, found),
        "confidence": found.share,
        "metadata": {"schema_name": found.schema, "type": sample.format},
    }


def select_schema(workspace: Workspace, asked: Diagnosis) -> Reply:
    fits = fitting(read_sample(asked.sample, asked.type), config.schemas(workspace).values())
    confidence = fits[0].share if fits else 0.0
    return {"operation": asked.operation, "schema-matches": [found.schema for found in fits], "confidence": confidence}


def prompt(workspace: Workspace, asked: Prompt) -> Reply:
    """If no schema fits, that is an error: given an empty list, the loader would take the first schema there is."""
    if asked.id not in ("schema-selection", "diagnose-structured-data"):
        raise Error(f"There is no prompt {asked.id!r}. The prompts are schema-selection and diagnose-structured-data.")
    given = parse(Variables, asked.variables, "variables")
    sample = read_sample(given.sample or given.question)
    # The loader sends the schemas' values, and then looks the answer up by key.
    values = config.values(workspace, SCHEMA)
    keys = [key for key, value in values.items() if json.loads(value) in given.schemas]
    names = keys or [str(schema.get("name")) for schema in given.schemas]
    offered = [schema for key, schema in config.schemas(workspace).items() if key in names]
    answer: object
    if asked.id == "schema-selection":
        answer = [found.schema for found in fitting(sample, offered) or [best_fit(sample, offered)]]
    elif len(offered) > 1 and len(given.schemas) == 1:
        raise Error(f"The schemas {', '.join(keys)} are the same. Give each its own name, or write the descriptor.")
    else:
        answer = descriptor(sample, fit(sample, offered[0]) if len(offered) == 1 else best_fit(sample, offered))
    return {"object": json.dumps(answer), "end_of_stream": True}
