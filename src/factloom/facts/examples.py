"""Texts with the facts that they are known to state, from which extractors learn."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    triples: tuple[tuple[str, str, str], ...]
    """Each is a subject, a property's IRI and an object."""
    origin: str
    """The name of its file or, if it was `reviewed`, of its source."""
    reviewed: bool = False


@dataclass(frozen=True)
class Examples:
    all: tuple[Example, ...] = ()

    @cached_property
    def digest(self) -> str:
        """Of the loaded ones alone, so that a review decision makes nothing be extracted again."""
        loaded = sorted((example.text, example.triples) for example in self.all if not example.reviewed)
        return sha256(ascii(loaded).encode()).hexdigest()
