"""The one facade. The command line, the server and the workers are thin layers on it.

Each topic has a file of methods. All rest on `core`, and those that write rest on `writing`.
"""

from factloom.knowledge_base.access import AccessMethods
from factloom.knowledge_base.backups import BackupMethods
from factloom.knowledge_base.browsing import BrowsingMethods
from factloom.knowledge_base.collections import CollectionMethods
from factloom.knowledge_base.examples import ExampleMethods
from factloom.knowledge_base.facts import FactMethods
from factloom.knowledge_base.ontologies import OntologyMethods
from factloom.knowledge_base.ontology_changes import OntologyChangeMethods
from factloom.knowledge_base.queries import QueryMethods
from factloom.knowledge_base.questions import QuestionMethods
from factloom.knowledge_base.review import ReviewMethods
from factloom.knowledge_base.search import SearchMethods
from factloom.knowledge_base.sources import SourceMethods
from factloom.knowledge_base.status import StatusMethods
from factloom.knowledge_base.suggestions import SuggestionMethods
from factloom.knowledge_base.tables import TableMethods


class KnowledgeBase(
    # Getting answers out
    QuestionMethods,
    QueryMethods,
    SearchMethods,
    FactMethods,
    BrowsingMethods,
    # Putting data in
    SuggestionMethods,
    OntologyChangeMethods,
    OntologyMethods,
    SourceMethods,
    TableMethods,
    ReviewMethods,
    ExampleMethods,
    # Looking after it
    StatusMethods,
    CollectionMethods,
    BackupMethods,
    AccessMethods,
):
    """One collection of a knowledge base, as `factloom.open` returns it.

    Give it an ontology with `add_ontology`, and documents and tables with `add`. Then use `ask`, `facts`, `find`,
    `sparql` or `graphql`, and decide on doubtful facts with `review_queue`, `accept` and `reject`.

    A source is named by its path, or by the name that it was added under. Every error that a caller can put right is a
    `factloom.Error`. Threads can share a knowledge base, and any number of processes can have it open.
    """

    def refresh(self, embed_at_most: int | None = None) -> None:
        """Bring the indexes up to date now, and not at the next query, and embed the texts that are new.

        `embed_at_most` limits how many are embedded. If the embedder fails, that is a note and not an error.
        """
        if self._has_graph():
            (self._cassandra_graph or self._graph).current()
        self._targets()
        self._refresh_cypher_stores()
        # With a broker, what a load brings is the embedding workers' job.
        self._finder.refresh(0 if self._engines.broker and embed_at_most else embed_at_most)
