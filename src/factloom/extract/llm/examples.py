"""The few examples that a chunk's prompt shows."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from factloom.documents.chunks import Chunk
from factloom.extract.llm.vocabulary import Vocabulary
from factloom.facts.examples import Example

MOST_EXAMPLES = 3
_LONGEST_TEXT = 2000
_WORD = regex.compile(r"\p{Han}|\p{L}{2,}")


@dataclass(frozen=True)
class ShownExample:
    text: str
    facts: str
    """JSON, with the ids that the prompt gives the properties."""


def most_like(chunk: Chunk, examples: Sequence[Example]) -> list[Example]:
    """The examples that share most words with the chunk. Rare words count most."""
    usable = [(example, _words(example.text)) for example in examples if len(example.text) <= _LONGEST_TEXT]
    wanted = _words(chunk.text)
    counts = Counter(word for _, words in usable for word in words & wanted)

    def likeness(words: frozenset[str]) -> float:
        return math.fsum(math.log(1 + len(usable) / counts[word]) for word in words & wanted) / math.sqrt(len(words))

    scored = [(likeness(words), example) for example, words in usable if not words.isdisjoint(wanted)]
    ranked = sorted(scored, key=lambda pair: (-pair[0], pair[1].text, pair[1].triples))
    return list({example.text: example for _, example in ranked}.values())[:MOST_EXAMPLES]


def shown_examples(examples: Sequence[Example], vocabulary: Vocabulary) -> list[ShownExample]:
    ids = {iri: id for id, iri in vocabulary.property_iris.items()}
    shown = []
    for example in examples:
        facts = [{"s": s, "p": ids[iri], "o": o} for s, iri, o in example.triples if iri in ids]
        if facts or not example.triples:
            shown.append(ShownExample(" ".join(example.text.split()), json.dumps(facts, ensure_ascii=False)))
    return shown


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))
