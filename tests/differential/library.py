"""The parts of ndpitch that the differential test calls, through ctypes."""

import ctypes

import numpy as np

MAX_RANK = 16
KINDS = {"b": 2, "i": 3, "u": 4, "f": 5, "c": 7}
HOST, PINNED, DEVICE, MANAGED = range(4)
i32, i64 = ctypes.c_int32, ctypes.c_int64


class Dims(ctypes.Structure):
    _fields_ = (("rank", i32), ("at", i64 * MAX_RANK))


class Array(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("shape", Dims),
        ("stride_bytes", i64 * MAX_RANK),
        ("dtype", i32),
        ("space", i32),
        ("halo", i32 * MAX_RANK),
        ("device", i32),
        ("flags", i32),
        ("rest", i64 * 5),
    )


def dims(numbers):
    return Dims(len(numbers), (i64 * MAX_RANK)(*map(int, numbers)))


def dtype_of(dtype):
    return dtype.itemsize * 256 + KINDS[dtype.kind]


class Library:
    def __init__(self, path):
        self.dll = ctypes.CDLL(path)
        self.dll.pit_last_error.restype = ctypes.c_char_p

    def call(self, name, *arguments):
        passed = [ctypes.byref(each) if isinstance(each, Array) else each for each in arguments]
        assert getattr(self.dll, f"pit_{name}")(*passed) == 0, self.dll.pit_last_error().decode()

    def make(self, name, *arguments):
        made = Array()
        self.call(name, made, *arguments)
        return made

    def wrap(self, values):
        pointer, strides = ctypes.c_void_p(values.ctypes.data), dims(values.strides).at
        return self.make("wrap", pointer, HOST, dtype_of(values.dtype), dims(values.shape), strides)

    def store(self, values, space):
        array = self.make("alloc", space, dtype_of(values.dtype), dims(values.shape), None)
        self.call("copy", array, self.wrap(values), None)
        return array

    def fetch(self, array, dtype):
        values = np.empty(array.shape.at[: array.shape.rank], dtype)
        self.call("copy", self.wrap(values), array, None)
        return values
