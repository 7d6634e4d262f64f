"""The method that tells an agent what it can query."""

from factloom.knowledge_base.ontologies import OntologyMethods
from factloom.stores.graph.export import prefixes
from factloom.stores.record.totals import predicate_counts


class VocabularyMethods(OntologyMethods):
    def vocabulary(self, topic: str | None = None) -> str:
        """The classes, properties and tables as queries spell them, in a page or two: all, or those near a topic."""
        from factloom.graphql.api import api_of
        from factloom.questions.guide import GraphGuide, table_guide

        with self._database.reading():
            graph = GraphGuide(self._record.ontology(), prefixes(self._record), predicate_counts(self._record))
            counts = {name: table.count for name, table in self._record.tables.all().items()}
        selection, view = self.select(topic) if topic else None, self._rows.view()
        # A topic that matches nothing is better served by the most used terms than by none.
        parts = [graph.text(selection) or graph.text(None)]
        if view.schemas:
            parts.append(table_guide(api_of(view).tables.values(), counts, topic))
        return "\n\n".join(filter(None, parts)) or "Nothing is stored in this collection yet."
