"""Audit and annotate humour corpora. Start with `humourkit.corpora` and `humourkit.audit`."""

__version__ = "0.6.0"
