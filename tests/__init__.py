"""A regular package, since ppi-python installs a `tests` package that would otherwise hide this one."""
