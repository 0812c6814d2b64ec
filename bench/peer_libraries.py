"""How each array library is asked to do a case of bench-copy."""

from __future__ import annotations

import importlib
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from peer_cases import FILL_VALUE, PATTERN, Case, Side, byte_offsets, pattern_repeats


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
