"""The one facade. The command line, and every other interface, is a thin layer on it."""

import os
from pathlib import Path
from typing import Any

from factloom.knowledge_base.collections import CollectionMethods
from factloom.knowledge_base.core import PathLike
from factloom.knowledge_base.graphql import GraphqlMethods
from factloom.knowledge_base.ontologies import OntologyMethods
from factloom.knowledge_base.questions import QuestionMethods
from factloom.knowledge_base.sources import SourceMethods
from factloom.knowledge_base.tables import TableMethods
from factloom.progress import Progress


class KnowledgeBase(OntologyMethods, SourceMethods, TableMethods, QuestionMethods, GraphqlMethods, CollectionMethods):
    """One collection of a knowledge base. Threads can share it, and any number of processes can have it open."""

    def refresh(self) -> None:
        """Bring the indexes up to date now, which the next query would otherwise do."""
        self._targets()
        self._refresh_search()


def open(
    home: PathLike | None = None, collection: str = "default", *, progress: Progress | None = None, **settings: Any
) -> KnowledgeBase:
    """Open the knowledge base in a folder, making it if need be. Other keywords are settings."""
    return KnowledgeBase(Path(home or os.getenv("FACTLOOM_HOME") or ".factloom"), collection, progress, settings)
