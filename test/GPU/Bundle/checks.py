"""Checks of the compiled libraries against NumPy. Each raises an error if it fails."""

import contextlib

import folder
from batches import Batch
from generator import Program
from launches import Launch, open_library, wait


def check_generated(seed: str) -> None:
    name, program = f"generated/{seed}", Program(int(seed))
    if program.text != folder.read_source(name):
        raise ValueError("this Python or NumPy generates another program from the seed")
    library = open_library(name)
    for is_aligned in (True, False):
        like = [value.array for value in program.results]
        program.check(library.run(program.arguments, like, at_end=is_aligned))


def check_case(name: str) -> None:
    """The offsets of strings may be on either side."""
    batch = Batch(name, folder.IS_EMULATED)
    for all_on_gpu in (False, True) if batch.case.string_words else (False,):
        with contextlib.ExitStack() as stack:
            launch = Launch(batch, stack, all_on_gpu)
            launch.bind()()
            launch.check()


def check_capture(name: str) -> None:
    """Replays twice, each time on other values than the buffers held before."""
    with contextlib.ExitStack() as stack:
        launch = Launch(Batch(name, folder.IS_EMULATED), stack)
        stream = launch.create_stream()
        replay = launch.capture(stream)
        for _ in range(2):
            launch.swap_input()
            replay()
            wait(stream)
            launch.check()


CHECKS = {"generated": check_generated, "check": check_case, "capture": check_capture}
