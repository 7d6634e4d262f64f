"""What was proposed for one sentence of a source, and what became of it."""

import re

from factloom.documents.sentences import Sentence, split_sentences
from factloom.errors import Error
from factloom.facts.claims import Proposal
from factloom.names import name_key
from factloom.review.results import Explanation, Proposed
from factloom.stores.citations import Citations
from factloom.stores.record.record import Record
from factloom.stores.record.sources import Edition, StoredSource


def explain(record: Record, source: StoredSource, at: str | int) -> Explanation:
    edition = source.edition
    if edition.kind not in ("document", "unchecked"):
        raise Error(f"No facts were extracted from the sentences of {edition.name}. Name a document.")
    text = record.sources.document(source.id).text
    offset = at if isinstance(at, int) else _offset_of(at, text, edition.name)
    sentence = next((sentence for sentence in split_sentences(text) if sentence.end > offset >= 0), None)
    if sentence is None:
        raise Error(f"{edition.name} has no sentence at offset {offset}. It is {len(text):,} characters long.")
    proposed = []
    for proposal, status, reason, id, start, end in record.claims.outcomes(source.id):
        if (start < sentence.end and sentence.start < end) if id else _concerns(proposal, sentence, text):
            candidate = proposal.candidate
            predicate = record.ontology().label(candidate.predicate) if "/" in candidate.predicate else None
            parts = (candidate.subject, predicate or candidate.predicate, str(candidate.object))
            proposed.append(Proposed(*parts, candidate.confidence, status, reason, id))
    quote = Citations(record).span(source.id, sentence.start, sentence.end)
    return Explanation(quote, edition.extractor, proposed, "" if proposed else _why_nothing(edition))


def _offset_of(words: str, text: str, name: str) -> int:
    found = re.search(r"\s+".join(map(re.escape, words.split())), text, re.IGNORECASE) if words.strip() else None
    if not found:
        raise Error(f"{name} does not have the words {words!r}. Copy a few from the sentence.")
    return found.start()


def _concerns(proposal: Proposal, sentence: Sentence, text: str) -> bool:
    """A refused candidate has no evidence, so it is placed by its quote or, failing that, by its names."""
    start, end = proposal.window or (0, len(text))
    if not start <= sentence.start < end:
        return False
    candidate, said = proposal.candidate, name_key(text[sentence.start : sentence.end])
    quote = name_key(candidate.quote or "")
    if quote and quote in name_key(text[start:end]):
        return quote in said or said in quote
    return any(name and name in said for name in (name_key(candidate.subject), name_key(str(candidate.object))))


def _why_nothing(edition: Edition) -> str:
    if not edition.complete:
        return "Nothing was proposed, but some chunks of this source are not done. Add it again."
    return (
        "The extractor proposed nothing whose evidence is this sentence. If it states a fact, "
        "give the property its wording as a synonym, or load an example like it."
    )
