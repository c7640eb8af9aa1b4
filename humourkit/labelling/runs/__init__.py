"""Planning, running, storing, reading and exporting a labelling run."""
