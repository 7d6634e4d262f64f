"""The one facade. The command line, and every other interface, is a thin layer on it."""

from factloom.knowledge_base.access import AccessMethods
from factloom.knowledge_base.backups import BackupMethods
from factloom.knowledge_base.browsing import BrowsingMethods
from factloom.knowledge_base.collections import CollectionMethods
from factloom.knowledge_base.cypher import CypherMethods
from factloom.knowledge_base.examples import ExampleMethods
from factloom.knowledge_base.graphql import GraphqlMethods
from factloom.knowledge_base.questions import QuestionMethods
from factloom.knowledge_base.review import ReviewMethods
from factloom.knowledge_base.sources import SourceMethods
from factloom.knowledge_base.status import StatusMethods
from factloom.knowledge_base.suggestions import SuggestionMethods
from factloom.knowledge_base.tables import TableMethods
from factloom.knowledge_base.trials import TrialMethods
from factloom.knowledge_base.vocabulary import VocabularyMethods


class KnowledgeBase(
    BrowsingMethods,
    StatusMethods,
    BackupMethods,
    VocabularyMethods,
    SuggestionMethods,
    SourceMethods,
    ReviewMethods,
    ExampleMethods,
    TableMethods,
    QuestionMethods,
    CypherMethods,
    GraphqlMethods,
    CollectionMethods,
    AccessMethods,
    TrialMethods,
):
    """One collection of a knowledge base. Threads can share it, and any number of processes can have it open."""

    def refresh(self, embed_at_most: int | None = None) -> None:
        """Bring the indexes up to date now, and embed what is new. If the embedder fails, that is a note."""
        self._targets()
        self._refresh_cypher_stores()
        # With a broker, what a load brings is the embedding workers' job.
        self._finder.refresh(0 if self._engines.broker and embed_at_most else embed_at_most)
