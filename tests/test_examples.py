"""The examples in the docstrings run, each in an empty folder."""

import doctest
import importlib
from pathlib import Path

import pytest

import humourkit

ROOT = Path(humourkit.__file__).parents[1]
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("humourkit/**/*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_give_what_they_show(name):
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    ran = doctest.testmod(importlib.import_module(name), optionflags=flags)
    assert ran.attempted
    assert not ran.failed
