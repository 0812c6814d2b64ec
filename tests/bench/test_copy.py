"""bench-copy, whose path is the argument: its cases, and a small run on the host with its peer."""

import json
import math
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BENCH = Path(__file__).resolve().parents[2] / "bench"
PROGRAM = sys.argv.pop(1)


def output(*command, stdin=None):
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def listed(*arguments):
    return [json.loads(line) for line in output(PROGRAM, "--list", *arguments).splitlines()]


class BenchCopy(unittest.TestCase):
    def test_every_case_has_a_name_of_its_own(self):
        keys = [(case["suite"], case["name"]) for case in listed()]
        self.assertEqual(len(set(keys)), len(keys))
        suites = [suite for suite, _ in keys]
        self.assertEqual([suites.count(name) for name in ("ttc57", "odd", "random")], [57, 15, 300])

    def test_axes_follow_numpy(self):
        (case,) = listed("odd", "--filter", "(200,200,200,19) axes (3,0,1,2)")
        self.assertEqual(case["shape"], [19, 200, 200, 200])
        self.assertEqual(case["src"]["stride_bytes"], [4, 3040000, 15200, 76])

    def test_random_cases_follow_the_seed_and_cover_their_range(self):
        cases = listed("random", "--seed", "7")
        self.assertEqual(cases, listed("random", "--seed", "7"))
        self.assertNotEqual(cases, listed("random", "--seed", "8"))
        self.assertEqual({len(case["shape"]) for case in cases}, set(range(2, 11)))
        self.assertEqual({case["src"]["element_bytes"] for case in cases}, set(range(1, 17)))
        for case in cases:
            self.assertGreaterEqual(math.prod(case["shape"]) * case["src"]["element_bytes"], 10**8)

    def test_a_host_run_with_its_peer_reaches_the_report(self):
        chosen = ["host", "--filter", "16 KiB"]
        text = output(PROGRAM, "--samples", "1", "--explain", *chosen)
        cases = output(PROGRAM, "--list", *chosen)
        text += output(sys.executable, BENCH / "peers.py", "NumPy", stdin=cases)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "measurements.tsv"
            file.write_text(text)
            goals = output(sys.executable, "-B", BENCH / "report", "--out", folder, file)
        self.assertIn("on the CPU | 12 | times NumPy |", goals)

    def test_mistakes_are_refused(self):
        for arguments in (["nonesuch"], ["--filter", "nonesuch"], ["--seed", "nonesuch"]):
            result = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
            self.assertEqual(result.returncode, 1)
            self.assertIn("'nonesuch'", result.stderr)


if __name__ == "__main__":
    unittest.main()
