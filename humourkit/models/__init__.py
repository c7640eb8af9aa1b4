"""One interface to a language model, and the means to reach or start one."""

from humourkit.models.endpoints import Endpoint, locate, serve
from humourkit.models.interface import Engine, Reply, Request, RequestError, Sampling, Token
from humourkit.models.presets import Preset, find_preset
from humourkit.models.scorers import DEFAULT_MODEL, Model, ModelChoice, open_scorer
from humourkit.models.tokens import Query, Scorer, UnscorableError

__all__ = [
    "DEFAULT_MODEL",
    "Endpoint",
    "Engine",
    "Model",
    "ModelChoice",
    "Preset",
    "Query",
    "Reply",
    "Request",
    "RequestError",
    "Sampling",
    "Scorer",
    "Token",
    "UnscorableError",
    "find_preset",
    "locate",
    "open_scorer",
    "serve",
]
