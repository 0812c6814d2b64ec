"""The report as an SVG bar chart. Text only ever passes through ElementTree, which escapes it."""

from __future__ import annotations

import math
import xml.etree.ElementTree as ET

from outcomes import Outcome, Score, rounded

WIDTH, MARGIN, BARS_LEFT, BARS_WIDTH = 860, 16, 270, 380
LINE, BAR, ROW_GAP = 22, 14, 8
INK, FAINT, GRID = "#1f2328", "#59636e", "#d8dee4"
# For each contender: the bar up to its worst case, and the rest of the way to its mean.
OURS, PEER = ("#0b5cad", "#7fb5ec"), ("#767f89", "#c4cad1")


class Chart:
    """Grows downwards."""

    def __init__(self) -> None:
        self.root = ET.Element("svg", {"font-family": "sans-serif", "font-size": "12"})
        self.add("rect", width="100%", height="100%", fill="white")
        self.bottom = MARGIN

    def add(self, tag: str, **attributes: str | float) -> ET.Element:
        values = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
            for name, value in attributes.items()
        }
        return ET.SubElement(self.root, tag, values)

    def text(self, x: float, y: float, text: str, fill: str = INK, **attributes: str) -> None:
        self.add("text", x=x, y=y, fill=fill, **attributes).text = text

    def bar(self, score: Score, scale: float, colours: tuple[str, str]) -> None:
        for value, colour in ((score.mean, colours[1]), (score.worst, colours[0])):
            width = value * scale
            self.add("rect", x=BARS_LEFT, y=self.bottom, width=width, height=BAR - 1, fill=colour)
        label = f"{score.contender} {rounded(score.mean)} / {rounded(score.worst)}"
        self.text(BARS_LEFT + BARS_WIDTH + 14, self.bottom + BAR - 3, label, colours[0])
        self.bottom += BAR

    def panel(self, unit: str, outcomes: list[Outcome]) -> None:
        scores = [score for each in outcomes for score in (each.ours, each.peer) if score]
        ticks = ticks_up_to(max(score.mean for score in scores))
        scale = BARS_WIDTH / ticks[-1]
        self.bottom += LINE
        self.text(MARGIN, self.bottom, unit, font_weight="bold")
        top = self.bottom + 4
        end = top + len(scores) * BAR + len(outcomes) * ROW_GAP + ROW_GAP
        for tick in ticks:
            x = BARS_LEFT + tick * scale
            self.add("line", x1=x, x2=x, y1=top, y2=end, stroke=GRID)
            self.text(x, self.bottom, f"{tick:g}", FAINT, text_anchor="middle")
        self.bottom = top + ROW_GAP
        for outcome in outcomes:
            self.text(BARS_LEFT - 8, self.bottom + BAR - 3, outcome.goal.title, text_anchor="end")
            self.bar(outcome.ours, scale, OURS)
            if outcome.peer:
                self.bar(outcome.peer, scale, PEER)
            self.bottom += ROW_GAP

    def finish(self) -> str:
        height = self.bottom + MARGIN
        self.root.attrib.update(
            xmlns="http://www.w3.org/2000/svg",
            width=str(WIDTH),
            height=str(height),
            viewBox=f"0 0 {WIDTH} {height}",
        )
        ET.indent(self.root)
        return ET.tostring(self.root, encoding="unicode") + "\n"


def ticks_up_to(largest: float) -> list[float]:
    """Round numbers from 0 to just past `largest`, in at most six steps."""
    decade = 10.0 ** math.floor(math.log10(largest / 6))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if 6 * decade * factor >= largest)
    return [step * index for index in range(math.ceil(largest / step) + 1)]


def svg(outcomes: list[Outcome]) -> str:
    """One panel for each unit of speed. Ratios to a peer are left to the table."""
    panels: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        if not outcome.goal.is_ratio:
            panels.setdefault(outcome.goal.unit, []).append(outcome)
    chart = Chart()
    chart.bottom += BAR
    legend = (
        "Longer is faster. Each bar ends at the geometric mean, its dark part at the worst case."
    )
    chart.text(MARGIN, chart.bottom, legend, FAINT)
    chart.bottom += ROW_GAP
    for unit, members in panels.items():
        chart.panel(unit, members)
    return chart.finish()
