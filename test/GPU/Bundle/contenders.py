"""What is timed: Vox, its graph, a copy, or a peer's spelling. Each is checked first."""

import contextlib
import functools
from collections.abc import Callable
from typing import NamedTuple

import folder
from batches import Batch
from gpu_peers import PEERS, GpuPeer
from launches import Launch, bind_copy, wait
from workers import median_milliseconds

QUEUED_CALLS = 2 if folder.IS_EMULATED else 20
# For one timing. Most calls take well under a millisecond.
SECONDS = 0.03


class Contender(NamedTuple):
    """Timed by the host's clock, since a pair of events wouldn't see XLA's own streams."""

    start: Callable[[], object]
    # It is given what the last `start` returned.
    wait: Callable[[object], None]

    def time(self, calls: int = 1) -> float:
        """Milliseconds for each of so many calls, with one wait after them all."""

        def run() -> None:
            for _ in range(calls - 1):
                self.start()
            self.wait(self.start())

        # This wakes the GPU. After another spelling was prepared, torch.compile also reloads.
        self.wait(self.start())
        return median_milliseconds(run, SECONDS) / calls


@functools.cache
def get_peer(name: str) -> GpuPeer:
    return PEERS[name]("cpu" if folder.IS_EMULATED else "cuda")


def load_vox(batch: Batch, stack: contextlib.ExitStack) -> Contender:
    launch = Launch(batch, stack)
    start = launch.bind()
    start()
    launch.check(only_ends=True)
    return Contender(start, lambda _: wait())


def load_graph(batch: Batch, stack: contextlib.ExitStack) -> Contender:
    launch = Launch(batch, stack)
    stream = launch.create_stream()
    replay = launch.capture(stream)
    launch.swap_input()
    replay()
    wait(stream)
    launch.check(only_ends=True)
    return Contender(replay, lambda _: wait(stream))


def load_copy(batch: Batch, stack: contextlib.ExitStack) -> Contender:
    return Contender(bind_copy(batch.compulsory_bytes(), stack), lambda _: wait())


def load_peer(name: str, batch: Batch, spelling: int) -> Contender:
    peer = get_peer(name)
    start = peer.prepare(batch.spellings(peer)[spelling], batch.case, batch.inputs())
    peer.wait(start())
    with peer.forbid_uploads():
        results = peer.as_tuple(start())
    if not all(map(peer.is_on_device, results)):
        raise RuntimeError("a result isn't on the GPU")
    batch.check(results, only_ends=True, to_numpy=peer.to_numpy)
    return Contender(start, peer.wait)


OWN = {"vox": load_vox, "graph": load_graph, "copy": load_copy}
