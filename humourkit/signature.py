"""The one line that says how a result was made."""

import hashlib

from humourkit import __version__


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def sign(**fields: object) -> str:
    named = (f"{name.replace('_', '-')}:{value}" for name, value in fields.items() if value is not None)
    return "|".join([f"humourkit:{__version__}", *named])
