"""The report, on measurements whose figures can be worked out by hand."""

import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

REPORT = Path(__file__).resolve().parents[2] / "bench" / "report"


def lines(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


PERMUTES = lines(
    ("ttc57", "a", "ndpitch", 1, 10**9),
    ("ttc57", "a", "dense copy", 1, 10**9),
    ("ttc57", "b", "ndpitch", 4, 10**9),
    ("ttc57", "b", "dense copy", 1, 10**9),
)


class Report(unittest.TestCase):
    def run_report(self, *texts):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.out = Path(folder.name)
        files = [self.out / f"{number}.tsv" for number in range(len(texts))]
        for file, text in zip(files, texts):
            file.write_text(text, encoding="utf-8")
        command = [sys.executable, "-B", REPORT, "--out", self.out, *files]
        return subprocess.run(command, capture_output=True, text=True)

    def markdown(self, *texts):
        result = self.run_report(*texts)
        self.assertEqual(result.returncode, 0, result.stderr)
        return (self.out / "report.md").read_text(encoding="utf-8")

    def test_mean_worst_and_best_peer_come_from_several_files(self):
        peers = lines(
            *(("ttc57", case, "Slow", 20, 10**9) for case in "ab"),
            *(("ttc57", case, "Fast", 5, 10**9) for case in "ab"),
        )
        row = "| 2 | % of dense copy | 92 / 85 | 50.0 / 25.0 | Fast 20.0 / 20.0 | missed | b |"
        self.assertIn(row, self.markdown(PERMUTES, peers))

    def test_a_later_measurement_wins(self):
        again = lines(("ttc57", "b", "ndpitch", 1, 10**9))
        self.assertIn("| 100 / 100 |  | met |", self.markdown(PERMUTES, again))

    def test_a_wrong_result_never_meets_a_goal(self):
        text = lines(("ttc57", "a", "ndpitch", 1, 8), ("ttc57", "a", "dense copy", 1, 8))
        self.assertIn("| wrong result |", self.markdown(text + "# WRONG: ttc57, b, ndpitch\n"))

    def test_a_slice_is_compared_by_its_rate(self):
        report = self.markdown(
            lines(
                ("pageable", "up", "ndpitch", 1, 40 * 10**9),
                ("pageable", "up", "cudaMemcpy2D", 0.1, 10**9),
            )
        )
        self.assertIn("| times cudaMemcpy2D | - / 3 | 4.00 / 4.00 |  | met |", report)

    def test_calls_without_bytes_are_compared_by_time(self):
        text = lines(("alloc", "a", "ndpitch", 2e-6, 0), ("alloc", "a", "cudaMallocPitch", 1e-4, 0))
        report = self.markdown(text)
        self.assertIn("| 50.0 / 50.0 |", report)
        self.assertIn("| a | 2.00 µs | 100 µs |", report)

    def test_names_stay_text(self):
        name = "<b>&|*"
        report = self.markdown(PERMUTES.replace("ttc57", name))
        self.assertIn(r"| \<b\>\&\|\* | 2 |", report)
        labels = [element.text for element in ET.parse(self.out / "chart.svg").iter()]
        self.assertIn(name, labels)
        self.assertIn("ndpitch 50.0 / 25.0", labels)

    def test_bad_lines_are_refused_with_their_place(self):
        for bad in ("a b c 1 1", "a\tb\tc\t0\t1", "a\tb\tc\tnan\t1", "a\tb\tc\t1\tmany"):
            result = self.run_report(PERMUTES + bad)
            self.assertEqual(result.returncode, 1)
            self.assertIn("0.tsv:5: ", result.stderr)
            self.assertFalse((self.out / "report.md").exists())

    def test_no_measurements_is_an_error(self):
        self.assertIn("found none", self.run_report("# seed: 1\n").stderr)


if __name__ == "__main__":
    unittest.main()
