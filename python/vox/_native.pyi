"""The compiler. A program is bytecode here, and a fault in one raises ValueError."""

from typing import Any, NewType

VERSION: str
# The system would map a larger result anew for each call, page by page.
MIN_POOLED_BYTES: int

Trace = NewType("Trace", object)
Executable = NewType("Executable", object)
Shape = tuple[int, ...]
# A dynamic size is -1, and the element is MLIR's name for it.
Ranked = tuple[Shape, str]
Stored = tuple[bytes, tuple[Ranked, ...], tuple[Ranked, ...]]

class PooledBuffer:
    """Memory from the pool that intermediates come from too."""

    def __init__(self, size: int, /) -> None: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

def start_trace() -> Trace: ...
def apply_step(
    trace: Trace,
    name: str,
    operands: tuple[int, ...],
    numbers: tuple[int, ...],
    element: str,
    data: bytes,
    location: tuple[bytes, int, int],
    /,
) -> tuple[tuple[int, Ranked], ...]:
    """Returns the number and the type of each result. lib/Tracing has the steps."""

def finish_trace(trace: Trace, results: tuple[int, ...], /) -> Stored:
    """Returns the program, with the types of its arguments and its results."""

def declare(source: bytes, name: bytes, function: str, /) -> tuple[tuple[Shape | None, str], ...]:
    """Returns the types that an entry declares for its arguments."""

def specialize(source: bytes, name: bytes, function: str, shapes: str | None, /) -> Stored:
    """Returns an entry alone, with `shapes` as --arg-shapes and its types inferred."""

def import_tensorflow(
    text: bytes, name: bytes, captures: tuple[tuple[Shape, str, bytes], ...], libraries: bytes, /
) -> Stored:
    """Imports an export, with constants in the place of its last arguments.

    Ops are located outside `libraries`, which are folders with NULs between them.
    """

def differentiate(code: bytes, wrt: tuple[int, ...], with_results: bool, /) -> Stored: ...
def sink_transposes(code: bytes, /) -> tuple[Stored, tuple[Shape, ...]]:
    """Also returns the transposition that each result still needs, which may be empty."""

def derive_sizes(code: bytes, /) -> tuple[tuple[str, tuple[int, ...]], ...] | None:
    """Returns the steps of lib/Tracing/Results.h, if there are such."""

def to_mlir(code: bytes, /) -> str: ...
def plan_sweeps(code: bytes, axes: str, /) -> tuple[tuple[Any, ...], ...]:
    """Returns each BlockSweep of vox/Compiler/Blocks.h, with the element of each write."""

def compile(
    code: bytes,
    target: tuple[str, str],
    cache: bytes,
    cache_size: int,
    explain: bool,
    blocks: tuple[str, str] = ...,
    /,
) -> tuple[Executable, tuple[bool, ...], str]:
    """Also returns whether each argument lives on the CPU, and the remarks.

    `blocks` is the value of --blocks, and the function of a sweep.
    """

def get_shapes(executable: Executable, args: list[object], stream: int, /) -> tuple[Shape, ...]:
    """An argument is a DLPack capsule, a buffer of the right type, or only a shape."""

def run(
    executable: Executable,
    args: list[object],
    results: list[object],
    stream: int = 0,
    threads: int = 0,
    openmp: int = 0,
    /,
) -> None:
    """`threads` lowers the limit, and `openmp` is the address of a GOMP_parallel to run on."""

def set_threads(count: int, /) -> None: ...
def release_memory() -> None: ...
def get_xla_handlers() -> dict[str, object]: ...
def register_with_xla(key: str, executable: Executable, /) -> None: ...
def compile_main(*argv: bytes) -> int: ...
def opt_main(*argv: bytes) -> int: ...
def run_main(*argv: bytes) -> int: ...
