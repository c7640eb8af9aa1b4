"""Run from a clone as `python -m benchmarks.NAME`, with the real corpora on disk or in reach."""
