"""The facade's methods that are served. The routes, the OpenAPI document and the remote client all follow this list."""

import inspect
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from factloom.knowledge_base import KnowledgeBase
from factloom.stores.record.access import Role

Passing = Literal["value", "file", "output", "text"]
"""How an argument travels: as JSON, as a file's content, or back to the caller as a file or as pieces of text."""


@dataclass(frozen=True)
class Operation:
    name: str
    role: Role
    names: tuple[str, ...] = ()
    """The parameters that take a stored thing's name as well as a file. Text is always a name."""
    imports: bool = False
    """Its files are ontologies, and travel with those that they import."""

    @cached_property
    def signature(self) -> inspect.Signature:
        """The method's, without `self`."""
        whole = inspect.signature(getattr(KnowledgeBase, self.name))
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    @cached_property
    def passing(self) -> dict[str, Passing]:
        return {name: _passing(parameter) for name, parameter in self.signature.parameters.items()}

    @cached_property
    def gives_file(self) -> bool:
        return "output" in self.passing.values()


def _passing(parameter: inspect.Parameter) -> Passing:
    """A server opens no path that a client gives, so a file's content is sent. A `source` is only a stored name."""
    if parameter.name == "on_text":
        return "text"
    if parameter.name == "source" or "PathLike" not in str(parameter.annotation):
        return "value"
    return "output" if parameter.name == "to" else "file"


_LIST = [
    Operation("add_ontology", "write", imports=True),
    Operation("ontologies", "read"),
    Operation("ontology", "read", names=("name",), imports=True),
    Operation("ontology_terms", "read", names=("name",), imports=True),
    Operation("check_ontology", "read", names=("name",), imports=True),
    Operation("export_ontology", "read", names=("name",), imports=True),
    Operation("remove_ontology", "write"),
    Operation("ontology_versions", "read"),
    Operation("roll_back_ontology", "write"),
    Operation("diff_ontology", "read", names=("old", "new"), imports=True),
    Operation("merge_ontologies", "read", names=("ontologies",), imports=True),
    Operation("preview_ontology", "write", imports=True),
    Operation("preview_roll_back", "write"),
    Operation("preview_ontology_removal", "write"),
    Operation("suggest_ontology", "read"),
    Operation("draft_ontology", "write"),
    Operation("select", "read"),
    Operation("add_schema", "write"),
    Operation("schemas", "read"),
    Operation("schema", "read"),
    Operation("row_counts", "read"),
    Operation("infer_schema", "read"),
    Operation("remove_schema", "write"),
    Operation("refused", "read"),
    Operation("add_text", "write"),
    Operation("extract", "read"),
    Operation("extract_rows", "read"),
    Operation("sources", "read"),
    Operation("source_digests", "read"),
    Operation("source_text", "read"),
    Operation("remove", "write"),
    Operation("refresh", "write"),
    Operation("facts", "read"),
    Operation("violations", "read"),
    Operation("review", "read"),
    Operation("review_queue", "read"),
    Operation("review_counts", "read"),
    Operation("coverage", "read"),
    Operation("correct", "write"),
    Operation("merge", "write"),
    Operation("unmerge", "write"),
    Operation("accept", "write"),
    Operation("reject", "write"),
    Operation("decide_all", "write"),
    Operation("explain", "read"),
    Operation("add_examples", "write"),
    Operation("examples", "read"),
    Operation("remove_examples", "write"),
    Operation("sparql", "read"),
    Operation("cypher", "read"),
    Operation("sparql_text", "read"),
    Operation("export", "read"),
    Operation("graphql", "read"),
    Operation("graphql_schema", "read"),
    Operation("find", "read"),
    Operation("find_all", "read"),
    Operation("embed", "read"),
    Operation("ask", "read"),
    Operation("ask_all", "read"),
    Operation("translate", "read"),
    Operation("approve", "write"),
    Operation("unapprove", "write"),
    Operation("neighbourhood", "read"),
    Operation("rows", "read"),
    Operation("passage", "read"),
    Operation("collections", "read"),
    Operation("remove_collection", "admin"),
    Operation("vocabulary", "read"),
    Operation("status", "read"),
    Operation("backup", "admin"),
    Operation("restore", "admin"),
    Operation("create_token", "admin"),
    Operation("tokens", "admin"),
    Operation("revoke_token", "admin"),
    Operation("audit_log", "admin"),
    Operation("configuration", "read"),
    Operation("configure", "admin"),
]
OPERATIONS = {operation.name: operation for operation in _LIST}

UNLISTED = {
    "check_schemas": "TrustGraph's config service uses it.",
    "try_graphql": "TrustGraph's rows service uses it.",
    "add": "It is served as a job, at /v1/jobs.",
    "backup_home": "It reads every workspace, so run it on the server's machine.",
    "restore_home": "It writes every workspace, so run it on the server's machine.",
    "close": "The server decides when.",
    "stages": "`factloom worker` uses it.",
}
"""Why each other public method has no route of its own."""
