"""Measures of humour: surprisal under frames, and the ambiguity and distinctiveness of puns."""

from humourkit.measures.frame_design import Design
from humourkit.measures.frames import FramesResult, measure_frames
from humourkit.measures.jokes import Jokes, example_jokes, load_jokes, one_joke
from humourkit.measures.pun_model import Interpretation, interpret
from humourkit.measures.punchlines import punchline_start
from humourkit.measures.puns import PunsResult, measure_puns, one_pun
from humourkit.measures.surprisal import SurprisalResult, measure_surprisal
from humourkit.measures.wordings import Frame, read_frames, shipped_frames
from humourkit.models.choosing import ModelChoice, open_scorer

__all__ = [
    "Design",
    "Frame",
    "FramesResult",
    "Interpretation",
    "Jokes",
    "ModelChoice",
    "PunsResult",
    "SurprisalResult",
    "example_jokes",
    "interpret",
    "load_jokes",
    "measure_frames",
    "measure_puns",
    "measure_surprisal",
    "one_joke",
    "one_pun",
    "open_scorer",
    "punchline_start",
    "read_frames",
    "shipped_frames",
]
