"""`python -m humourkit`, which is the same as `humourkit`."""

from humourkit.cli import main

main()
