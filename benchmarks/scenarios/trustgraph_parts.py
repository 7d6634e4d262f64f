"""TrustGraph's processors, called directly. No broker stands between them, which favours them."""

import asyncio
import logging
from functools import cache
from types import SimpleNamespace
from unittest.mock import MagicMock

logging.disable(logging.WARNING)
run = asyncio.new_event_loop().run_until_complete


def processor(module):
    from trustgraph.base import async_processor, metrics

    async_processor.get_async_pubsub = metrics.ProcessorMetrics = MagicMock()
    return module.Processor(id=module.__name__)


def message(value):
    return SimpleNamespace(value=lambda: value)


@cache
def fastembed(folder: str):
    """TrustGraph's default model, which is also ours."""
    from fastembed import TextEmbedding

    return TextEmbedding("sentence-transformers/all-MiniLM-L6-v2", specific_model_path=folder, local_files_only=True)


class OntoRag:
    """The extractor, in a flow whose other services are this object. `reply(text)` stands for the prompt service."""

    workspace = "default"

    def __init__(self, job, reply=None) -> None:
        from trustgraph.extract.kg.ontology import extract

        self.extractor, self.triples, self._reply = processor(extract), [], reply
        self._job, self._embedder = job, fastembed(job.services["embedder"])

    def add_ontology(self) -> None:
        stored = {"ontology": {"ferries": (self._job.inputs / "ontology.json").read_text(encoding="utf-8")}}
        run(self.extractor.on_ontology_config(self.workspace, stored, 1))
        run(self.extractor.initialize_flow_components(self))

    def select(self, text: str) -> None:
        segments = self.extractor.text_processor.process_chunk(text, extract_phrases=True)
        assert run(self.extractor.flow_components[id(self)]["selector"].select_ontology_subset(segments))

    def extract(self, text: str) -> None:
        from trustgraph.schema import Chunk, Metadata

        run(self.extractor.on_message(message(Chunk(Metadata(id="urn:chunk"), text.encode())), None, self))

    def __call__(self, service: str) -> "OntoRag":
        return self

    async def embed(self, texts):
        return [vector.tolist() for vector in self._embedder.embed(texts)]

    async def prompt(self, id, variables):
        return SimpleNamespace(objects=self._reply(variables["text"]))

    async def send(self, sent) -> None:
        self.triples += getattr(sent, "triples", [])
