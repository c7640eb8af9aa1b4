"""What may be done with a label (`labels`), and whether a prompt gives away an evaluated row.

`leakage.check_leakage` goes from a prompt file to a leak through these modules, in order:

- `paths` finds every file that a name stands for.
- `encodings` turns a file's bytes into each text that they may be.
- `prompt_files` parses that text into a `Prompt`.
- `readings` runs a prompt's text together in several ways, and cuts it into examples and sections.
- `evaluated` loads the corpora, and lists every text that would give one of their rows away.
- `quotations` finds those texts in the examples and sections.
"""

from humourkit.guards.evaluated import DEFAULT_CORPORA, evaluated_corpora
from humourkit.guards.labels import funniness_grades
from humourkit.guards.leakage import Leak, LeakageResult, LeakError, check_leakage
from humourkit.guards.prompt_files import Prompt, prompts_of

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
]
