"""Runs a function on stand-ins for its arrays, which build its program.

A `Tracer` has a shape and a type, but no elements. NumPy hands any ufunc or function of a tracer
back to it, through `__array_ufunc__` and `__array_function__`. So for `np.exp(x) * 2`, the current
`Trace` gets the steps "exp", "constant" and "multiply". lib/Tracing builds the IR for each at once,
and tells the type of the result, which becomes the next tracer.

Python's own control flow just runs, so a loop is unrolled, and an `if` on an array's values is an
error. This package adds only what is NumPy's own: how types are promoted (`ufuncs`), and how
arguments are spelled (`functions` and `indexing`).
"""

from .functions import as_tracer, full_like
from .trace import Trace, get_current, record
from .tracer import Size, Tracer

__all__ = ["Size", "Trace", "Tracer", "as_tracer", "full_like", "get_current", "record"]
