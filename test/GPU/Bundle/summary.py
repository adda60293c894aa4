"""Outcomes in words: a line for each, and a table at the end."""

from statistics import geometric_mean

from gpu_peers import PEERS
from runner import Outcome
from tasks import RIVALS

MANNERS = ("single", "queued")
COLUMNS = {
    "Of a copy": (("copy",), "{:.0%}"),
    "Of its graph": (("graph",), "{:.0%}"),
    **{f"Over {peer}": ((peer,), "{:.2f}x") for peer in PEERS},
    "Lead": (tuple(PEERS), "{:.2f}x"),
}
Ratios = list[float] | None


def describe(outcome: Outcome) -> str:
    parts = [f"FAILED: {error}" for error in outcome.errors]
    if outcome.vox:
        rival = outcome.task.split("/")[0]
        parts += [
            f"{manner}: Vox {own:.3f} ms, {rival} {other:.3f} ms"
            for manner, own, other in zip(MANNERS, outcome.vox, outcome.rival)
        ]
    return f"{outcome.task}: {'; '.join(parts) or 'ok'}"


def find_ratios(outcomes: dict[str, Outcome], case: str, rivals: tuple[str, ...]) -> Ratios:
    """The best rival's times over Vox's. They are unknown unless every rival ran and passed."""
    found = [outcomes.get(f"{rival}/{case}") for rival in rivals]
    if not all(outcome and not outcome.errors for outcome in found):
        return None
    ratios = [[other / own for own, other in zip(o.vox, o.rival)] for o in found]
    return [min(manner) for manner in zip(*ratios)]


def format_table(outcomes: dict[str, Outcome]) -> list[str]:
    timed = (task.split("/") for task in outcomes if task.split("/")[0] in RIVALS)
    cases = dict.fromkeys(case for _, case in timed)
    if not cases:
        return []
    columns = []
    for title, (rivals, style) in COLUMNS.items():
        cells = [find_ratios(outcomes, case, rivals) for case in cases]
        cells.append([geometric_mean(manner) for manner in zip(*cells)] if all(cells) else None)
        texts = [", ".join(map(style.format, cell)) if cell else "unknown" for cell in cells]
        columns.append([title, "--:", *texts])
    names = [f"Vox's speed ({', '.join(MANNERS)})", "---", *cases, "Geometric mean"]
    return [f"| {' | '.join(row)} |" for row in zip(names, *columns)]


def summarise(outcomes: dict[str, Outcome]) -> str:
    failed = [task for task, outcome in outcomes.items() if outcome.errors]
    count = f"{len(outcomes) - len(failed)} of {len(outcomes)} tasks passed."
    return "\n".join(["", *format_table(outcomes), count, *(f"FAILED {task}" for task in failed)])
