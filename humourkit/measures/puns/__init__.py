"""The ambiguity and distinctiveness of puns."""
