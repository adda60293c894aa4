"""The benchmark's table and chart."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean


@dataclass
class Row:
    """Milliseconds."""

    name: str
    compiling: float
    vox: float
    limit: float
    peers: dict[str, float] = field(default_factory=dict)
    variants: dict[str, float] = field(default_factory=dict)

    def lead(self) -> float:
        return min(self.peers.values(), default=math.nan) / self.vox


def format_time(time: float | None) -> str:
    return "–" if time is None else f"{time:.2f}" if time < 10 else f"{time:.0f}"


def format_table(rows: list[Row], peers: list[str]) -> str:
    cells = [["Workload", *peers, "Vox", "Limit", "Lead", "Over limit"]]
    cells.append(["---", *["--:"] * (len(peers) + 4)])
    for row in rows:
        times = map(format_time, [*map(row.peers.get, peers), row.vox, row.limit])
        cells.append([f"`{row.name}`", *times, f"{row.lead():.1f}x", f"{row.vox / row.limit:.1f}x"])
    leads = []
    for peer in peers:
        ratios = [row.peers[peer] / row.vox for row in rows if peer in row.peers]
        leads.append(f"{geometric_mean(ratios):.1f}x" if ratios else "–")
    lead = geometric_mean(row.lead() for row in rows)
    over = geometric_mean(row.vox / row.limit for row in rows)
    cells.append(
        ["Geometric mean, against Vox", *leads, "", "", f"**{lead:.2f}x**", f"**{over:.2f}x**"]
    )
    lines = [f"| {' | '.join(line)} |" for line in cells]
    lines += ["", f"- The longest compilation takes {max(row.compiling for row in rows):.0f} ms."]
    for row in rows:
        for variant, time in row.variants.items():
            lines.append(f"- `{row.name}` {variant}: {format_time(time)} ms.")
    return "\n".join(lines) + "\n"


def draw_chart(rows: list[Row], path: Path) -> None:
    from matplotlib import figure, rc_context

    rows = sorted((row for row in rows if row.peers), key=Row.lead)
    chart = figure.Figure(figsize=(7.5, 1 + 0.25 * len(rows)), layout="constrained")
    axes = chart.subplots()
    bars = axes.barh([row.name for row in rows], [row.lead() for row in rows], color="#2a6f97")
    labels = [f"{row.lead():.1f}x {min(row.peers, key=row.peers.__getitem__)}" for row in rows]
    axes.bar_label(bars, labels, padding=4)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("Vox's speed, as a multiple of the fastest other library's")
    axes.margins(x=0.25, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "vox"}):
        chart.savefig(path, metadata={"Date": None})
