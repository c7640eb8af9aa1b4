"""The commands. Each parses its options, calls one public function and shows the result.

They import what they need when they run, so that `--help` stays quick.
"""

import sys
from functools import partial

from humourkit.cli.failures import exit_code_of, run_as_program


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit with its code. By default the arguments are the program's own."""
    if arguments is None:
        run_as_program(partial(_run, "humourkit", sys.argv[1:]))
    else:
        sys.exit(exit_code_of(partial(_run, "humourkit", arguments)))


def audit() -> None:
    """Run the program `audit`, which is short for `humourkit audit`."""
    run_as_program(partial(_run, "audit", sys.argv[1:]))


def label() -> None:
    """Run the program `label`, which is short for `humourkit label`."""
    run_as_program(partial(_run, "label", sys.argv[1:]))


def _run(name: str, arguments: list[str]) -> None:
    # Imported here, so that a failure to load is explained like any other.
    from humourkit.cli.console import run_app
    from humourkit.cli.program import PROGRAMS

    run_app(PROGRAMS[name], name, arguments)
