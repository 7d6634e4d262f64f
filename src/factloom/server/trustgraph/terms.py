"""RDF terms, to and from TrustGraph's JSON."""

from hashlib import sha256
from typing import Literal as OneOf

from pydantic import model_validator
from pyoxigraph import BlankNode, Literal, NamedNode

from factloom.errors import Error
from factloom.namespaces import XSD
from factloom.ontology.files.tidying import mend_iri
from factloom.server.trustgraph.wire import Message, Reply


class Term(Message):
    """`t` is its kind: an IRI `i`, a literal `v` with datatype `dt` or language `ln`, a blank node `d`, or a triple."""

    t: OneOf["i", "l", "b", "t"]
    i: str = ""
    v: str = ""
    dt: str = ""
    ln: str = ""
    d: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: object) -> object:
        """The asynchronous client sends terms as bare text."""
        if not isinstance(data, str):
            return data
        return {"t": "i", "i": data} if data.startswith(("http://", "https://", "urn:")) else {"t": "l", "v": data}

    def node(self) -> NamedNode | BlankNode | Literal:
        if self.t == "t":
            raise Error("A statement about a statement (RDF-star) is not supported.")
        try:
            if self.t == "l" and self.ln:
                return Literal(self.v, language=self.ln)
            if self.t == "l":
                return Literal(self.v, datatype=NamedNode(self.dt or XSD + "string"))
            # The loaders send a blank node as an IRI that has no scheme.
            if self.t == "b" or ":" not in self.i:
                return BlankNode(sha256((self.d or self.i).encode()).hexdigest()[:32])
            return mend_iri(self.i)
        except ValueError as error:
            raise Error(f"{self.i or self.v!r:.80} is not a valid RDF term: {error}.") from None

    def iri(self) -> NamedNode:
        try:
            return mend_iri(self.i or self.v)
        except ValueError as error:
            raise Error(f"{self.i or self.v!r:.80} is not an IRI: {error}.") from None


def written(term: object) -> Reply | None:
    match term:
        case NamedNode():
            return {"t": "i", "i": term.value}
        case BlankNode():
            return {"t": "b", "d": term.value}
        case Literal() if term.language:
            return {"t": "l", "v": term.value, "ln": term.language}
        case Literal() if term.datatype.value != XSD + "string":
            return {"t": "l", "v": term.value, "dt": term.datatype.value}
        case Literal():
            return {"t": "l", "v": term.value}
    return None
