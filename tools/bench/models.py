"""Times matrix products beside NumPy's BLAS, and Keras models beside TensorFlow."""

import argparse
import functools
import itertools
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import numpy as np
from workers import Worker, median_milliseconds, serve, start_workers

Call = Callable[[], Any]
MODELS = ("densenet", "i3d", "unet", "vivit")
# Rows, terms and columns. In the last part of a name, T marks a factor that is stored transposed.
SHAPES = ("256x256x256", "1024x1024x1024", "392x384x1536", "500x500x4000", "4096x64x512")
LAYOUTS = ("NN", "NT", "TN", "TT")
PRODUCTS = tuple(map("-".join, itertools.product(("f32", "f64"), SHAPES, LAYOUTS)))
PEERS = {
    "Vox": {"VOX_CACHE_MB": "0"},
    "NumPy": {},
    "oneDNN": {"TF_ENABLE_ONEDNN_OPTS": "1"},
    "Eigen": {"TF_ENABLE_ONEDNN_OPTS": "0"},
}


def spell_product(peer: str, name: str) -> Iterator[Call]:
    element, shape, layout = name.split("-")
    rows, terms, columns = map(int, shape.split("x"))
    random, flips = np.random.default_rng(0), [letter == "T" for letter in layout]
    stored = [
        random.normal(size=size[::-1] if flip else size).astype(f"float{element[1:]}")
        for size, flip in zip(((rows, terms), (terms, columns)), flips)
    ]
    if peer == "NumPy":
        factors = [x.T if flip else x for x, flip in zip(stored, flips)]
        yield functools.partial(np.matmul, *factors)
    if peer == "Vox":
        import tensorflow as tf
        import vox

        multiply = tf.function(lambda a, b: tf.matmul(a, b, *flips))
        specs = [tf.TensorSpec(x.shape, x.dtype) for x in stored]
        yield functools.partial(vox.from_tensorflow(multiply, specs), *stored)


def spell_model(peer: str, name: str) -> Iterator[Call]:
    if peer == "NumPy":
        return
    import networks
    import tensorflow as tf
    import vox
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    model = networks.build(name)
    x = np.random.default_rng(0).random((1, *model.input_shape[1:]), np.float32)
    if peer == "Vox":
        convert = functools.cache(lambda: vox.from_tensorflow(model))
        yield lambda: convert()(x)
        return
    # TensorFlow is told the batch, and Vox isn't. With constant weights it folds and fuses more.
    traced = tf.function(lambda x: model(x, training=False)).get_concrete_function(x)
    frozen, tensor = convert_variables_to_constants_v2(traced), tf.constant(x)
    yield lambda: traced(tensor)
    yield lambda: frozen(tensor)[0]


def time_when_warm(call: Call) -> float:
    call()
    return median_milliseconds(call)


def work(folder: Path, peer: str) -> Callable[..., object]:
    calls: list[Call] = []

    def answer(command: str, name: str) -> list[float]:
        if command == "time":
            return list(map(time_when_warm, calls))
        calls[:] = (spell_model if name in MODELS else spell_product)(peer, name)
        seconds = []
        for call in calls:
            start = time.perf_counter()
            result = np.asarray(call())
            seconds.append(time.perf_counter() - start)
            # Vox comes first, and each peer has to agree with it.
            if peer == "Vox":
                np.save(folder / "result.npy", result)
            expected = np.load(folder / "result.npy")
            np.testing.assert_allclose(result, expected, 0, 1e-4 * np.abs(expected).max())
        return seconds

    return answer


def time_case(name: str, workers: list[Worker], rounds: int) -> tuple[dict[str, float], float]:
    """Returns the milliseconds of each peer's best spelling, and the seconds of Vox's first call."""
    first = {worker: worker.ask(f"prepare {name}") for worker in workers}
    times: dict[Worker, list[list[float]]] = {worker: [] for worker in workers if first[worker]}
    for _ in range(rounds):
        for worker, own in times.items():
            own.append(worker.ask(f"time {name}"))
    best = {worker.name: min(map(median, zip(*own))) for worker, own in times.items()}
    print(f"{name}:", ", ".join(f"{peer} {ms:.2f} ms" for peer, ms in best.items()), flush=True)
    return best, first[workers[0]][0]


def print_tables(results: dict[str, tuple[dict[str, float], float]]) -> None:
    leads = {
        name: min(ms for peer, ms in times.items() if peer != "Vox") / times["Vox"]
        for name, (times, _) in results.items()
    }
    products = dict.fromkeys(name.rpartition("-")[0] for name in results if name in PRODUCTS)
    if products:
        print(f"\n| NumPy's time over Vox's | {' | '.join(LAYOUTS)} |\n|---|--:|--:|--:|--:|")
    for product in products:
        row = (leads.get(f"{product}-{layout}") for layout in LAYOUTS)
        print(f"| {product} |", " | ".join(f"{lead:.2f}x" if lead else "" for lead in row), "|")
    models = [name for name in results if name in MODELS]
    if not models:
        return
    print("\n| Model | Vox, ms | oneDNN, ms | Eigen, ms | Lead | Import and compile, s |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in models:
        times, seconds = results[name]
        cells = " | ".join(f"{ms:.0f}" for ms in times.values())
        print(f"| {name} | {cells} | {leads[name]:.2f}x | {seconds:.1f} |")
    print(f"| Geometric mean | | | | {geometric_mean(leads[name] for name in models):.2f}x | |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-models", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a pattern for the names to time")
    parser.add_argument("--rounds", type=int, default=7, choices=range(1, 100), metavar="N")
    parser.add_argument("--log", type=Path, default=Path("build/models.log"))
    options = parser.parse_args()
    names = [name for name in (*PRODUCTS, *MODELS) if re.search(options.filter, name)]
    if not names:
        parser.error(f"nothing matches '{options.filter}': {', '.join((*PRODUCTS, *MODELS))}")
    options.log.write_text("")
    with (
        tempfile.TemporaryDirectory() as folder,
        start_workers(list(PEERS.items()), [__file__, "--work", folder], options.log) as workers,
    ):
        print_tables({name: time_case(name, workers, options.rounds) for name in names})


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        serve(lambda: work(Path(sys.argv[2]), sys.argv[3]))
    else:
        main()
