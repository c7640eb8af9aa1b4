"""Loading from transformers, which only the `local` extra installs."""

import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from humourkit.errors import ModelError, is_out_of_memory


def is_installed(*packages: str) -> bool:
    return all(map(importlib.util.find_spec, packages))


def check_installed(purpose: str, *packages: str) -> None:
    if not is_installed(*packages):
        raise ModelError(f'{purpose} needs {" and ".join(packages)}. In a clone: pip install ".[local]"')


def has_local_extra() -> bool:
    return is_installed("torch", "transformers")


def check_local_extra() -> None:
    check_installed("A model in this process", "torch", "transformers")


def pretrained(auto_class: str, name: str, **options: Any) -> Any:
    """By Hub name or folder. Code that comes with a model is never run."""
    import transformers

    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    return getattr(transformers, auto_class).from_pretrained(name, trust_remote_code=False, **options)


@contextmanager
def load_errors_explained(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise MemoryError from error
        first_line = str(error).strip().partition("\n")[0]
        raise ModelError(f"Cannot load the model {name}: {first_line}") from None
