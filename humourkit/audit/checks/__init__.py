"""One check a file. Each has `check(context)`, which yields findings, and `ran(context)`.

`ran` names the checks that had what they need, so that a gate can tell a pass from a check that never ran.
"""
