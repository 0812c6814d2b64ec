"""Runs the examples and the faults.

Usage: test_programs.py CPU|GPU FAULTS HEAT PHASE_SPACE SAMPLES
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
except ImportError:
    sys.exit(77)

WHERE = sys.argv[1]
FAULTS, HEAT, PHASE_SPACE, SAMPLES = (Path(word).resolve() for word in sys.argv[2:])
PLACE = ["--host"] if WHERE == "CPU" else []


def run(*words):
    return subprocess.run([str(w) for w in words], capture_output=True, text=True, check=False)


def diffused(field, steps):
    u = field.astype(np.float64)
    for _ in range(steps):
        padded = np.pad(u, 1)
        around = sum(np.roll(padded, shift, axis) for axis in range(3) for shift in (-1, 1))
        u = 0.4 * u + 0.1 * around[1:-1, 1:-1, 1:-1]
    return u


class Programs(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.input, self.output = Path(folder.name, "in.npy"), Path(folder.name, "out.npy")

    def check_heat(self, path, steps):
        result = run(HEAT, *PLACE, "--steps", steps, path, self.output)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, rf"(?s)pitch.*on the {WHERE}.*GB/s")
        found = np.load(self.output)
        self.assertEqual(found.dtype, np.float32)
        np.testing.assert_allclose(found, diffused(np.load(path), steps), rtol=1e-5, atol=1e-30)

    def test_heat_on_generated_fields(self):
        random = np.random.default_rng(1)
        for dtype, order, shape, steps in [
            ("<f4", "C", (5, 7, 129), 3),
            (">f8", "F", (9, 4, 35), 4),
            ("i2", "F", (3, 6, 2), 1),
            ("?", "C", (1, 1, 1), 0),
            ("f2", "C", (2, 0, 3), 2),
            ("u1", "C", (131, 130, 258), 1),
        ]:
            with self.subTest(dtype=dtype):
                np.save(self.input, (100 * random.random(shape)).astype(dtype, order=order))
                self.check_heat(self.input, steps)

    def test_heat_on_the_confocal_volume(self):
        volume = SAMPLES / "real_confocal_volume.npy"
        if not volume.exists():
            self.skipTest("no sample files")
        self.check_heat(volume, 20)

    def test_heat_refuses_bad_arguments(self):
        for words in (["--steps"], ["--steps", "-1"], ["--steps", "3x"], ["a"], ["a", "b", "c"]):
            result = run(HEAT, *words)
            self.assertEqual(result.returncode, 2, words)
            self.assertIn("usage", result.stderr)

    def test_heat_refuses_bad_input(self):
        for field, text in ((np.ones((2, 2)), "rank"), (np.ones((2, 2, 2), complex), "c128")):
            np.save(self.input, field)
            result = run(HEAT, *PLACE, self.input, self.output)
            self.assertEqual(result.returncode, 1)
            self.assertIn(text, result.stderr)
            self.assertFalse(self.output.exists())

    def test_phase_space(self):
        result = run(PHASE_SPACE)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(", 0 wrong", result.stdout)

    @unittest.skipIf("TEST_SANITIZER" in os.environ, "these kernels end in a trap on purpose")
    def test_faults_are_reported(self):
        self.assertEqual(run(FAULTS, "none").returncode, 0)
        messages = {"bounds": r"axis 0: index -2 is outside \[-1, 4\)"}
        if WHERE == "GPU":
            messages["return"] = "return or goto left PIT_FOR"
            messages["call"] = messages["sweep"] = ".*no PIT_FOR in a function that this loop calls"
        self.assertIn("below 2^31 in PIT_BIND_RAW", run(FAULTS, "raw").stderr)
        for fault, message in messages.items():
            result = run(FAULTS, fault)
            self.assertNotEqual(result.returncode, 0)
            self.assertRegex(result.stdout + result.stderr, rf"faults\.c:\d+: {message}")


if run(FAULTS, "none").returncode == 77:
    sys.exit(77)
unittest.main(argv=sys.argv[:1])
