"""Errors that a user can put right. The commands print them without a traceback and exit 2."""

import errno
import re

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_MEMORY = re.compile(
    r"failed to map segment|cannot map zero-fill|can(not|'t) allocate memory|bad_alloc|"
    r"can't start new thread|can't allocate lock|failed to launch worker thread",
    re.IGNORECASE,
)


class HumourkitError(Exception):
    """Base class. The message names the cause and, where there is one, the remedy."""


class InputError(HumourkitError, ValueError):
    """A file, name, option or setting cannot be used as given."""


class EmptyTableError(InputError):
    """A file or a DataFrame has no rows."""


class CorpusUnavailableError(HumourkitError):
    """A public corpus is not on disk and could not be downloaded."""


class LabelKindError(HumourkitError, TypeError):
    """Labels were used as something that they do not measure."""


class ModelError(HumourkitError):
    """A model could not be reached or started, or does not answer as asked."""


def causes_of(error: BaseException) -> list[BaseException]:
    """Return `error`, and then each error that led to it, even one that was hidden with `from None`."""
    causes = [error]
    for each in causes:
        earlier = (each.__cause__, each.__context__, *getattr(each, "exceptions", ()))
        causes += [e for e in dict.fromkeys(earlier) if isinstance(e, BaseException) and e not in causes]
    return causes


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether memory ran out behind `error`. Libraries say so in many types and words."""
    return any(
        isinstance(cause, MemoryError)
        or getattr(cause, "errno", None) == errno.ENOMEM
        or (not isinstance(cause, HumourkitError) and _NO_MEMORY.search(str(cause)))
        for cause in causes_of(error)
    )
