"""The one facade. The command line, and every other interface, is a thin layer on it."""

import os
from pathlib import Path
from typing import Any

from factloom.knowledge_base.browsing import BrowsingMethods
from factloom.knowledge_base.collections import CollectionMethods
from factloom.knowledge_base.core import PathLike
from factloom.knowledge_base.graphql import GraphqlMethods
from factloom.knowledge_base.ontology_changes import OntologyChangeMethods
from factloom.knowledge_base.questions import QuestionMethods
from factloom.knowledge_base.sources import SourceMethods
from factloom.knowledge_base.tables import TableMethods
from factloom.progress import Progress


class KnowledgeBase(
    BrowsingMethods,
    OntologyChangeMethods,
    SourceMethods,
    TableMethods,
    QuestionMethods,
    GraphqlMethods,
    CollectionMethods,
):
    """One collection of a knowledge base. Threads can share it, and any number of processes can have it open."""

    def refresh(self, embed_at_most: int | None = None) -> None:
        """Bring the indexes up to date now, and embed what is new. If the embedder fails, that is a note."""
        self._targets()
        self._finder.refresh(embed_at_most)


def open(
    home: PathLike | None = None,
    collection: str = "default",
    *,
    workspace: str = "default",
    progress: Progress | None = None,
    **settings: Any,
) -> KnowledgeBase:
    """Open the knowledge base in a folder, making it if need be. Other keywords are settings."""
    folder = Path(home or os.getenv("FACTLOOM_HOME") or ".factloom")
    return KnowledgeBase(folder, collection, progress, settings, workspace)
