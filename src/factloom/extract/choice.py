"""Which extractor the settings ask for."""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from factloom.errors import Error
from factloom.extract.protocol import FactExtractor
from factloom.ontology.hierarchy import Ontology
from factloom.settings import Settings

if TYPE_CHECKING:
    from factloom.ontology.selection.selecting import Selector


def uses_language_model(settings: Settings) -> bool:
    return settings.extractor == "llm" or (settings.extractor is None and bool(settings.llm_model))


def choose_extractor(
    ontology: Ontology, selector: "Selector", settings: Settings, warn: Callable[[str], None] = warnings.warn
) -> FactExtractor:
    if uses_language_model(settings):
        from factloom.extract.llm.extractor import LanguageModelExtractor

        return LanguageModelExtractor(ontology, selector, settings)
    if not (ontology.classes or ontology.properties):
        raise Error("The built-in extractor needs an ontology's terms. Add one, or name a model in FACTLOOM_LLM_MODEL.")
    from factloom.extract.builtin.extractor import BuiltinExtractor

    return BuiltinExtractor(ontology, selector, settings, warn)
