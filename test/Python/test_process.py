"""What Vox does to the process that it is in."""

import multiprocessing
import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import vox
from helpers import ncc, python, random, same


def test_importing_is_quiet_and_loads_only_numpy():
    script = """
        import sys, numpy
        before = set(sys.modules)
        import vox
        vox.avg_pool3d(numpy.ones((2, 2, 2)), 2)
        names = {name.partition(".")[0] for name in set(sys.modules) - before}
        print(*sorted(names - sys.stdlib_module_names - {"numpy"}))
    """
    assert python(script) == "vox\n"


def test_threads_compile_and_call_at_once():
    x, shared = random(40, 40, 40), vox.jit(lambda x: vox.avg_pool3d(x, 3, 1))

    def work(i):
        own = vox.jit(lambda x: x * i)
        return [(own(x), shared(x)) for _ in range(20)][-1]

    with ThreadPoolExecutor(4) as pool:
        for i, results in enumerate(pool.map(work, range(8))):
            same(results, (x * i, shared(x)), 0)


def test_the_gil_is_released():
    f, x = vox.jit(lambda x: np.sin(x[:, None] * x).sum()), random(20_000)
    f(x)
    ticks, worker = [], threading.Thread(target=f, args=[x])
    start = time.perf_counter()
    worker.start()
    while worker.is_alive():
        ticks.append(time.perf_counter())
        time.sleep(0.001)
    assert np.diff([start, *ticks, time.perf_counter()]).max() < (ticks[-1] - start) / 2


def test_all_programs_share_the_threads_that_are_allowed():
    script = """
        import pathlib, numpy, vox
        for threads in (1, 3):
            vox.set_threads(threads)
            for size in (2, 3, 4):
                vox.avg_pool3d(numpy.ones((200, 200, 200), "f4"), size)
            print(len(list(pathlib.Path("/proc/self/task").iterdir())))
    """
    assert python(script, OPENBLAS_NUM_THREADS=1).split() == ["1", "3"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes(method):
    f, a, b = vox.grad(ncc), random(48, 48, 48), random(48, 48, 48, seed=1)
    expected = f(a, b)
    with multiprocessing.get_context(method).Pool(2) as pool:
        same(pool.starmap_async(f, [(a, b)] * 2).get(120), [expected] * 2, 0)


def test_large_results_reuse_their_memory_and_can_give_it_back():
    def get_megabytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() >> 20

    f, x = vox.jit(lambda x: x + 1), np.zeros(20_000_000, np.float32)
    first = f(x)
    second, address = f(first), first.ctypes.data
    del first
    assert f(second).ctypes.data == address and np.all(second == 2)
    before = get_megabytes()
    vox.release_memory()
    assert before - get_megabytes() > 70
