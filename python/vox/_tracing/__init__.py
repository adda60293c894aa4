"""Runs a function on stand-ins for its arrays, which build its program."""

from .functions import as_tracer, full_like
from .trace import Trace, get_current, record
from .tracer import Size, Tracer

__all__ = ["Size", "Trace", "Tracer", "as_tracer", "full_like", "get_current", "record"]
