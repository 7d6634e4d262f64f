"""A knowledge base for a trial, which leaves the user's own alone."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from factloom.knowledge_base import KnowledgeBase
from factloom.progress import Progress


@contextmanager
def scratch_knowledge_base(settings: Mapping[str, Any], progress: Progress | None = None) -> Iterator[KnowledgeBase]:
    """Open a temporary one, with its own record and no workers. What it puts in other stores is purged at the end."""
    name = f"trial-{secrets.token_hex(6)}"
    isolated = {**settings, "record_url": "", "pulsar_url": ""}
    with TemporaryDirectory() as home, KnowledgeBase(Path(home), name, progress, isolated) as kb:
        try:
            yield kb
        finally:
            if kb.collections():
                kb.remove_collection(name)
