"""Reads the lines that every benchmark prints; bench/common/bench.h defines them."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path

NDPITCH = "ndpitch"
# These do simpler work than the case. They show what the hardware allows, and are nobody's peer.
YARDSTICKS = ("dense copy", "memcpy", "contiguous link", "one kernel")


@dataclass(frozen=True)
class Timing:
    seconds: float
    size_bytes: int

    @property
    def speed(self) -> float:
        """Bytes a second, which also compares a slice with the whole; else calls a second."""
        return (self.size_bytes or 1) / self.seconds


Timings = dict[str, Timing]  # By contender.
Suite = dict[str, Timings]  # By case.


@dataclass
class Measurements:
    suites: dict[str, Suite] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def add_line(self, line: str) -> None:
        """A later measurement replaces an earlier one of the same thing."""
        if line.startswith("#"):
            # Indented remarks are about one case, and stay in the measurement file.
            if not line.startswith("#  ") and line[1:].strip() not in self.remarks:
                self.remarks.append(line[1:].strip())
        elif line.strip():
            fields = line.split("\t")
            if len(fields) != 5:
                raise ValueError(f"expected 5 fields between tabs, found {len(fields)}")
            suite, case, contender, seconds, size_bytes = fields
            timing = Timing(float(seconds), int(size_bytes))
            if not 0 < timing.seconds < math.inf or timing.size_bytes < 0:
                raise ValueError(f"expected a time and a size, found {seconds} and {size_bytes}")
            self.suites.setdefault(suite, {}).setdefault(case, {})[contender] = timing

    def has_wrong_result(self, suite: str) -> bool:
        return any(remark.startswith(f"WRONG: {suite},") for remark in self.remarks)


def contenders_of(suite: Suite) -> list[str]:
    return list(dict.fromkeys(name for timings in suite.values() for name in timings))


def is_peer(contender: str) -> bool:
    return not contender.startswith(NDPITCH) and contender not in YARDSTICKS


def read_measurements(paths: list[Path]) -> Measurements:
    measurements = Measurements()
    for path in paths:
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                measurements.add_line(line)
            except ValueError as error:
                raise ValueError(f"{path}:{number}: {error}") from error
    if not measurements.suites:
        raise ValueError("expected measurements, found none")
    return measurements
