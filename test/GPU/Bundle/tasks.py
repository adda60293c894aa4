"""The names of all that the bundle can check or time, with the most useful first."""

import itertools

import folder
from batches import CASES
from gpu_peers import PEERS
from wheel_checks import FRAMEWORKS, USES

RIVALS = ("copy", "graph", *PEERS)
FIRST_SEEDS = 10
FIRST_CASES = ("pool_ssim", "chain_ct", "ssim", "ssim_gradient")


def list_tasks() -> list[str]:
    seeds = itertools.takewhile(folder.holds, (f"generated/{n}" for n in itertools.count()))
    generated, cases = list(seeds), [name for name in CASES if folder.holds(f"cases/{name}")]
    first_cases = [name for name in FIRST_CASES if name in cases]
    frameworks = FRAMEWORKS if folder.WHEEL else ()

    def for_each(kinds: tuple[str, ...], names: list[str]) -> list[str]:
        return [f"{kind}/{name}" for kind in kinds for name in names]

    tasks = [
        *generated[:FIRST_SEEDS],
        *for_each(("check", "copy", "capture"), first_cases),
        *(f"wheel/{framework}/jit" for framework in frameworks),
        *for_each(("copy",), cases),
        *generated,
        *(f"wheel/{framework}/{use}" for framework in frameworks for use in USES),
        *for_each(("check", "capture", *RIVALS), cases),
    ]
    return list(dict.fromkeys(tasks))
