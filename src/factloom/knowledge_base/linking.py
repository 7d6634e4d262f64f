"""Links a question's names to this collection's data."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from factloom.knowledge_base.search import SearchMethods

if TYPE_CHECKING:
    from factloom.questions.linking import LinkedName, Search
    from factloom.questions.targets import Target


class LinkingMethods(SearchMethods):
    def _link(self, question: str, target: Target) -> list[LinkedName]:
        from factloom.questions.linking import link_names

        version, search = self._name_searches.get(target.language, ("", None))
        if search is None or version != target.version:
            version, search = self._name_searches[target.language] = target.version, self._new_name_search(target)
        return link_names(question, target, search)

    def _new_name_search(self, target: Target) -> Search:
        from factloom.questions.stored_names import Cells, GraphNames

        if target.vocabulary.tables:
            return Cells(self._rows.view(), target.vocabulary, self._look_up)
        return GraphNames(self._record, target.vocabulary, self._look_up, self._sparql, self.settings.language)

    @cached_property
    def _name_searches(self) -> dict[str, tuple[str, Search]]:
        return {}
