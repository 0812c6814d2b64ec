"""Any file gives a header that compiles, or one line that says why not.

TEST_SEED chooses the files, and TEST_PERCENT scales their number.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from ndpitch_gen import cli, headers, named, reserved, spec

INCLUDE = Path(__file__).resolve().parents[2] / "include"
SCALE = int(os.environ.get("TEST_PERCENT", "100")) / 100
COMPILERS = (["cc", "-std=gnu11", "-xc"], ["c++", "-std=c++17", "-xc++"])

# Whatever the library's macros spell could capture a user's name.
MACRO_TEXT = headers.rank_header(3) + "".join(
    (INCLUDE / "ndpitch/index" / name).read_text() for name in ("named.h", "view.h", "loop.h")
)
OWN_WORDS = sorted(set(re.findall(r"\b(?!pit_)[a-z][a-z_]+\b", MACRO_TEXT)))
AWKWARD = [
    *sorted(reserved.WORDS),
    *["f", "f_const", "f_for", "f_axis", "f_view", "f_axis_x", "aligned", "null", "defined"],
    *["F", "F_AXIS_x", "X", "x", "", "_x", "x__y", "a b", "x*/", 'x"', "x\\", "x\n", "é", "x" * 32],
]
ODD_VALUES = ["0", "-1", "2.5", "nan", "true", '"int"', "[]", "[[1]]", "{}", "1979-05-27", "9" * 30]
PIECES = [*ODD_VALUES, *"[]{}=.,#\"'\\\n\r\t\0", "0x" + "f" * 5000, "\ufeff", "\\ud800"]


class Files(random.Random):
    def name(self):
        return self.choice(self.choices([AWKWARD, OWN_WORDS, list("xyzf")], [1, 6, 2])[0])

    def by_axis(self, axes, least, most):
        values = {
            json.dumps(axis): self.choice([least, most, 1, 3])
            for axis in axes
            if self.random() < 0.4
        }
        return "{" + ", ".join(f"{axis} = {value}" for axis, value in values.items()) + "}"

    def table(self):
        axes = [self.name() for _ in range(self.randint(1, 3))]
        optional = {
            "order": json.dumps(self.sample(axes, len(axes))),
            "loop": json.dumps([axis for axis in axes if self.random() < 0.8]),
            "extents": self.by_axis(axes, 1, spec.MAX_EXTENT),
            "lower": self.by_axis(axes, -spec.MAX_LOWER, spec.MAX_LOWER),
            "halo": self.by_axis(axes, 0, spec.MAX_HALO),
        }
        keys = {key: value for key, value in optional.items() if self.random() < 0.5}
        keys["axes"] = json.dumps(axes)
        key, words = self.choice([("type", spec.DTYPES), ("c_type", ("double", "size_t", "void"))])
        keys[key] = json.dumps(self.choice(words))
        if self.random() < 0.1:
            keys[self.choice(sorted(keys))] = self.choice(ODD_VALUES)
        lines = [f"[{json.dumps(self.name())}]", *(f"{k} = {v}" for k, v in keys.items())]
        return "\n".join(lines) + "\n"

    def file(self):
        return "".join(self.table() for _ in range(self.randint(1, 3))).encode()

    def damaged(self):
        contents = self.file()
        for _ in range(self.randint(1, 3)):
            at = self.randrange(len(contents) + 1)
            piece = self.randbytes(1) if self.random() < 0.2 else self.choice(PIECES).encode()
            contents = contents[:at] + piece + contents[at + self.randint(0, 4) :]
        return contents


def use(array):
    """A function with every macro of an array."""
    upper, looped = array.name.upper(), [axis.name for axis in array.loop]
    indices = [axis.name if axis in array.loop else "0" for axis in array.axes]
    sums = "".join(
        f" + {upper}_EXTENT(View_, {a.name}) + {upper}_AXIS({a.name}) + {upper}_LOWER({a.name})"
        for a in array.axes
    )
    element = f"{upper}(View_, {', '.join(indices)})"
    return (
        f"long Use_{array.name}({array.name}_loop Cells_, {array.name}_view View_) {{\n"
        f"  {upper}_FOR(Cells_, {', '.join(looped)}) (void)&{element};\n"
        f"  return 0L{sums};\n}}\n"
    )


@unittest.skipIf(sys.version_info < (3, 11), "no tomllib")
class Properties(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.files = Files(os.environ.get("TEST_SEED", "1"))

    def arrays_of(self, contents):
        (self.folder / "arrays.toml").write_bytes(contents)
        try:
            arrays = spec.read(self.folder / "arrays.toml")
            named.generate(arrays)
        except spec.SpecError as error:
            self.assertRegex(str(error), r"\A.*expected.*\Z", contents)
            return []
        return arrays

    def test_a_damaged_file_is_read_or_refused(self):
        read = [bool(self.arrays_of(self.files.damaged())) for _ in range(int(1500 * SCALE) + 1)]
        self.assertIn(False, read)

    def test_what_is_accepted_compiles(self):
        cli.main(["--max-rank", "3", "--out", str(self.folder)], INCLUDE)
        for _ in range(int(SCALE) + 1):
            # One header holds many files' arrays, since compiling is the slow part.
            contents = b""
            for _ in range(60):
                more = contents + self.files.table().encode()
                contents = more if self.arrays_of(more) else contents
            arrays = self.arrays_of(contents)
            self.assertGreater(len(arrays), 5)
            source = named.generate(arrays) + "".join(map(use, arrays))
            for compiler in COMPILERS:
                command = [*compiler, "-fsyntax-only", "-Wall", "-Werror", f"-I{self.folder}", "-"]
                result = subprocess.run(command, input=source, capture_output=True, text=True)
                self.assertEqual(result.returncode, 0, result.stderr[:2000])
