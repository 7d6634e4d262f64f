"""Figures as Markdown tables and a chart."""

import re
from collections import defaultdict
from importlib import import_module
from pathlib import Path

BETWEEN_MARKS = re.compile(r"(?<=<!-- make bench writes from here -->\n).*(?=<!-- to here -->)", re.DOTALL)


class Results:
    def __init__(self, name: str, figures: list[dict]) -> None:
        self.scenario = import_module(f"benchmarks.scenarios.{name}")
        self.steps: dict[str, dict[str, list[dict]]] = defaultdict(lambda: defaultdict(list))
        for figure in figures:
            self.steps[figure["step"]][figure["contender"]].append(figure)

    def seconds(self, step: str, contender: str) -> list[float]:
        return [figure["seconds"] for figure in self.steps[step][contender]]

    def speed(self, step: str, other: str) -> list[float]:
        """How many times as fast as the other the library is, at each size."""
        pairs = zip(self.seconds(step, "library"), self.seconds(step, other), strict=False)
        return [theirs / ours for ours, theirs in pairs]

    def disagreements(self) -> list[str]:
        found = defaultdict(dict)
        for step, contenders in self.steps.items():
            for figure in (figure for figures in contenders.values() for figure in figures):
                if figure["found"] is not None:
                    found[step, figure["size"]][figure["contender"]] = figure["found"]
        return [f"{step}, {size}: found {each}" for (step, size), each in found.items() if len({*each.values()}) > 1]

    def table(self) -> str:
        scenario = self.scenario
        others = {other: getattr(scenario, other.upper()) for other in ("peer", "engine") if hasattr(scenario, other)}
        columns = {"library": "Library", "HTTP": "HTTP", "CLI": "CLI"} | others
        lines = [["Step", *columns.values(), "Peak MB"], ["---"] * (len(columns) + 2)]
        for step, contenders in self.steps.items():
            cells = [_times(self.seconds(step, contender)) for contender in columns]
            peaks = [f"{contenders[name][-1]['megabytes']:.0f}" if contenders[name] else "-" for name in columns]
            lines.append([step, *cells, ", ".join(peaks)])
        title = scenario.TITLE.format(" · ".join(f"{size:,}" for size in scenario.SIZES))
        return f"\n**{title}**\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _times(seconds: list[float]) -> str:
    if not seconds:
        return ""
    unit, scale = ("s", 1) if max(seconds) >= 1 or min(seconds) >= 0.1 else ("ms", 1000)
    return " · ".join(f"{float(f'{scale * each:.2g}'):g}" for each in seconds) + f" {unit}"


def publish(kept: list[Results], docs: Path) -> None:
    page, tables = docs / "measurements.md", "".join(results.table() for results in kept) + "\n"
    page.write_text(BETWEEN_MARKS.sub(lambda _: tables, page.read_text(encoding="utf-8")), encoding="utf-8")
    draw(kept, docs / "images" / "speed.png")


def draw(kept: list[Results], path: Path) -> None:
    from matplotlib.figure import Figure

    panels = {"peer": ("Times as fast as the peer", 2), "engine": ("Time, as a multiple of the bare engine's", 1)}
    bars = {other: _bars(kept, other) for other in panels}
    figure = Figure((9, 0.24 * sum(map(len, bars.values())) + 1.5), layout="constrained")
    axes = figure.subplots(len(panels), height_ratios=[len(each) for each in bars.values()])
    for axis, (other, (title, goal)) in zip(axes, panels.items(), strict=True):
        labels, ratios = zip(*bars[other], strict=True)
        good = [ratio >= 2 if other == "peer" else ratio <= 2 for ratio in ratios]
        drawn = axis.barh(range(len(ratios)), ratios, color=["#2a6f97" if met else "#d1603d" for met in good])
        axis.bar_label(drawn, [f"{float(f'{ratio:.2g}'):g}×" for ratio in ratios], padding=3, fontsize=8)
        axis.axvline(goal, color="black", linewidth=0.8, linestyle=":")
        axis.set_yticks(range(len(labels)), labels, fontsize=8)
        axis.set(xscale="log", xlim=(min(0.5, min(ratios) / 1.5), max(ratios) * 2), ylim=(len(labels) - 0.4, -0.6))
        axis.set_title(f"{title}, at the usual size", fontsize=10, loc="left")
        axis.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100, metadata={"Software": None})


def _bars(kept: list[Results], other: str) -> list[tuple[str, float]]:
    return [
        (f"{step} ({getattr(results.scenario, other.upper())})", speed[1] if other == "peer" else 1 / speed[1])
        for results in kept
        for step in results.steps
        if (speed := results.speed(step, other))
    ]
