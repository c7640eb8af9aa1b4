"""A data set made from several sources, grouped for splitting, and typed for `datasets`."""
