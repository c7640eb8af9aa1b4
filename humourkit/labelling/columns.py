"""A row and an answer as cells of a table."""

from typing import Any

from humourkit.corpora import Row
from humourkit.labelling.answers import NO_MECHANISM, Answer
from humourkit.prompts import Taxonomy

ROW_COLUMNS = ("part", "row", "id", "text", "corpus_label", "corpus_label_kind")


def row_cells(row: Row, label_kind: str) -> list[Any]:
    return [row.part, row.number, row.id, row.text, row.label, label_kind]


def answer_columns(taxonomy: Taxonomy) -> list[str]:
    return [
        *("primary", "primary_name", "further", "bonuses"),
        *(f"p_primary_{name}" for name in _primaries(taxonomy)),
        *(f"p_{category.id}" for category in taxonomy.categories),
    ]


def answer_cells(answer: Answer | None, taxonomy: Taxonomy) -> list[Any]:
    if answer is None:
        return [None] * len(answer_columns(taxonomy))
    names = _primaries(taxonomy)
    return [
        *(answer.primary, names[answer.primary], " ".join(answer.further), " ".join(answer.bonuses)),
        *map((answer.primary_probabilities or {}).get, names),
        *((answer.probabilities or {}).get(category.id) for category in taxonomy.categories),
    ]


def _primaries(taxonomy: Taxonomy) -> dict[str, str]:
    return {**{mechanism.id: mechanism.name for mechanism in taxonomy.mechanisms}, NO_MECHANISM: "无"}
