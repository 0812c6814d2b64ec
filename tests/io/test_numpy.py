"""NumPy writes, ndpitch loads and saves, NumPy reads. Usage: test_numpy.py RESAVE [FOLDER]

With a folder, checks the .npy files in it instead, and skips if there is none.
"""

import os
import shutil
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

RESAVE = os.path.abspath(sys.argv[1])
SAMPLES = Path(sys.argv[2]) if len(sys.argv) > 2 else None


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        warnings.simplefilter("ignore")  # NumPy remarks on old and on new header versions.

    def write(self, array, version=None):
        with open(self.folder / "in.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)
        return self.folder / "in.npy"

    def resave(self, path, **environment):
        return subprocess.run(
            [RESAVE, path, self.folder / "out.npy"],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "LC_ALL": "C", **environment},
        )

    def check(self, path, **environment):
        result = self.resave(path, **environment)
        self.assertEqual(result.returncode, 0, result.stderr)
        want, got = np.load(path), np.load(self.folder / "out.npy")
        self.assertEqual(got.shape, want.shape)
        native = want.dtype.newbyteorder("=")
        if native.names:
            listed = "".join(f"{name} {native.fields[name][1]}\n" for name in native.names)
            self.assertEqual(result.stdout, listed)
            np.testing.assert_array_equal(got.view(native), want)
            return
        if native.char in "gG":
            np.testing.assert_array_equal(got.view(native), want)
            return
        loaded_as = "i8" if native.char in "mM" else native
        self.assertEqual(got.dtype, np.dtype(loaded_as))
        self.assertEqual(got.tobytes(), want.astype(loaded_as).tobytes())


class Written(Case):
    def test_every_dtype_in_both_orders(self):
        values = np.arange(105, dtype=np.longdouble).reshape(3, 5, 7) * 1.1
        for code in [*"?bhilBHILefdgFDG", "m8[s]", "M8[ns]"]:
            source = {"c": values - 2j * values, "f": values / 3}.get(np.dtype(code).kind)
            source = values.astype("i8") if source is None else source
            for byte_order in "<>":
                for order in "CF":
                    with self.subTest(code=code, byte_order=byte_order, order=order):
                        dtype = np.dtype(code).newbyteorder(byte_order)
                        self.check(self.write(source.astype(dtype, order=order)))

    def test_shapes_and_versions(self):
        for shape in [(), (0,), (2, 0, 3), (1,), (7, 1), (2,) * 16, (1, 5000), (1031, 1033)]:
            for version in [(1, 0), (2, 0), (3, 0)]:
                with self.subTest(shape=shape, version=version):
                    values = np.arange(np.prod(shape), dtype="f8").reshape(shape).T
                    self.check(self.write(values, version))

    def test_records(self):
        inner = [("x", ">f4"), ("tag", "u1"), ("y", "<i2", (2,))]
        for dtype in [
            np.dtype([("a", ">f8"), ("b", "<i4"), ("c", "u1")], align=True),
            np.dtype([("é'\"\\\t", ">c8"), ("数\u200b", ">u2", (2, 3))]),
            np.dtype([(("title", "né"), inner, (3,)), ("text", ">U3"), ("raw", "S3")]),
            np.dtype([("wide", ">g"), ("nested", (">i4", (2,)), (3,))]),
        ]:
            with self.subTest(dtype=dtype):
                records = np.zeros((4, 5), dtype, order="F")
                records[...] = np.arange(20).reshape(4, 5) + 100
                self.check(self.write(records))

    def test_plain_bytes(self):
        self.check(self.write(np.arange(60, dtype="u1").view("V12")))

    def test_decimal_comma_locale(self):
        made = shutil.which("localedef") and subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "comma"]
        )
        if not made or made.returncode != 0:
            self.skipTest("no locale sources")
        path = self.write(np.linspace(0, 1, 3000).reshape(1500, 2))
        self.check(path, LOCPATH=str(self.folder), LC_ALL="comma")

    def test_refusals(self):
        np.savez(self.folder / "a.npz", a=np.ones(3))
        np.savetxt(self.folder / "a.txt", np.ones(3))
        np.save(self.folder / "a.npy", np.array([{}, None]))
        for name, cause in [("a.npz", "zip archive"), ("a.txt", "text"), ("a.npy", "object dtype")]:
            self.assertIn(cause, self.resave(self.folder / name).stderr)
            self.assertFalse((self.folder / "out.npy").exists())


class Samples(Case):
    def test_each_file(self):
        for path in sorted(SAMPLES.glob("*.npy")):
            with self.subTest(path=path.name):
                self.check(path)


if __name__ == "__main__":
    if SAMPLES and not any(SAMPLES.glob("*.npy")):
        sys.exit(77)
    unittest.main(argv=[sys.argv[0], "Samples" if SAMPLES else "Written"])
