"""What an extractor proposes to the gate."""

from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal

from factloom.errors import Error

_OBJECTS = (str, int, float, Decimal, date, time)


@dataclass(frozen=True)
class Candidate:
    """A proposed fact. Terms are named by label, local name or IRI; things by their name in the text.

    The predicate "rdf:type", with a class as the object, says only what kind of thing the subject is.
    """

    subject: str
    predicate: str
    object: str | int | float | bool | Decimal | date | datetime | time
    subject_type: str | None = None
    object_type: str | None = None
    quote: str | None = None
    confidence: float = 1.0
    doubt: str | None = None
    """Why a reviewer should look, if the fact is held. With one, a type outside the domain or range is held too."""

    def __post_init__(self) -> None:
        if not (isinstance(self.subject, str) and isinstance(self.predicate, str)):
            raise Error(f"The subject and predicate of {self!r} must be text.")
        if not isinstance(self.object, _OBJECTS):
            raise Error(f"The object of {self!r} must be text, a number, a date or a time. Give one Candidate a value.")
        for text in (self.subject_type, self.object_type, self.quote, self.doubt):
            if not (text is None or isinstance(text, str)):
                raise Error(f"The types, the quote and the doubt of {self!r} must be text, or None.")
        if not (isinstance(self.confidence, (int, float)) and 0 <= self.confidence <= 1):
            raise Error(f"The confidence of {self!r} must be a number from 0 to 1.")
        # JSON can hold half of a character, which cannot be stored. In a source's text it also becomes "?".
        for name, text in vars(self).items():
            if isinstance(text, str) and not text.isascii():
                object.__setattr__(self, name, text.encode(errors="replace").decode())
