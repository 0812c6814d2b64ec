"""Runs the ndpitch command. Usage: test_command.py CPU|GPU NDPITCH"""

import itertools
import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

WHERE, COMMAND = sys.argv[1], Path(sys.argv[2]).resolve()
PICTURE = Path(__file__).resolve().parents[2] / "docs/layout.svg"


def attempt(line, folder=None):
    return subprocess.run([COMMAND, *line.split()], capture_output=True, text=True, cwd=folder)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def output(self, line):
        result = attempt(line, self.folder)
        self.assertEqual((result.returncode, result.stderr), (0, ""), line)
        return result.stdout

    def check_bench(self, options, counted_bytes):
        output = self.output(f"bench f64 30,40,50 --permute 2,0,1 --convert f32 {options}")
        self.assertRegex(output, r"from +f64 \(50, 30, 40\).*\nto +f32 \(50, 30, 40\)")
        speeds = re.findall(r"^(?:copy|flat) +(\S+) us, (\S+) GB/s", output, re.MULTILINE)
        self.assertEqual(len(speeds), 2)
        for time_us, speed in speeds:
            self.assertAlmostEqual(
                float(time_us) * float(speed) * 1e3 / counted_bytes, 1, delta=0.02
            )


class CPU(Case):
    def test_the_numbers_of_a_layout(self):
        output = self.output("layout float32 10x33")
        self.assertIn("pitch    160 bytes along axis 1", output)
        self.assertIn("strides  (160, 4) bytes", output)
        self.assertIn("padding  28 bytes a row, 280 in all (17.5%)", output)
        self.assertIn("size     1600 bytes (1.6 KiB)", output)
        self.assertIn("pitch    512 ", self.output("layout f32 10,3 --pitch driver"))
        self.assertIn("pitch    64 ", self.output("layout f32 10,3 --pitch driver --space host"))
        self.assertIn("pitch    48 ", self.output("layout f32 10,3 --alignment 16 --min-pitch 40"))
        self.assertIn("(4.0 TiB)", self.output("layout f32 1048576,1048576"))
        self.assertIn("size     4 bytes", self.output("layout f32 ()"))
        self.assertIn("size     0 bytes", self.output("layout f32 (0,)"))

    def test_sectors_agree_with_a_count_of_every_byte(self):
        choose = random.Random(1)
        for _ in range(15):
            size = choose.choice([1, 2, 4, 12, 40])
            shape = [choose.choice([1, 3, 7, 33]) for _ in range(3)]
            order = choose.sample(range(3), 3)
            output = self.output(
                f"layout opaque{size} {'x'.join(map(str, shape))} --pitch dense "
                f"--order {','.join(map(str, order))}"
            )
            dense = np.arange(np.prod(shape)).reshape([shape[axis] for axis in order])
            addresses = size * dense.transpose(np.argsort(order))
            found = re.findall(r"(\d+)(?: to (\d+))? for \d+ threads", output)
            self.assertEqual(len(found), 3)
            for axis, (least, most) in enumerate(found):
                warps = np.moveaxis(addresses, axis, -1).reshape(-1, shape[axis])[:, :32]
                counts = [len(np.unique((w[:, None] + np.arange(size)) // 32)) for w in warps]
                self.assertEqual((int(least), int(most or least)), (min(counts), max(counts)))

    def test_a_file_gives_dtype_and_shape(self):
        np.save(self.folder / "a.npy", np.zeros((5, 70), ">i2", order="F"))
        self.assertEqual(self.output("layout a.npy"), self.output("layout i16 5,70"))
        before = (self.folder / "a.npy").read_bytes()
        self.assertEqual(attempt("layout --svg a.npy a.npy", self.folder).returncode, 2)
        self.assertEqual((self.folder / "a.npy").read_bytes(), before)

    def test_an_offset_is_located(self):
        self.assertEqual(
            self.output("layout f32 10,33 --locate 0x1e8"),
            "element (3, 2) of the f32 (10, 33) array\n",
        )

    def test_the_picture_in_the_docs_is_current(self):
        self.output("layout f32 6,33 --halo 1 --svg layout.svg")
        self.assertEqual((self.folder / "layout.svg").read_text(), PICTURE.read_text())

    def test_the_picture_has_a_box_for_each_cell_and_fits_its_frame(self):
        def boxes(array):
            svg = ElementTree.fromstring(self.output(f"layout {array} --svg -"))
            found = [box for box in svg.findall("{*}rect") if box.get("x")]
            for box, (start, size) in itertools.product(found, [("x", "width"), ("y", "height")]):
                self.assertLessEqual(int(box.get(start)) + int(box.get(size)), int(svg.get(size)))
            return [box.get("fill") for box in found]

        *cells, element, ghost, padding = boxes("f32 4,5 --halo 1,2 --alignment 64")
        self.assertEqual([cells.count(kind) for kind in (element, ghost, padding)], [20, 34, 6])
        for array in ["u8 999,9999,9999 --halo 50", "c128 ()", "u8 3 --pitch driver"]:
            self.assertIn(element, boxes(array)[:-3])

    def test_mistakes_are_named(self):
        for line, words in {
            "": "usage",
            "draw": "found 'draw'",
            "layout": "DTYPE SHAPE",
            "layout f33 4": "found 'f33'",
            "layout opaque0 4": "opaque element",
            "layout f32 4,,5": "found '4,,5'",
            "layout f32 4.5": "found '4.5'",
            "layout f32 (4": "found '(4'",
            "layout f32 4,-5": "-5",
            "layout f32 99999999999999999999": "found '9999",
            "layout f32 " + "1," * 17: "up to 16",
            "layout f32 4,5 --order 0,0": "order",
            "layout f32 4,5 --halo 1,1,1": "halo",
            "layout f32 4 --alignment 48": "power of two",
            "layout f32 4 --space gpu": "found 'gpu'",
            "layout f32 4 --permute 0": "permute",
            "layout f32 4 --svg missing/a.svg": "missing/a.svg",
            "layout missing.npy": "missing.npy",
            "bench f32 0,4 --from host --to host": "empty",
            "bench c64 4 --convert f32 --from host --to host": "imaginary",
        }.items():
            result = attempt(line, self.folder)
            self.assertIn(result.returncode, (1, 2), line)
            self.assertIn(words, result.stderr, line)

    def test_help(self):
        for command, word in {"": "layout", "layout": "--svg", "bench": "--permute"}.items():
            self.assertIn(word, self.output(f"{command} --help"))

    def test_bench_counts_reads_and_writes(self):
        self.check_bench("--from host --to host", 60000 * 12)


class GPU(Case):
    def test_bench_on_the_device_and_across_the_link(self):
        self.check_bench("", 60000 * 12)
        self.check_bench("--from host", 60000 * 6)


if __name__ == "__main__":
    if WHERE == "GPU" and "in device memory" not in attempt("bench u8 1").stdout:
        sys.exit(77)
    unittest.main(argv=[sys.argv[0], WHERE])
