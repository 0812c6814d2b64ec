"""The parts of ndpitch that the differential test calls, through ctypes."""

import ctypes
import functools

import numpy as np

MAX_RANK = 16
KINDS = {"b": 2, "i": 3, "u": 4, "f": 5, "c": 7}
HOST, PINNED, DEVICE, MANAGED = range(4)
ARENA_BYTES = 16 << 20
i32, i64, address = ctypes.c_int32, ctypes.c_int64, ctypes.c_void_p


class Dims(ctypes.Structure):
    _fields_ = (("rank", i32), ("at", i64 * MAX_RANK))


class Array(ctypes.Structure):
    _fields_ = (
        ("data", address),
        ("shape", Dims),
        ("stride_bytes", i64 * MAX_RANK),
        ("dtype", i32),
        ("space", i32),
        ("halo", i32 * MAX_RANK),
        ("device", i32),
        ("flags", i32),
        ("rest", i64 * 5),
    )


class Layout(ctypes.Structure):
    _fields_ = (("array", Array), ("size_bytes", i64), ("rest", i64 * 3))


@functools.lru_cache(1 << 16)
def dims(numbers):
    return Dims(len(numbers), numbers)


def dtype_of(dtype):
    return dtype.itemsize * 256 + KINDS[dtype.kind]


class Library:
    """Arrays are passed as ctypes.byref gives them. They come from arenas while those last, since
    CUDA takes longer to allocate one than a whole case takes."""

    def __init__(self, path):
        self.dll = ctypes.CDLL(path)
        self.dll.pit_last_error.restype = ctypes.c_char_p
        self.arenas, self.used_bytes, self.owners = {}, 0, []

    def call(self, name, *arguments):
        assert getattr(self.dll, name)(*arguments) == 0, self.dll.pit_last_error().decode()

    def make(self, name, *arguments):
        made = ctypes.byref(Array())
        self.call(name, made, *arguments)
        return made

    def wrap(self, data, space, dtype, shape):
        return self.make("pit_wrap", address(data), space, dtype_of(dtype), dims(shape), None)

    def reserve(self, space, size_bytes):
        """An address in that space's arena, or None."""
        if self.used_bytes + size_bytes > ARENA_BYTES:
            return None
        if space not in self.arenas:
            arena, byte = Array(), dtype_of(np.dtype("B"))
            self.call(
                "pit_alloc", ctypes.byref(arena), space, byte, dims((ARENA_BYTES + 512,)), None
            )
            self.arenas[space] = arena.data + -arena.data % 512
        start = self.used_bytes
        self.used_bytes += size_bytes + -size_bytes % 512
        return self.arenas[space] + start

    def allocate(self, space, dtype, shape):
        layout, request = Layout(), (space, dtype_of(dtype), dims(shape), None)
        self.call("pit_layout_of", ctypes.byref(layout), *request)
        if block := self.reserve(space, layout.size_bytes):
            return self.make("pit_wrap_layout", address(block), ctypes.byref(layout))
        self.owners.append(self.make("pit_alloc", *request))
        return self.owners[-1]

    def free_all(self):
        self.used_bytes = 0
        while self.owners:
            self.call("pit_free", self.owners.pop())

    def store(self, values, space):
        array = self.allocate(space, values.dtype, values.shape)
        source = self.wrap(values.ctypes.data, HOST, values.dtype, values.shape)
        self.call("pit_copy", array, source, None)
        return array

    def fetch(self, array, like, space):
        """The array's values. Through pinned memory they are there only after pit_sync."""
        if space == PINNED and (data := self.reserve(space, like.nbytes)):
            values = np.ndarray(
                like.shape, like.dtype, (ctypes.c_char * ARENA_BYTES).from_address(data)
            )
        else:
            values, space = np.empty(like.shape, like.dtype), HOST
            data = values.ctypes.data
        self.call("pit_copy", self.wrap(data, space, like.dtype, like.shape), array, None)
        return values
