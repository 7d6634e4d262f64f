"""Links a question's names to this collection's data."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from factloom.knowledge_base.search import SearchMethods

if TYPE_CHECKING:
    from factloom.plans.vocabulary import Attribute
    from factloom.questions.linking import LinkedName, Search
    from factloom.questions.targets import Target

_MOST_NEAR = 3


class Linking(SearchMethods):
    def _link(self, question: str, target: Target) -> list[LinkedName]:
        from factloom.questions.linking import link_names

        version, search = self._name_searches.get(target.language, ("", None))
        if search is None or version != target.version:
            search = self._new_name_search(target)
            self._name_searches[target.language] = target.version, search
        return link_names(question, target, search)

    def _near(self, target: Target, attribute: Attribute, text: str) -> list[str]:
        """The stored values of an attribute that are most like a text."""
        if target.vocabulary.tables:
            [matches] = self._look_up([text], [(min(attribute.domain[0]), attribute.field)], limit=_MOST_NEAR)
        elif attribute.built_in:
            [matches] = self._look_up([text], kinds=["entity"], limit=_MOST_NEAR)
        else:
            names = self._link(f'"{text}"', target)
            return [name.value for name in names if name.attribute == attribute.id][:_MOST_NEAR]
        return [match.text for match in matches]

    def _new_name_search(self, target: Target) -> Search:
        from factloom.questions.stored_names import Cells, GraphNames

        if target.vocabulary.tables:
            return Cells(self._rows.view(), target.vocabulary, lambda *sought: self._finder.values_like(*sought))
        return GraphNames(self._record, target.vocabulary, self._look_up, self._sparql, self.settings.language)

    @cached_property
    def _name_searches(self) -> dict[str, tuple[str, Search]]:
        """By each target's language: the version that was last searched, and its search."""
        return {}
