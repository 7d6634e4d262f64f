"""Documents in; a checked, cited knowledge graph out. Start with `factloom.open`."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from factloom.errors import Error

if TYPE_CHECKING:
    from factloom.facts.candidates import Candidate
    from factloom.knowledge_base import KnowledgeBase
    from factloom.opening import open
    from factloom.progress import Progress
    from factloom.results import Evidence, Fact, Report

__all__ = ["Candidate", "Error", "Evidence", "Fact", "KnowledgeBase", "Progress", "Report", "open"]

# Unless this is set before it starts, ONNX Runtime reports its use to its makers. The embedder and OCR both run on it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Imported on first use, so that the command line starts at once.
_HOMES = {
    "Candidate": "facts.candidates",
    "KnowledgeBase": "knowledge_base",
    "open": "opening",
    "Progress": "progress",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'factloom' has no attribute {name!r}")
    return getattr(import_module(f"factloom.{_HOMES.get(name, 'results')}"), name)
