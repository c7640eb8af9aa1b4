"""The taxonomy, the prompt that is built from it, and the form of the answer."""

from humourkit.prompts.chat import (
    MECHANISM_PLACES,
    MECHANISMS,
    NO_MECHANISM_CODE,
    answer_schema,
    instructions_for,
    mechanism_codes,
    messages_for,
)
from humourkit.prompts.taxonomy import BOOK_TEMPLATE, BookValuesError, Taxonomy, TaxonomyEntry, load_taxonomy

__all__ = [
    "BOOK_TEMPLATE",
    "MECHANISMS",
    "MECHANISM_PLACES",
    "NO_MECHANISM_CODE",
    "BookValuesError",
    "Taxonomy",
    "TaxonomyEntry",
    "answer_schema",
    "instructions_for",
    "load_taxonomy",
    "mechanism_codes",
    "messages_for",
]
