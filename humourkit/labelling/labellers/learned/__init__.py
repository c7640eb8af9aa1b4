"""Labellers that were learnt from labelled jokes. `humourkit.labelling.training` makes their weights."""
