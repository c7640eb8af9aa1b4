"""Measuring humour: surprisal, frames, puns and the laughter formula."""
