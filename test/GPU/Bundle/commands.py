"""A worker's side: the commands that use the GPU, each of which gets a reply or an error."""

import contextlib
import functools
import traceback

import folder
from batches import Batch
from checks import CHECKS
from contenders import OWN, QUEUED_CALLS, Contender, get_peer, load_peer
from launches import wait_until_idle
from library import VoxError
from wheel_checks import check_wheel
from workers import serve


@functools.lru_cache(maxsize=1)
def get_batch(case: str) -> Batch:
    return Batch(case, folder.IS_EMULATED)


class Commands:
    def __init__(self) -> None:
        self.loaded: list[Contender] = []
        self.stack = contextlib.ExitStack()

    def check(self, kind: str, *subject: str) -> None:
        (CHECKS | {"wheel": check_wheel})[kind](*subject)

    def count_spellings(self, peer: str, case: str) -> int:
        return len(get_batch(case).spellings(get_peer(peer)))

    def load_spelling(self, peer: str, case: str, spelling: str) -> None:
        self.stack.callback(get_peer(peer).release_memory)
        self.loaded.append(load_peer(peer, get_batch(case), int(spelling)))

    def load(self, name: str, case: str) -> None:
        self.loaded.append(OWN[name](get_batch(case), self.stack))

    def time(self) -> list[tuple[float, float]]:
        """For all that is loaded, the milliseconds of a single call and of a queued one."""
        return [(contender.time(), contender.time(QUEUED_CALLS)) for contender in self.loaded]

    def time_last(self) -> float:
        return self.loaded[-1].time()

    def wait_until_idle(self) -> None:
        wait_until_idle()

    def unload(self) -> None:
        self.loaded.clear()
        self.stack.close()

    def answer(self, command: str, *words: str) -> dict[str, object]:
        try:
            return {"value": getattr(self, command)(*words)}
        except Exception as error:
            print(f"--- {command}", *words, f"\n{traceback.format_exc()}", flush=True)
            # After a fault, freeing memory fails too. The first error is the one to tell.
            while isinstance(error, VoxError) and error.__context__:
                error = error.__context__
            return {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"}


if __name__ == "__main__":
    serve(lambda: Commands().answer)
