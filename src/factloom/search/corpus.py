"""What an index is made from."""

from collections.abc import Collection, Iterable
from typing import NamedTuple, Protocol

from factloom.search.segments import Entry

# What a match is of: a value for each field of an index, or an IRI.
Values = tuple[str | None, ...]


class Update(NamedTuple):
    state: str
    bookmark: str
    """Where the next update is to go on from."""
    entries: Iterable[Entry]
    afresh: bool = True
    """The entries are all that there are. Otherwise they are added to the index."""
    dropped: Collection[str] = ()
    """The keys whose earlier entries go."""


class Corpus(Protocol):
    @property
    def name(self) -> str:
        """Unique in the collection, and fit for a folder's name."""

    @property
    def schema(self) -> str | None: ...

    @property
    def index_name(self) -> str: ...

    @property
    def prose(self) -> bool:
        """Its texts describe things rather than name them, so a query need only match a part of one."""

    @property
    def inferred(self) -> bool:
        """No user asked for its index."""

    def values(self, text: str, key: str) -> Values: ...

    def state(self) -> str:
        """Changes whenever the entries may have."""

    def update(self, bookmark: str | None) -> Update:
        """What brings an index to the present: from where its last update left it, or from nothing."""
