"""The report as Markdown."""

from __future__ import annotations

import re

from measurements import YARDSTICKS, Measurements, Suite, Timings, contenders_of
from outcomes import Outcome, rounded


def escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#]", r"\\\g<0>", text)


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(escape, cells))} |\n" for cells in lines)


def goal_row(outcome: Outcome) -> list[str]:
    goal, ours, peer = outcome.goal, outcome.ours, outcome.peer
    targets = ["-" if value is None else f"{value:g}" for value in (goal.mean, goal.worst)]
    rival = ""
    if peer:
        rival = f"{peer.contender} {rounded(peer.mean)} / {rounded(peer.worst)}"
        if peer.case_count != ours.case_count:
            rival += f" on {peer.case_count}"
    return [
        goal.title,
        str(ours.case_count),
        goal.unit,
        " / ".join(targets) if outcome.verdict else "",
        f"{rounded(ours.mean)} / {rounded(ours.worst)}",
        rival,
        outcome.verdict,
        ours.worst_case,
    ]


def goal_table(outcomes: list[Outcome]) -> str:
    header = ["work", "cases", "unit", "goal", "ndpitch", "best peer", "result", "worst case"]
    legend = "Each pair of figures is the geometric mean and the worst case.\n\n"
    return legend + table(header, [goal_row(outcome) for outcome in outcomes])


def cell(timings: Timings, contender: str) -> str:
    if contender not in timings:
        return ""
    timing = timings[contender]
    if timing.size_bytes < 100_000:
        return f"{rounded(1e6 * timing.seconds)} µs"
    text = f"{rounded(timing.speed / 1e9)} GB/s"
    for yardstick in YARDSTICKS:
        if yardstick in timings and yardstick != contender:
            text += f" ({100 * timing.speed / timings[yardstick].speed:.0f}%)"
    return text


def case_table(suite: Suite) -> str:
    names = contenders_of(suite)
    rows = [[case, *(cell(timings, name) for name in names)] for case, timings in suite.items()]
    return table(["case", *names], rows)


def markdown(measurements: Measurements, outcomes: list[Outcome], chart_name: str) -> str:
    parts = [
        "# Benchmarks\n",
        "".join(f"- {escape(remark)}\n" for remark in measurements.remarks),
        f"![Speed of ndpitch and its best peer]({chart_name})\n",
        goal_table(outcomes),
    ]
    for name, suite in measurements.suites.items():
        parts += [f"## {escape(name)}\n", case_table(suite)]
    return "\n".join(parts)
