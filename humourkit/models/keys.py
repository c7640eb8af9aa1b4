"""A server's key, which comes from the environment and is never shown or stored."""

import os

KEY_VARIABLE = "HUMOURKIT_API_KEY"


def without_key(text: str) -> str:
    """A server may echo the key in an error, and errors are shown and stored."""
    return text.replace(os.environ.get(KEY_VARIABLE) or "[key]", "[key]")
