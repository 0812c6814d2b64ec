"""Holds the measurements against the goals."""

from __future__ import annotations

import re
import statistics
from dataclasses import dataclass

from goals import ANY_PEER, Goal, goals_for
from measurements import NDPITCH, Measurements, Suite, Timings, contenders_of, is_peer


@dataclass(frozen=True)
class Score:
    """One contender over the cases of one goal, in the goal's unit."""

    contender: str
    case_count: int
    mean: float
    worst: float
    worst_case: str


@dataclass(frozen=True)
class Outcome:
    goal: Goal
    ours: Score
    peer: Score | None  # The best one, unless the unit already compares with it.
    verdict: str


def figure(goal: Goal, timings: Timings, contender: str) -> float | None:
    if contender not in timings:
        return None
    speed = timings[contender].speed
    if goal.against is None:
        return speed / 1e9
    rivals = [
        timing.speed
        for name, timing in timings.items()
        if name == goal.against or (goal.against == ANY_PEER and is_peer(name))
    ]
    return (1 if goal.is_ratio else 100) * speed / max(rivals) if rivals else None


def score(goal: Goal, suite: Suite, contender: str) -> Score | None:
    figures = {
        case: value
        for case, timings in suite.items()
        if re.search(goal.cases, case) and (value := figure(goal, timings, contender)) is not None
    }
    if not figures:
        return None
    worst_case = min(figures, key=figures.__getitem__)
    mean = statistics.geometric_mean(figures.values())
    return Score(contender, len(figures), mean, figures[worst_case], worst_case)


def best_peer(goal: Goal, suite: Suite) -> Score | None:
    """The fastest of the peers that can do more than half of the cases; else of all peers."""
    if goal.is_ratio:
        return None
    scores = [score(goal, suite, name) for name in contenders_of(suite) if is_peer(name)]
    case_count = sum(bool(re.search(goal.cases, case)) for case in suite)
    return max(
        filter(None, scores),
        key=lambda peer: (2 * peer.case_count > case_count, peer.mean),
        default=None,
    )


def verdict(goal: Goal, ours: Score) -> str:
    if goal.mean is None and goal.worst is None:
        return ""
    return "met" if ours.mean >= (goal.mean or 0) and ours.worst >= (goal.worst or 0) else "missed"


def judge(measurements: Measurements) -> list[Outcome]:
    outcomes = []
    for goal in goals_for(measurements):
        suite = measurements.suites[goal.suite]
        if ours := score(goal, suite, NDPITCH):
            wrong = measurements.has_wrong_result(goal.suite)
            result = "wrong result" if wrong else verdict(goal, ours)
            outcomes.append(Outcome(goal, ours, best_peer(goal, suite), result))
    return outcomes


def rounded(value: float) -> str:
    """Three significant digits, or the whole number where that has more."""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")
