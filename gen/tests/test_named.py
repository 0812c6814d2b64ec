"""Named axes: mistakes in the file, and what does not compile. tests/axes runs the header."""

import contextlib
import io
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from ndpitch_gen import cli

INCLUDE = Path(__file__).resolve().parents[2] / "include"
GOOD = '[f]\ntype = "f32"\naxes = ["y", "x"]\n'
MISTAKES = [
    ("", "top level: expected a table for each array"),
    ("[f", "expected TOML"),
    ("[f]\ntype =\u00a01", 'column 7) in "type =\\u00a01"'),
    ("a = " + "[" * 5000, "expected TOML"),
    ("#" * 70000, "expected at most 65536 bytes"),
    ("\n" + "a." * 30000 + "a = 1", "line 2: expected at most 256 dots, found 30000"),
    (
        GOOD.replace('"x"', '"class"'),
        "f.axes: expected a name that means nothing to C, C++ or CUDA",
    ),
    ('[f]\nc_type = "void"', "f.c_type: expected a name that means nothing"),
    (GOOD.replace('"x"', '"F_AXIS_y"'), "found that f defines F_AXIS_y"),
    (GOOD.replace("[f]", "[aligned]"), "the C library both define aligned_alloc"),
    ('type = "f32"', "type: expected a table for each array"),
    ("[[f]]", "f: expected a table"),
    ("[F]", "array name: expected lower case"),
    ("[pit_f]", "array name: expected a name outside"),
    ('["f */ g"]', 'found "f */ g"'),
    ("[f]", "f.type: expected one of bool, i8"),
    ('[f]\ntype = "f32"', "f.axes: expected a list of 1 to 16 axis names, found nothing"),
    ('[f]\nc_type = "int; x"', "f.c_type: expected a name"),
    (GOOD.replace('"x"', '"y"'), "f.axes: expected each name once"),
    (GOOD.replace('"x"', '"x\\n"'), 'found "x\\n"'),
    (GOOD.replace('"x"', '"é"'), "f.axes: expected a name"),
    (GOOD + 'c_type = "point"', "f.c_type: expected type or c_type, found both"),
    (GOOD + "extent = 3", "f: key: expected one of type, c_type, axes"),
    (GOOD + 'pitch = "w"', 'f.pitch: expected one of y, x, found "w"'),
    (GOOD + 'order = ["x"]', "f.order: expected each of y, x once"),
    (GOOD + 'order = ["x", "y"]\npitch = "x"', "f.pitch: expected y"),
    (GOOD + "extents = [1, 2]", "f.extents: expected a table"),
    (GOOD + "extents.z = 1", 'f.extents: expected one of y, x, found "z"'),
    (GOOD + "extents.x = 0", "f.extents.x: expected an integer from 1 to 1073741824, found 0"),
    (GOOD + "lower.x = true", "f.lower.x: expected an integer"),
    (GOOD + "halo.x = 1.0", "f.halo.x: expected an integer"),
    (GOOD + 'loop = ["x", "y"]', "f.loop: expected names in the order of axes"),
    (GOOD + GOOD.replace("[f]", "[f_for]"), "both define F_FOR"),
]
PROGRAM = """
#include "arrays.h"
int main(void) {
  float cells[2][3] = {{0, 1, 2}, {3, 4, 5}};
  f_view f;
  g_const_view g;
  PIT_BIND_RAW(&f, cells[0], sizeof cells[0], 2, 3);
  PIT_BIND_RAW(&g, cells[0], sizeof cells[0], 2, 3);
  return (int)(USE);
}
"""


@unittest.skipIf(sys.version_info < (3, 11), "no tomllib")
class Named(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.source, self.header = self.folder / "arrays.toml", self.folder / "arrays.h"

    def generate(self, text, out=None):
        self.source.write_bytes(text.encode())
        with contextlib.redirect_stderr(io.StringIO()) as errors:
            status = cli.main(["--axes", str(self.source), f"--out={out or self.header}"], INCLUDE)
        return status, errors.getvalue()

    def test_a_mistake_names_its_key_and_writes_nothing(self):
        for text, expected in MISTAKES:
            with self.subTest(expected=expected):
                status, message = self.generate(text)
                self.assertEqual((status, message.count("\n")), (1, 1))
                self.assertIn("arrays.toml: ", message)
                self.assertIn(expected, message)
                self.assertFalse(self.header.exists())

    def test_the_file_is_not_overwritten(self):
        self.assertEqual(self.generate(GOOD, self.source)[0], 1)
        self.assertEqual(self.source.read_text(), GOOD)

    def test_a_file_from_windows_gives_the_same_header(self):
        self.assertEqual(self.generate(GOOD), (0, ""))
        expected = self.header.read_text()
        self.assertEqual(self.generate("\ufeff" + GOOD.replace("\n", "\r\n")), (0, ""))
        self.assertEqual(self.header.read_text(), expected)

    def test_a_clash_with_another_header_names_the_array(self):
        cli.main(["--max-rank", "2", "--out", str(self.folder)], INCLUDE)
        self.generate(GOOD)
        self.generate(GOOD + 'pitch = "y"', self.folder / "other.h")
        for second, error in (("arrays.h", "^$"), ("other.h", r"give \[f\] another name")):
            command = ["cc", "-E", "-I.", "-include", "arrays.h", second]
            result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertRegex(result.stderr, error)

    def test_misuse_is_caught_in_c_and_cpp(self):
        self.generate(GOOD + GOOD.replace("[f]", "[g]") + 'pitch = "y"\nlower.y = 1')
        cli.main(["--max-rank", "2", "--out", str(self.folder)], INCLUDE)
        (self.folder / "main.c").write_text(PROGRAM)

        def run(*command):
            return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

        for compiler in (["cc", "-std=c11"], ["c++", "-std=c++17", "-xc++"]):
            build = [*compiler, "-Wall", "-Wpedantic", "-Werror", "-I.", "-DPIT_BOUNDS_CHECK"]
            self.assertEqual(run(*build, "-DUSE=F(f, 0, 1) + G(g, 3, 1)", "main.c").stderr, "")
            self.assertEqual(run("./a.out").returncode, 6)
            run(*build, "-DUSE=G(g, 0, 1)", "main.c")
            self.assertIn("axis y: index 0 is outside [1, 4)", run("./a.out").stderr)
            for misuse in ("G(f, 1, 1)", "F(f, 1)", "G(g, 1, 1) = 0", "F_EXTENT(g, x)"):
                result = run(*build, "-fsyntax-only", f"-DUSE={misuse}", "main.c")
                self.assertNotEqual(result.returncode, 0, (compiler, misuse))
