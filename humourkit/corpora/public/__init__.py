"""The public corpora: a manifest each, and readers for those whose files are not plain tables."""
