"""Prints arrays in gdb. Usage: test_gdb.py DEBUGGEE"""

import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

DEBUGGEE = sys.argv[1]
PRINTERS = Path(__file__).resolve().parents[2] / "tools/ndpitch_gdb.py"


class Printers(unittest.TestCase):
    def test_arrays_views_and_shapes(self):
        steps = [f"source {PRINTERS}", "break stop_here", "run", "up"]
        steps += [f"print {name}" for name in ["array", "view", "flipped", "strided", "freed"]]
        steps += ["print array.shape", "set var array.space = 2", "print array"]
        steps += ["set var view.data = 0", "print view"]
        steps += ["set var array.shape.rank = 99", "print array"]
        result = subprocess.run(
            ["gdb", "--batch", "--nx", *(f"--eval-command={step}" for step in steps), DEBUGGEE],
            capture_output=True,
            text=True,
        )
        self.assertNotIn("Python Exception", result.stdout + result.stderr)
        printed = re.findall(r"^\$\d+ = (.*)", result.stdout, re.MULTILINE)
        self.assertEqual(len(printed), 9, result.stdout + result.stderr)
        array, view, flipped, strided, freed, shape, device, unreadable, garbage = printed
        layout = r"\(2, 2, 3\) at 0x\w+, halo \(0, 1, 0\), strides \(256, 64, {}\)"
        self.assertRegex(array, f"^f32 {layout.format(4)}, host memory, owner = ")
        self.assertRegex(view, f"^pit_f32_3d {layout.format(4)} = ")
        self.assertRegex(flipped, f"^f32 {layout.format(-4)}, host memory = ")
        self.assertRegex(strided, f"^pit_const_f32_strided_3d {layout.format(-4)} = ")
        for text, column in [(array, 2), (view, 2), (flipped, 0), (strided, 0)]:
            self.assertIn(f"[1, 0, {column}] = 7.5,", text)
            self.assertEqual(text.count("] = 0"), 11)
        self.assertEqual((freed, shape), ("no array (zeroed or freed)", "(2, 2, 3)"))
        self.assertTrue(device.endswith("device memory of GPU 0, owner"), device)
        self.assertTrue(unreadable.endswith("strides (256, 64, 4)"), unreadable)
        self.assertIn("rank = 99", garbage)


if __name__ == "__main__":
    if not shutil.which("gdb"):
        sys.exit(77)
    unittest.main(argv=sys.argv[:1])
