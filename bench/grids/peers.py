#!/usr/bin/env python3
"""Times PyTorch and NumPy on the cases that bench-grids measured, and prints in its format.

    bench-grids | tee grids.tsv | bench/grids/peers.py

Peers get the interior of a dense array, which is the layout that they allocate.
"""

from __future__ import annotations

import importlib
import importlib.util
import math
import re
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

NAME = re.compile(r"(\w+) (\w+) \((.*?)\) halo (\d+) \w+(?: over \((.*)\))?")
DTYPES = {"u8": "uint8", "f16": "float16", "f32": "float32", "f64": "float64"}
SAMPLES = 3
SAMPLE_SECONDS = 0.003

Call = Callable[[], Any]


@dataclass(frozen=True)
class Case:
    operation: str
    dtype: str
    shape: tuple[int, ...]
    halo: int
    axes: tuple[int, ...]


def parse_case(name: str) -> Case:
    match = NAME.fullmatch(name)
    if match is None:
        raise SystemExit(f"expected the name of a case of bench-grids, found {name!r}")
    operation, dtype, shape, halo, axes = match.groups("")
    extents, reduced = (tuple(map(int, re.findall(r"\d+", text))) for text in (shape, axes))
    return Case(operation, DTYPES[dtype], extents, int(halo), reduced)


@lru_cache(maxsize=2)
def whole_array(library: Any, shape: tuple[int, ...], dtype: str, operand: int) -> Any:
    del operand  # Only tells two arrays apart.
    if library.__name__ == "torch":
        return library.randint(1, 252, shape, dtype=getattr(library, dtype), device="cuda")
    return library.resize(library.arange(1, 252, dtype=dtype), shape)


def whole_of(library: Any, case: Case, operand: int = 0) -> Any:
    shape = tuple(extent + 2 * case.halo for extent in case.shape)
    return whole_array(library, shape, case.dtype, operand)


def interior_of(library: Any, case: Case, operand: int = 0) -> Any:
    box = tuple(slice(case.halo, case.halo + extent) for extent in case.shape)
    return whole_of(library, case, operand)[box]


def periodic_fill(library: Any, case: Case, copy: Callable[[Any, Any], Any]) -> Call:
    """Six copies between views that were made beforehand."""
    whole, halo = whole_of(library, case), case.halo
    faces = [
        [whole[(slice(None),) * axis + (slice(start, start + halo),)] for start in starts]
        for axis, extent in enumerate(case.shape)
        for starts in ((0, extent), (extent + halo, halo))
    ]
    return lambda: [copy(ghosts, edges) for ghosts, edges in faces]


def numpy_call(numpy: Any, case: Case) -> Call:
    if case.operation == "periodic":
        return periodic_fill(numpy, case, numpy.copyto)
    a = interior_of(numpy, case)
    if case.operation == "dot":
        return partial(numpy.vdot, a, interior_of(numpy, case, 1))
    reduce = (numpy.add if case.operation == "sum" else numpy.maximum).reduce
    return partial(reduce, a, case.axes, keepdims=True, out=reduce(a, case.axes, keepdims=True))


def torch_call(torch: Any, case: Case) -> Call:
    if case.operation == "periodic":
        fill = periodic_fill(torch, case, torch.Tensor.copy_)
        fill()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            fill()
        return graph.replay  # type: ignore[no-any-return]
    a = interior_of(torch, case)
    if case.operation == "dot":
        return partial(torch.tensordot, a, interior_of(torch, case, 1), a.dim())
    return partial(torch.sum if case.operation == "sum" else torch.amax, a, case.axes)


def time_calls(call: Call, wait: Call, count: int) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(count):
        call()
    wait()
    return (time.perf_counter() - start) / count


def seconds_of(call: Call, wait: Call) -> float:
    call()
    count = math.ceil(SAMPLE_SECONDS / time_calls(call, wait, 1))
    return statistics.median(time_calls(call, wait, count) for _ in range(SAMPLES))


def measure(suite: str, case: Case) -> tuple[str, float] | None:
    """The peer's name and time, if it is installed."""
    module = "numpy" if suite.startswith("host-") else "torch"
    if importlib.util.find_spec(module) is None:
        return None
    library = importlib.import_module(module)
    if module == "numpy":
        return "NumPy", seconds_of(numpy_call(library, case), lambda: None)
    if not library.cuda.is_available():
        return None
    name = "PyTorch graph" if case.operation == "periodic" else "PyTorch"
    return name, seconds_of(torch_call(library, case), library.cuda.synchronize)


def main() -> None:
    for line in sys.stdin.read().splitlines():
        if fields := re.fullmatch(
            r"((?:host-)?(?:halos|reductions))\t(.*)\tndpitch\t.*\t(.*)", line
        ):
            suite, name, traffic_bytes = fields.groups()
            if timing := measure(suite, parse_case(name)):
                print(suite, name, timing[0], f"{timing[1]:.6e}", traffic_bytes, sep="\t")


if __name__ == "__main__":
    main()
