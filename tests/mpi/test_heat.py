"""heat_mpi against heat.

Usage: test_heat.py CPU|GPU MPIRUN HEAT HEAT_MPI
"""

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
MPIRUN, HEAT, HEAT_MPI = (Path(word).resolve() for word in sys.argv[2:])
PLACE = ["--host"] if WHERE == "CPU" else []


def run(*words):
    return subprocess.run([str(w) for w in words], capture_output=True, text=True, timeout=120)


class Heat(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.first, self.second, self.expected = (Path(folder.name, f"{n}.npy") for n in "abc")

    def solve(self, ranks, steps, *files):
        program = [MPIRUN, ranks, HEAT_MPI] if ranks else [HEAT]
        result = run(*program, *PLACE, "--steps", steps, *files)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(result.stdout.count(f"steps on the {WHERE}"), 1, result.stdout)

    def test_restarting_on_other_numbers_of_ranks_gives_the_same_file(self):
        field = np.random.default_rng(1).random((13, 11, 37))
        np.save(self.first, field.astype(">f8", order="F"))
        counts = [1, 2, 3, 5, 8] if WHERE == "CPU" else [1, 4]
        self.solve(0, 3 * len(counts), self.first, self.expected)
        for ranks in counts:
            self.solve(ranks, 3, self.first, self.first)
        self.assertEqual(self.first.read_bytes(), self.expected.read_bytes())

    def test_more_ranks_than_rows(self):
        np.save(self.first, np.arange(18, dtype="u1").reshape(2, 1, 9))
        self.solve(0, 4, self.first, self.expected)
        self.solve(3, 4, self.first, self.second)
        self.assertEqual(self.second.read_bytes(), self.expected.read_bytes())

    def test_a_missing_file_ends_every_rank(self):
        result = run(MPIRUN, 2, HEAT_MPI, *PLACE, self.first, self.second)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("No such file", result.stderr)


if __name__ == "__main__":
    if WHERE == "GPU" and "on the GPU" not in run(HEAT, "--steps", 0).stdout:
        sys.exit(77)
    unittest.main(argv=sys.argv[:1])
