"""Models in this process, through transformers. They need the `local` extra."""
