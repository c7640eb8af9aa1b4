"""Errors that a user can put right. The commands print them without a traceback and exit 2."""


class HumourkitError(Exception):
    """Base class. The message names the cause and, where there is one, the remedy."""


class InputError(HumourkitError, ValueError):
    """A file, name, option or setting cannot be used as given."""


class CorpusUnavailableError(HumourkitError):
    """A public corpus is not on disk and could not be downloaded."""


class LabelKindError(HumourkitError, TypeError):
    """Labels were used as something that they do not measure."""


class ModelError(HumourkitError):
    """A model could not be reached or started, or does not answer as asked."""
