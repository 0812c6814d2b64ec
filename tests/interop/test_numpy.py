"""DLPack against NumPy. The modules `probe` and `solver` must be on PYTHONPATH."""

import types
import unittest
import weakref

import numpy as np
import probe
import solver

NAMES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64 c64 c128"
DTYPES = dict(zip(NAMES.split(), "?bhiqBHIQefdFD"))


class Legacy:
    """A producer from before DLPack 1.0."""

    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def iota(dtype="f"):
    return np.arange(3 * 5 * 7).reshape(3, 5, 7).astype(dtype)


def views(array):
    yield from (array, array.T, array[::-1, 1:4, ::-2], array[:, None, 2], array[1, 2, 3, ...])
    yield array[:, :0]


class NumPy(unittest.TestCase):
    def test_every_dtype_and_view_is_read_and_shared(self):
        for name, dtype in DTYPES.items():
            for view in views(iota(dtype)):
                for wrap in (lambda array: array, Legacy):
                    converted = np.full(view.shape, -1, "D")
                    probe.copy(converted, wrap(view))
                    np.testing.assert_array_equal(converted, view)

                    producer, found = probe.transpose(wrap(view))
                    shared = np.from_dlpack(wrap(producer))
                    self.assertEqual((found, shared.dtype), (name, view.dtype))
                    np.testing.assert_array_equal(shared, view.T)
                    self.assertTrue(view.size == 0 or shared.ctypes.data == view.ctypes.data)

    def test_writes_reach_only_the_view(self):
        found, expected = iota(), iota()
        probe.copy(found[::-1, 1, 1::2], iota("i")[:, :3, 0])
        expected[::-1, 1, 1::2] = iota("i")[:, :3, 0]
        np.testing.assert_array_equal(found, expected)

    def test_read_only_stays_so(self):
        array = np.broadcast_to(iota()[0], (3, 5, 7))
        with self.assertRaisesRegex(ValueError, "read-only"):
            probe.copy(array, iota())
        producer, _ = probe.transpose(array)
        self.assertFalse(np.from_dlpack(producer).flags.writeable)
        with self.assertRaisesRegex(BufferError, "read-only"):
            producer.__dlpack__()
        self.assertTrue(np.from_dlpack(probe.transpose(iota())[0]).flags.writeable)

    def test_a_producers_copy_is_not_written(self):
        array = iota()
        copying = types.SimpleNamespace(
            __dlpack__=lambda **request: array.__dlpack__(**request, copy=True),
            __dlpack_device__=array.__dlpack_device__,
        )
        with self.assertRaisesRegex(ValueError, "read-only"):
            probe.copy(copying, iota())

    def test_memory_lives_as_long_as_its_last_user(self):
        array = iota()
        alive = weakref.ref(array)
        producer, _ = probe.transpose(array)
        users = [np.from_dlpack(producer), np.from_dlpack(Legacy(producer))]
        users += [producer.__dlpack__(), producer.__dlpack__(max_version=(1, 0)), producer]
        probe.copy(iota(), array)
        del array, producer
        while users:
            self.assertIsNotNone(alive())
            users.pop()
        self.assertIsNone(alive())

    def test_refusals_raise_and_keep_nothing(self):
        array = np.zeros((1,) * 17)
        alive = weakref.ref(array)
        with self.assertRaisesRegex(BufferError, "found 17"):
            probe.transpose(array)
        del array
        self.assertIsNone(alive())
        with self.assertRaisesRegex(AttributeError, "__dlpack_device__"):
            probe.transpose([1, 2])
        producer, _ = probe.transpose(iota())
        for request in ({"copy": True}, {"dl_device": (2, 0)}):
            with self.assertRaisesRegex(BufferError, "only in place"):
                producer.__dlpack__(**request)

    def test_the_solver_example(self):
        field = iota("d")[::-1].T
        padded = np.pad(field, 1)
        neighbours = sum(np.roll(padded, side, axis) for axis in range(3) for side in (-1, 1))
        expected = (0.4 * padded + 0.1 * neighbours)[1:-1, 1:-1, 1:-1]
        np.testing.assert_allclose(np.from_dlpack(solver.heat(field, 1)), expected, rtol=1e-6)
        with self.assertRaisesRegex(ValueError, "rank"):
            solver.heat(field[0], 1)


if __name__ == "__main__":
    unittest.main()
