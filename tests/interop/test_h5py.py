"""Files that h5py wrote load, and h5py reads what is saved.

Usage: test_h5py.py RESAVE_PROGRAM [--measure-memory]
"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import h5py
    import numpy as np
except ImportError:
    sys.exit(77)

NAMES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64 c64 c128"
DTYPES = dict(zip(NAMES.split(), "?bhiqBHIQefdFD"))
STORAGE = {
    "contiguous": {},
    "chunked": {"chunks": (2, 3, 4), "maxshape": (None, 5, 7)},
    "compressed": {"compression": "gzip", "shuffle": True, "fletcher32": True},
}


class H5py(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.paths = [Path(folder.name) / name for name in ("in.h5", "out.h5")]
        self.file = h5py.File(self.paths[0], "w")

    def run_program(self, names):
        self.file.close()
        return subprocess.run([sys.argv[1], *self.paths, *names], capture_output=True, text=True)

    def resave(self, *names):
        """Gives each dataset's dtype as ndpitch names it, and its contents as saved."""
        result = self.run_program(names)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        *dtypes, peak = result.stdout.split()
        self.peak_bytes = 1024 * int(peak)
        with h5py.File(self.paths[1]) as file:
            return [(dtype, file[name][...]) for dtype, name in zip(dtypes, names)]

    def test_every_dtype_byte_order_and_storage(self):
        numbers = np.arange(105).reshape(3, 5, 7) - 9
        expected = {}
        for name, code in DTYPES.items():
            values = (numbers * (1 + 2j) if code in "FD" else numbers).astype(code)
            for order in "<>":
                for storage, options in STORAGE.items():
                    path = f"{storage}/größe {order}{name}"
                    stored = values.astype(values.dtype.newbyteorder(order))
                    self.file.create_dataset(path, data=stored, **options)
                    expected[path] = name, values
        for path, (name, found) in zip(expected, self.resave(*expected)):
            self.assertEqual(name, expected[path][0], path)
            np.testing.assert_array_equal(found, expected[path][1], path, strict=True)

    def test_other_shapes_and_types(self):
        self.file["scalar"] = 2.5
        self.file["empty"] = np.zeros((2, 0, 3), "f")
        self.file["upside down"] = np.array([0, 1], h5py.enum_dtype({"TRUE": 0, "FALSE": 1}, "i1"))
        self.file["enum"] = np.array([0, 300, 5], h5py.enum_dtype({"A": 0, "B": 300}, ">i2"))
        self.file.create_dataset("unwritten", (2,), "u4", chunks=(1,), fillvalue=7)
        expected = {"scalar": 2.5, "empty": np.zeros((2, 0, 3)), "upside down": [0, 1]}
        expected.update(enum=[0, 300, 5], unwritten=[7, 7])
        found = self.resave(*expected)
        self.assertEqual([name for name, _ in found], ["f64", "f32", "i8", "i16", "u32"])
        for (_, values), wanted in zip(found, expected.values()):
            self.assertEqual(values.shape, np.shape(wanted))
            np.testing.assert_array_equal(values, wanted)

    def test_long_doubles_keep_every_bit(self):
        thirds = np.array([1, -2], np.longdouble) / 3
        for name, values in {"real": thirds, "complex": thirds * (1 + 2j)}.items():
            self.file[name] = values
        (real_dtype, real), (complex_dtype, pairs) = self.resave("real", "complex")
        self.assertEqual((real_dtype, complex_dtype), ("opaque", "opaque"))
        np.testing.assert_array_equal(real.view("g"), thirds)
        np.testing.assert_array_equal(pairs.view("G"), thirds * (1 + 2j))

    def test_records_load_as_c_structs(self):
        def fields(order: str) -> list[tuple]:
            inner = [("on", "?"), ("count", order + "i4"), ("name", "S3")]
            head = [("tag", "u1"), ("inner", inner, (2,)), ("half", order + "f2")]
            return [*head, ("wave", order + "c8"), ("mass", order + "f8"), ("last", "i1")]

        values = [(1, [(True, 7, b"abc"), (False, -8, b"d")], 0.5, 1 - 2j, 2.5, -3)] * 2
        struct = np.dtype(fields("="), align=True)
        for order in "<>":
            self.file["packed" + order] = np.array(values, fields(order))
            self.file["aligned" + order] = np.array(values, np.dtype(fields(order), align=True))
        for name, found in self.resave(*self.file):
            self.assertEqual(name, "opaque")
            np.testing.assert_array_equal(found.view(struct), np.array(values, struct))

    @unittest.skipUnless("--measure-memory" in sys.argv, "sanitizers hold memory of their own")
    def test_memory_is_bounded(self):
        values = np.arange(1 << 25, dtype="u4").reshape(128, 512, 512)
        self.file.create_dataset("large", data=values, chunks=(128, 8, 8))
        self.file.create_dataset("tiny chunks", data=values[0], chunks=(1, 2))
        found = self.resave("large", "tiny chunks")
        self.assertTrue(np.array_equal(found[0][1], values))
        self.assertTrue(np.array_equal(found[1][1], values[0]))
        self.assertLess(self.peak_bytes, values.nbytes + (64 << 20))

    def test_what_cannot_load_is_refused_in_one_line(self):
        self.file["strings"] = ["a", "bc"]
        self.file.create_dataset("nested", (1,), [("names", h5py.string_dtype(), (2,))])
        self.file["null"] = h5py.Empty("f")
        self.file["deep"] = np.zeros((1,) * 17)
        self.file.create_dataset("huge", (1 << 30, 1 << 30), "f", chunks=(1, 1))
        self.file.create_group("group")
        damaged = self.file.create_dataset("damaged", data=np.arange(999), compression="gzip")
        damaged.id.write_direct_chunk((0,), b"not deflated")
        causes = {"strings": "variable lengths", "nested": "variable lengths", "null": "null"}
        causes.update(deep="found 17", huge="limit", group="not a dataset", damaged="H5Dread")
        for name, cause in causes.items():
            result = self.run_program([name])
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f"^[^\n]*: {name}: [^\n]*{cause}[^\n]*\n$")


unittest.main(argv=sys.argv[:1])
