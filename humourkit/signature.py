"""The one line that says how a result was made."""

import hashlib

from humourkit import __version__


def digest(text: str) -> str:
    """Return the SHA-256 of a text, in hexadecimal."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def sign(**fields: object) -> str:
    """Return `humourkit:VERSION|name:value|...` for the fields given, leaving out any that is None."""
    named = (f"{name.replace('_', '-')}:{value}" for name, value in fields.items() if value is not None)
    return "|".join([f"humourkit:{__version__}", *named])
