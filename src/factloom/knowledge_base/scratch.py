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
    """It has a record of its own and no workers. What it puts in other stores is purged at the end."""
    own, name = {**settings, "record_url": "", "pulsar_url": ""}, f"trial-{secrets.token_hex(6)}"
    with TemporaryDirectory() as home, KnowledgeBase(Path(home), name, progress, own) as kb:
        try:
            yield kb
        finally:
            if kb.collections():
                kb.remove_collection(name)
