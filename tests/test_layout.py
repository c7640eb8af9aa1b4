"""Rules of the source's shape that no linter checks."""

import ast
from collections import Counter
from pathlib import Path

import humourkit

SOURCE = Path(humourkit.__file__).parent


def test_no_two_public_classes_share_a_name():
    modules = [ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")]
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert names["Corpus"] == 1
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_every_folder_of_tests_mirrors_one_of_the_source():
    tests = Path(__file__).parent
    folders = {path.parent.relative_to(tests) for path in tests.rglob("test_*.py")}
    assert Path("labelling/runs") in folders
    assert [folder for folder in folders if not (SOURCE / folder).is_dir()] == []
