"""A model's score on leaked and on clean test rows."""
