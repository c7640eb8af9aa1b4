"""What may be done with a label, and whether a prompt gives away an evaluated row."""

from humourkit.guards.evaluated import DEFAULT_CORPORA, evaluated_corpora
from humourkit.guards.labels import funniness_grades
from humourkit.guards.leakage import (
    Leak,
    LeakageResult,
    LeakError,
    check_leakage,
)
from humourkit.guards.prompt_files import Prompt, prompts_of, read_prompts

__all__ = [
    "DEFAULT_CORPORA",
    "Leak",
    "LeakError",
    "LeakageResult",
    "Prompt",
    "check_leakage",
    "evaluated_corpora",
    "funniness_grades",
    "prompts_of",
    "read_prompts",
]
