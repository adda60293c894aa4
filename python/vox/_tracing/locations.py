"""The user's own line of Python.

Each step of a trace is located at the innermost frame that is neither Vox's nor NumPy's. Errors and
`explain` then point to that line, also where the error comes from the compiled code.
"""

import itertools
import os
import sys
import traceback
from types import FrameType

NOWHERE = (b"", 0, 0)
_LIBRARIES = ("vox", "numpy")


def _is_users(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES


def find_location(outermost: FrameType) -> tuple[bytes, int, int]:
    """Returns the file, line and column of the innermost user's code that `outermost` has called."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame is not outermost:
        if _is_users(frame):
            # There is a position for each instruction, and an instruction has two bytes.
            positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
            column = next(positions)[2] or 0
            return os.fsencode(frame.f_code.co_filename), frame.f_lineno, column + 1
        frame = frame.f_back
    return NOWHERE


def add_location(error: Exception) -> None:
    """Starts the message of an error of Vox's with the user's line that led to it."""
    frames = list(traceback.walk_tb(error.__traceback__))
    users = [(frame, line) for frame, line in frames if _is_users(frame)]
    if not users or users[-1] == frames[-1] or len(error.args) != 1:
        return
    prefix = f"{users[-1][0].f_code.co_filename}:{users[-1][1]}: "
    if not str(error).startswith(prefix):
        error.args = (f"{prefix}{error}",)
