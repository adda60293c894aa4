"""The benchmark's table and chart."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

OWN_COLUMNS = ("Halide", "Vox", "Limit")


@dataclass
class Row:
    name: str
    # The seconds that vox-compile took.
    compiling: float = 0
    # The milliseconds of each round.
    rounds: dict[str, list[float]] = field(default_factory=dict)
    # For gradients: the peak memory beyond the inputs and results.
    megabytes: dict[str, float] = field(default_factory=dict)

    def time(self, name: str) -> float:
        return median(self.rounds.get(name, [math.nan]))

    def best(self, peers: Sequence[str]) -> str:
        return min((peer for peer in peers if peer in self.rounds), key=self.time, default="")

    def ratios(self, name: str, other: str = "Vox") -> list[float]:
        """Round by round, which cancels most of what else the machine was doing."""
        pairs = zip(self.rounds.get(name, ()), self.rounds[other])
        return [a / b for a, b in pairs] or [math.nan]

    def lead(self, peers: Sequence[str]) -> float:
        return median(self.ratios(self.best(peers)))


def format_time(time: float) -> str:
    return "–" if math.isnan(time) else f"{time:.2f}" if time < 10 else f"{time:.0f}"


def format_ratio(ratio: float) -> str:
    return "–" if math.isnan(ratio) else f"{ratio:.2f}x" if ratio < 10 else f"{ratio:.0f}x"


def format_mean(ratios: Iterable[float]) -> str:
    known = [ratio for ratio in ratios if not math.isnan(ratio)]
    return format_ratio(geometric_mean(known) if known else math.nan)


def format_table(rows: list[Row], peers: list[str], variants: Iterable[str]) -> str:
    """`peers` are the frameworks. Halide is a compiler for experts, and counts apart."""
    columns = [*peers, *(name for name in OWN_COLUMNS if any(name in r.rounds for r in rows))]
    measures: dict[str, Callable[[Row], float]] = {
        "Lead": lambda row: row.lead(peers),
        "Lead over Halide": lambda row: row.lead(["Halide"]),
        "Over limit": lambda row: median(row.ratios("Vox", "Limit")),
    }
    cells = [["", *columns, *measures, "Spread of the lead"]]
    cells.append(["---", *["--:"] * (len(cells[0]) - 1)])
    for row in rows:
        leads = row.ratios(row.best(peers))
        cells.append(
            [
                f"`{row.name}`",
                *(format_time(row.time(name)) for name in columns),
                *(format_ratio(measure(row)) for measure in measures.values()),
                f"{min(leads):.1f} to {max(leads):.1f}" if row.best(peers) else "–",
            ]
        )
    cells.append(
        [
            "Geometric mean, against Vox",
            *(
                format_mean(row.lead([name]) for row in rows) if name in peers else ""
                for name in columns
            ),
            *(f"**{format_mean(map(measure, rows))}**" for measure in measures.values()),
            "",
        ]
    )
    lines = [f"| {' | '.join(line)} |" for line in cells]
    lines += ["", f"- The longest compilation takes {max(row.compiling for row in rows):.2f} s."]
    for row, variant in itertools.product(rows, variants):
        if variant in row.rounds:
            lines.append(f"- `{row.name}` {variant}: {format_time(row.time(variant))} ms.")
    for row in (row for row in rows if row.megabytes):
        names = [name for name in [*peers, "Vox"] if name in row.megabytes]
        peaks = ", ".join(f"{name} {row.megabytes[name]:.0f}" for name in names)
        lines.append(f"- Megabytes for `{row.name}`: {peaks}.")
    return "\n".join(lines) + "\n"


def draw_chart(rows: list[Row], peers: list[str], path: Path) -> None:
    from matplotlib import figure, rc_context

    rows = sorted((row for row in rows if row.best(peers)), key=lambda row: row.lead(peers))
    leads = [row.lead(peers) for row in rows]
    chart = figure.Figure(figsize=(7.5, 1 + 0.25 * len(rows)), layout="constrained")
    axes = chart.subplots()
    bars = axes.barh([row.name for row in rows], leads, color="#2a6f97")
    labels = [f"{lead:.1f}x {row.best(peers)}" for lead, row in zip(leads, rows)]
    axes.bar_label(bars, labels, padding=4)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("Vox's speed, as a multiple of the fastest other library's")
    axes.margins(x=0.25, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "vox"}):
        chart.savefig(path, metadata={"Date": None})
