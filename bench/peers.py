#!/usr/bin/env python3
"""Times other array libraries on the cases of bench-copy, and prints in its format.

    bench-copy --list ttc57 odd | bench/peers.py [PEER ...]

Each peer writes into an existing array where it can, and a sample of every result is checked.
"""

from __future__ import annotations

import argparse
import importlib.util
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from peer_cases import FILL_VALUE, PATTERN, Case, byte_offsets, parse_case
from peer_libraries import PEERS, Peer

CHECKED_ELEMENTS = 4096
SAMPLES = 3
SAMPLE_SECONDS = 0.005  # Long enough that the wait at the end of a sample does not count.
SLOW_SECONDS = 0.1  # A call this slow is timed once.


def is_right(peer: Peer, case: Case, result: Any) -> bool:
    random = np.random.default_rng()
    indices = tuple(random.integers(extent, size=CHECKED_ELEMENTS) for extent in case.shape)
    if case.operation == "fill":
        expected = np.full(CHECKED_ELEMENTS, FILL_VALUE)
    else:
        expected = PATTERN[byte_offsets(case.src, indices) % PATTERN.size].view(case.src.dtype)
    found = np.asarray(peer.sample(case, result, indices))
    return bool(found.tobytes() == expected.astype(case.dst.dtype).tobytes())


def time_calls(peer: Peer, call: Callable[[], Any], count: int) -> tuple[float, Any]:
    """The seconds that one of `count` calls takes, and the last result."""
    start = time.perf_counter()
    for _ in range(count):
        result = call()
    peer.wait(result)
    return (time.perf_counter() - start) / count, result


def measure(peer: Peer, case: Case) -> bool:
    """Prints the measurement; returns whether the result was right."""
    call = peer.prepare(case)
    if peer.warms_up:
        peer.wait(call())
    seconds, result = time_calls(peer, call, 1)
    if seconds < SLOW_SECONDS:
        count = math.ceil(SAMPLE_SECONDS / seconds)
        seconds = statistics.median(time_calls(peer, call, count)[0] for _ in range(SAMPLES))
    if not is_right(peer, case, result):
        print(f"# WRONG: {case.suite}, {case.name}, {peer.name}", flush=True)
        return False
    fields = (case.suite, case.name, peer.name, f"{seconds:.6e}", case.traffic_bytes)
    print(*fields, sep="\t", flush=True)
    return True


def run_peer(name: str, cases: list[Case]) -> bool:
    """Returns whether every result was right."""
    if importlib.util.find_spec(PEERS[name].module) is None:
        print(f"{name}: skipped, not installed", file=sys.stderr)
        return True
    start = time.perf_counter()
    peer = PEERS[name]()
    cases = [case for case in cases if case.operation in ("copy", "fill") and peer.takes(case)]
    if not cases:
        return True
    print(f"# {name}: {peer.library.__version__}")
    peer.allocate(cases)
    verdicts = [measure(peer, case) for case in cases]
    print(f"{name}: {len(cases)} cases in {time.perf_counter() - start:.1f} s", file=sys.stderr)
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("peers", nargs="*", metavar="PEER", help=f"default: {', '.join(PEERS)}")
    names = parser.parse_args().peers or list(PEERS)
    if unknown := set(names) - set(PEERS):
        parser.error(f"expected one of {', '.join(PEERS)}, found {', '.join(sorted(unknown))}")
    cases = [parse_case(line) for line in sys.stdin]
    verdicts = [run_peer(name, cases) for name in names]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
