"""Language models, in this process or on a server: an `Engine` chats, and a `Scorer` prices tokens."""

from humourkit.models.endpoints import Endpoint, Model, locate, open_scorer, serve
from humourkit.models.interface import Engine, Reply, Request, RequestError, Sampling, Token, Trouble
from humourkit.models.presets import DEFAULT_MODEL, ModelChoice, Preset, find_preset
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
    "Trouble",
    "UnscorableError",
    "find_preset",
    "locate",
    "open_scorer",
    "serve",
]
