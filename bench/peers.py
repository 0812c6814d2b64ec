#!/usr/bin/env python3
"""Times other array libraries on the cases of bench-copy, and prints in its format.

    bench-copy --list ttc57 odd | bench/peers.py [PEER ...]

Each peer writes into an existing array where it can, and a sample of every result is checked.
"""

from __future__ import annotations

import argparse
import importlib
import importlib.util
import json
import math
import os
import statistics
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

DTYPES = {
    "u8": "uint8",
    "u16": "int16",  # The same bits, in a type that every peer has.
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
}
FILL_VALUE = 1.0
CHECKED_ELEMENTS = 4096
SAMPLES = 3
SAMPLE_SECONDS = 0.005  # Long enough that the wait at the end of a sample does not count.
SLOW_SECONDS = 0.1  # A call this slow is timed once.

# Sources repeat these bytes: a prime number of f32, which read as f64 are ordinary numbers too.
PATTERN = np.random.default_rng(0).uniform(0.5, 2, 1_000_003).astype(np.float32).view(np.uint8)


@dataclass(frozen=True)
class Side:
    space: str
    dtype: np.dtype[Any]
    offset_bytes: int
    stride_bytes: tuple[int, ...]


@dataclass(frozen=True)
class Case:
    suite: str
    name: str
    operation: str
    traffic_bytes: int
    shape: tuple[int, ...]
    dst: Side
    src: Side

    @property
    def spaces(self) -> set[str]:
        return {self.dst.space, self.src.space}


def parse_side(fields: dict[str, Any]) -> Side:
    """A struct becomes a last axis of integers, as a user of these libraries would write it."""
    strides = tuple(fields["stride_bytes"])
    if fields["dtype"] in DTYPES:
        dtype = np.dtype(DTYPES[fields["dtype"]])
    else:
        dtype = np.dtype(f"i{math.gcd(fields['element_bytes'], 8)}")
        strides += (dtype.itemsize,)
    return Side(fields["space"], dtype, fields["offset_bytes"], strides)


def parse_case(line: str) -> Case:
    fields = json.loads(line)
    dst, src, shape = parse_side(fields["dst"]), parse_side(fields["src"]), tuple(fields["shape"])
    if len(dst.stride_bytes) > len(shape):
        shape += (fields["dst"]["element_bytes"] // dst.dtype.itemsize,)
    return Case(
        fields["suite"],
        fields["name"],
        fields["operation"],
        fields["traffic_bytes"],
        shape,
        dst,
        src,
    )


def pattern_repeats(side: Side, shape: tuple[int, ...]) -> int:
    """How many copies of the pattern hold the array that `side` is a box of."""
    reach_bytes = max(extent * stride for extent, stride in zip(shape, side.stride_bytes))
    return (side.offset_bytes + reach_bytes) // PATTERN.size + 1


def host_view(arena: Any, side: Side, shape: tuple[int, ...]) -> Any:
    return np.ndarray(shape, side.dtype, arena, side.offset_bytes, side.stride_bytes)


class Peer(ABC):
    """One library. Sources and destinations each get one arena in each space."""

    name: str
    module: str
    warms_up = True

    def __init__(self) -> None:
        self.library: Any = importlib.import_module(self.module)
        self.arenas: dict[tuple[str, str], Any] = {}

    def allocate(self, cases: list[Case]) -> None:
        repeats: dict[tuple[str, str], int] = {}
        for case in cases:
            for role, side in (("dst", case.dst), ("src", case.src)):
                key = (role, side.space)
                repeats[key] = max(repeats.get(key, 0), pattern_repeats(side, case.shape))
        for (role, space), count in repeats.items():
            # Destinations start as something that no source holds.
            block = PATTERN if role == "src" else ~PATTERN
            self.arenas[role, space] = self.tile(block, count, space)

    def tile(self, block: Any, count: int, space: str) -> Any:
        return np.tile(block, count)

    def wait(self, result: Any) -> None:
        """Returns once `result`, and all work before it, is complete."""
        del result

    @abstractmethod
    def takes(self, case: Case) -> bool: ...

    @abstractmethod
    def prepare(self, case: Case) -> Callable[[], Any]:
        """The call to time."""

    @abstractmethod
    def sample(self, case: Case, result: Any, indices: tuple[Any, ...]) -> Any:
        """Those elements of the destination, as a NumPy array."""


class InPlacePeer(Peer):
    """A library with strided views that can be written."""

    @abstractmethod
    def view(self, arena: Any, side: Side, shape: tuple[int, ...]) -> Any: ...

    def destination(self, case: Case) -> Any:
        return self.view(self.arenas["dst", case.dst.space], case.dst, case.shape)

    def source(self, case: Case) -> Any:
        return self.view(self.arenas["src", case.src.space], case.src, case.shape)

    def prepare(self, case: Case) -> Callable[[], Any]:
        if case.operation == "fill":
            return partial(self.destination(case).fill, FILL_VALUE)
        return partial(self.library.copyto, self.destination(case), self.source(case))


class NumPy(InPlacePeer):
    name, module, warms_up = "NumPy", "numpy", False

    def takes(self, case: Case) -> bool:
        return case.spaces == {"host"}

    def view(self, arena: Any, side: Side, shape: tuple[int, ...]) -> Any:
        return host_view(arena, side, shape)

    def sample(self, case: Case, result: Any, indices: tuple[Any, ...]) -> Any:
        return self.destination(case)[indices]


class CuPy(InPlacePeer):
    name, module = "CuPy", "cupy"

    def takes(self, case: Case) -> bool:
        return case.spaces == {"device"} and self.library.is_available()

    def tile(self, block: Any, count: int, space: str) -> Any:
        return self.library.tile(self.library.asarray(block), count)

    def view(self, arena: Any, side: Side, shape: tuple[int, ...]) -> Any:
        memory = arena.data + side.offset_bytes
        return self.library.ndarray(shape, side.dtype, memory, side.stride_bytes)

    def wait(self, result: Any) -> None:
        self.library.cuda.runtime.deviceSynchronize()

    def sample(self, case: Case, result: Any, indices: tuple[Any, ...]) -> Any:
        offsets = byte_offsets(case.dst, indices)
        return self.arenas["dst", "device"].take(offsets).get().view(case.dst.dtype).ravel()


class PyTorch(InPlacePeer):
    name, module = "PyTorch", "torch"

    def takes(self, case: Case) -> bool:
        return "device" in case.spaces and self.library.cuda.is_available()

    def tile(self, block: Any, count: int, space: str) -> Any:
        tensor = self.library.from_numpy(block)
        arena = (tensor.cuda() if space == "device" else tensor).repeat(count)
        return arena.pin_memory() if space == "pinned" else arena

    def view(self, arena: Any, side: Side, shape: tuple[int, ...]) -> Any:
        size = side.dtype.itemsize
        elements = arena[: len(arena) // size * size].view(getattr(self.library, side.dtype.name))
        strides = [stride // size for stride in side.stride_bytes]
        return elements.as_strided(shape, strides, side.offset_bytes // size)

    def prepare(self, case: Case) -> Callable[[], Any]:
        if case.operation == "fill":
            return partial(self.destination(case).fill_, FILL_VALUE)
        return partial(self.destination(case).copy_, self.source(case))

    def wait(self, result: Any) -> None:
        self.library.cuda.synchronize()

    def sample(self, case: Case, result: Any, indices: tuple[Any, ...]) -> Any:
        return result[tuple(map(self.library.from_numpy, indices))].cpu().numpy()


class Jax(Peer):
    """It has no views: a compiled function slices the source's parent and returns a dense array."""

    name, module = "JAX", "jax"

    def __init__(self) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        super().__init__()
        self.library.config.update("jax_enable_x64", True)

    def takes(self, case: Case) -> bool:
        dense = [math.prod(case.shape[axis + 1 :]) for axis in range(len(case.shape))]
        return (
            case.operation == "copy"
            and case.spaces == {"device"}
            and case.dst.stride_bytes == tuple(case.dst.dtype.itemsize * step for step in dense)
            and self.library.default_backend() == "gpu"
        )

    def allocate(self, cases: list[Case]) -> None:
        count = max(pattern_repeats(case.src, case.shape) for case in cases)
        self.arenas["src", "host"] = np.tile(PATTERN, count)

    def prepare(self, case: Case) -> Callable[[], Any]:
        order = np.argsort([-stride for stride in case.src.stride_bytes], kind="stable")
        strides = [case.src.stride_bytes[axis] for axis in order]
        box, rest = [], case.src.offset_bytes
        for axis, stride in zip(order, strides):
            start, rest = divmod(rest, stride)
            box.append(slice(start, start + case.shape[axis]))
        shape = [box[0].stop] + [outer // inner for outer, inner in zip(strides, strides[1:])]
        parent = np.ndarray(shape, case.src.dtype, self.arenas["src", "host"])
        axes = np.argsort(order).tolist()
        move = self.library.jit(lambda x: x[tuple(box)].transpose(axes).astype(case.dst.dtype))
        return partial(move, self.library.device_put(parent))

    def wait(self, result: Any) -> None:
        result.block_until_ready()

    def sample(self, case: Case, result: Any, indices: tuple[Any, ...]) -> Any:
        return self.library.jit(lambda x, at: x[at])(result, indices)


PEERS: dict[str, Any] = {peer.name: peer for peer in (PyTorch, CuPy, Jax, NumPy)}


def byte_offsets(side: Side, indices: tuple[Any, ...]) -> Any:
    """One row for each element: where its bytes are in the arena."""
    starts = side.offset_bytes + np.dot(side.stride_bytes, indices)
    return starts[:, None] + np.arange(side.dtype.itemsize)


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
