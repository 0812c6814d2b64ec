"""NumPy writes records, a table holds them, NumPy reads. Usage: test_numpy_records.py RESAVE FOLDER

The folder may hold other people's struct_*.npy files.
"""

import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

try:
    import numpy as np
except ImportError:
    sys.exit(77)

RESAVE, SAMPLES = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
AOS, SOA, AOSOA = "1", "0", "8"


def load(path):
    with open(path, "rb") as file:
        return np.lib.format.read_array(file, max_header_size=1 << 20)


class Records(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        warnings.simplefilter("ignore")  # NumPy remarks on new header versions.

    def check_file(self, path, layouts=(AOS, SOA, AOSOA)):
        want = load(path)
        for layout in layouts:
            subprocess.run([RESAVE, path, self.folder / "out.npy", layout], check=True)
            got = load(self.folder / "out.npy")
            self.assertEqual((got.shape, got.dtype), (want.shape, want.dtype.newbyteorder("=")))
            for name in want.dtype.names:
                np.testing.assert_array_equal(got[name], want[name])

    def check(self, dtype, shape, order="C", layouts=(AOS, SOA, AOSOA)):
        records = np.zeros(shape, dtype, order=order)
        for number, name in enumerate(records.dtype.names):
            field = records[name]
            field[...] = np.arange(field.size).reshape(field.shape) + number
        np.save(self.folder / "in.npy", records)
        self.check_file(self.folder / "in.npy", layouts)

    def test_padding_byte_order_and_shapes(self):
        dtype = np.dtype([("a", "u1"), ("b", ">f8", (2, 3)), ("c", "<i2")], align=True)
        for shape in [(), (0,), (2, 0, 3), (37,), (3, 5, 7)]:
            for order in "CF":
                with self.subTest(shape=shape, order=order):
                    self.check(dtype, shape, order)

    def test_rows_larger_and_smaller_than_a_block(self):
        dtype = np.dtype([("a", "<i4", (255,)), ("b", "<f4")])
        self.check(dtype, (2, 8300), layouts=[SOA])
        self.check(dtype, (2, 3, 3000), "F", layouts=[AOSOA])

    def test_names_stay_text(self):
        self.check([("é'\"\\\t\n", "<c8"), ("数\u200b", "<u2"), ("'), ('x", "?")], (4,))

    def test_a_long_header(self):
        self.check([(f"{'x' * 70}{number}", "u1") for number in range(1024)], (3,))

    def test_samples(self):
        paths = sorted(SAMPLES.glob("struct_*.npy"))
        if not paths:
            self.skipTest("no sample files")
        for path in paths:
            with self.subTest(path=path.name):
                self.check_file(path)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
