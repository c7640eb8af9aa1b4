"""Defaults that the commands show in their help, which must import nothing heavy."""

NEAR_THRESHOLD = 0.8
LEAK_THRESHOLD = 0.7
RESAMPLES = 2000
