"""Which row extractor the settings ask for."""

from factloom.extract.choice import uses_language_model
from factloom.extract.rows.protocol import RowExtractor
from factloom.models.embedder import Embedder
from factloom.settings import Settings
from factloom.tables.schema import Schema


def choose_row_extractor(schema: Schema, embedder: Embedder, settings: Settings) -> RowExtractor:
    if uses_language_model(settings):
        from factloom.extract.rows.llm import LanguageModelRowExtractor

        return LanguageModelRowExtractor(schema, settings)
    from factloom.extract.rows.builtin.extractor import BuiltinRowExtractor

    return BuiltinRowExtractor(schema, embedder, settings)
