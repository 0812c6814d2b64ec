"""The cases that bench-copy lists, and the bytes that their sources hold."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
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


def byte_offsets(side: Side, indices: tuple[Any, ...]) -> Any:
    """One row for each element: where its bytes are in the arena."""
    starts = side.offset_bytes + np.dot(side.stride_bytes, indices)
    return starts[:, None] + np.arange(side.dtype.itemsize)
