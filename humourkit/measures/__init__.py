"""Measures of humour: surprisal under frames, pun ambiguity and distinctiveness, and laughter time."""

from humourkit.measures.formula import LaughterTime, laughter_time
from humourkit.measures.frames.contrasts import FramesResult, measure_frames
from humourkit.measures.frames.design import Frame, FrameDesign, read_frames, shipped_frames
from humourkit.measures.jokes import Jokes, example_jokes, load_jokes, one_joke, punchline_start
from humourkit.measures.puns.model import Interpretation, interpret
from humourkit.measures.puns.scores import PunsResult, measure_puns, one_pun
from humourkit.measures.surprisal import SurprisalResult, measure_surprisal
from humourkit.models import ModelChoice, open_scorer

__all__ = [
    "Frame",
    "FrameDesign",
    "FramesResult",
    "Interpretation",
    "Jokes",
    "LaughterTime",
    "ModelChoice",
    "PunsResult",
    "SurprisalResult",
    "example_jokes",
    "interpret",
    "laughter_time",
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
