"""Fuzzy values. The peer is TrustGraph's method, embeddings alone, with FAISS in memory for its Qdrant server."""

import json
from itertools import groupby
from pathlib import Path

from benchmarks.scenarios import made_up

TITLE, SIZES = "{} distinct addresses", (100, 2000, 20_000)
PEER, ENGINE = "fastembed", "ONNX Runtime"
INDEX, FIND = "Load, embed and index values", "Find a misspelt value"
SCHEMA = {"name": "places", "fields": [{"name": "address", "indexed": True}]}


def settings(services):
    return {}


def addresses(job):
    chance = job.chance()

    def address(name):
        words = [chance.choice(made_up.KINDS), chance.choice(made_up.NOUNS)][: chance.randrange(3)]
        return " ".join(
            [str(chance.randrange(1, 999)), *words, name, chance.choice(["Street", "Road", "Lane"])]
        ).title()

    return [address(name) for name in made_up.names(chance, job.size)]


def misspelt(address):
    return f"{address[:-8]}{address[-7:]}".lower()


def write(job):
    (job.inputs / "places.json").write_text(json.dumps(SCHEMA))
    (job.inputs / "places.csv").write_text("\n".join(["address", *addresses(job)]))


def ours(kb, job):
    def index():
        kb.add(job.inputs / "places.csv", schema="places")
        kb.refresh()

    values = addresses(job)
    kb.add_schema(job.inputs / "places.json")
    job.once(INDEX, index)
    job.often(FIND, lambda turn: kb.find(misspelt(values[turn]), "places") and None)


def peer(job):
    import faiss
    import numpy

    from benchmarks.scenarios.trustgraph_parts import fastembed

    def embed(texts):
        return numpy.array(list(model.embed(texts)), "float32")

    values, model, index = addresses(job), fastembed(job.services["embedder"]), faiss.IndexFlatIP(384)
    job.once(INDEX, lambda: index.add(embed(values)))
    job.often(FIND, lambda turn: index.search(embed([misspelt(values[turn])]), 10))


def engine(job):
    """The published int8 model, in batches of texts with as many tokens."""
    import numpy
    import onnxruntime
    from tokenizers import Tokenizer

    def embed():
        for _, alike in groupby(sorted((tokenizer.encode(text).ids for text in values), key=len), len):
            texts = numpy.array(list(alike))
            for ids in numpy.array_split(texts, len(texts) // 64 + 1):
                model.run(None, {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": 0 * ids})

    folder, values = Path(job.services["embedder"]), addresses(job)
    model = onnxruntime.InferenceSession(folder / "model_quantized.onnx")
    published = Tokenizer.from_file(str(folder / "tokenizer.json"))
    published.padding = None
    tokenizer = published.compile()
    job.once(INDEX, embed)
