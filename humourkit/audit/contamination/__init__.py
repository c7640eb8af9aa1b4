"""Finding a benchmark's rows inside the documents of a pre-training dump."""

from humourkit.audit.contamination.result import Contamination, FoundRow, Hit, Unread
from humourkit.audit.contamination.scan import find_contamination

__all__ = ["Contamination", "FoundRow", "Hit", "Unread", "find_contamination"]
