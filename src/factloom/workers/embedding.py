"""The `embed` and `vectors` stages. Nothing waits for them, and search goes by spelling until they have caught up."""

from collections.abc import Iterable, Iterator

import numpy as np

from factloom.bus.messages import Context, Embedding, EmbedStep, EntityContexts, RowEmbeddings
from factloom.bus.stages import Stages
from factloom.errors import Error
from factloom.models.embedder import open_embedder, unit_rows
from factloom.search.segments import Entry
from factloom.search.spelling import MOST_CHARACTERS

# These keep a message well under the broker's usual limit of 5 MB.
_TEXTS = 512
_CHARACTERS = 100_000
_NUMBERS = 100_000


def find_unembedded(stages: Stages, message: EmbedStep, sent: str) -> None:
    """Send out the texts that have no vector. One look serves every load that has ended since the last."""
    record = stages.record
    # The writer sends this message just before it marks the load as closed, and holds the lock until then.
    with stages.write_lock(), record.database.reading():
        loads = record.loads.closed()
    if not loads:
        return
    for (schema, name), corpus in stages.finder().embedded().items():
        for batch in _batches(stages.finder().indexes.unembedded(corpus, None)):
            entities = [
                Context(entity="" if schema else key, context=text, index_value=list(corpus.values(text, key)))
                for text, key in batch
            ]
            stages.broker.send(
                EntityContexts(metadata=stages.about(None), schema_name=schema, index_name=name, entities=entities)
            )
    with record.database.writing():
        for load in loads:
            record.loads.move(load, "closed", "embedding")


def embed(stages: Stages, message: EntityContexts, sent: str) -> None:
    """Send on a vector for each text. Those that have been embedded or removed meanwhile are passed over."""
    corpus = stages.finder().embedded().get((message.schema_name, message.index_name))
    values = {entity.context: entity.index_value for entity in message.entities}
    texts = [entry.text for entry in stages.finder().indexes.unembedded(corpus, list(values))] if corpus else []
    embedder = open_embedder(stages.rows.settings)
    vectors = embedder.embed([text[:MOST_CHARACTERS] for text in texts])
    embeddings = [
        Embedding(index_name=message.index_name, index_value=values[text], text=text, vector=vector.tolist())
        for text, vector in zip(texts, vectors, strict=True)
    ]
    size = _NUMBERS // max(vectors.shape[1], 1)
    for start in range(0, len(embeddings), size):
        part = embeddings[start : start + size]
        stages.broker.send(
            RowEmbeddings(
                metadata=message.metadata, schema_name=message.schema_name, model=embedder.name, embeddings=part
            )
        )


def store_vectors(stages: Stages, message: RowEmbeddings, sent: str) -> None:
    if len({len(embedding.vector) for embedding in message.embeddings}) > 1:
        raise Error("The vectors of one message must be of one length.")
    corpora = stages.finder().embedded()
    for name in {embedding.index_name for embedding in message.embeddings}:
        of_index = [embedding for embedding in message.embeddings if embedding.index_name == name and embedding.vector]
        if of_index and (corpus := corpora.get((message.schema_name, name))):
            vectors = unit_rows(np.array([embedding.vector for embedding in of_index], np.float32))
            stages.finder().indexes.put(corpus, message.model, [embedding.text for embedding in of_index], vectors)


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """A text too long for a message is left to `factloom index`."""
    batch, characters = list[Entry](), 0
    for entry in (entry for entry in entries if len(entry.text) <= _CHARACTERS):
        batch.append(entry)
        characters += len(entry.text)
        if len(batch) == _TEXTS or characters > _CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
