"""One interface to a language model, and the means to reach or start one."""

from humourkit.models.endpoints import Endpoint, locate, serve
from humourkit.models.interface import Engine, Reply, Request, RequestError, Sampling, Token
from humourkit.models.presets import Preset, find_preset

__all__ = [
    "Endpoint",
    "Engine",
    "Preset",
    "Reply",
    "Request",
    "RequestError",
    "Sampling",
    "Token",
    "find_preset",
    "locate",
    "serve",
]
