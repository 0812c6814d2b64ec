"""The generator's text and command line. tests/index compiles and runs what it writes."""

import contextlib
import io
import re
import tempfile
import unittest
from pathlib import Path

from ndpitch_gen import axes, cli, headers, raw, text

INCLUDE = Path(__file__).resolve().parents[2] / "include"


class Text(unittest.TestCase):
    def test_names_are_distinct_at_every_rank(self) -> None:
        self.assertEqual(axes.index_names(5), ["i0", "i1", "z", "y", "x"])
        for rank in range(1, axes.MAX_RANK + 1):
            self.assertEqual(len({*axes.index_names(rank), *axes.extent_names(rank)}), 2 * rank)

    def test_row_number_is_horners_rule(self) -> None:
        self.assertEqual(raw.row_number(["w", "z", "y"], ["nz", "ny"]), "(w * nz + z) * ny + y")

    def test_wrapping_changes_only_white_space(self) -> None:
        line = "  f(" + ", ".join(f"g(a{n}, b{n})" for n in range(40)) + ");"
        self.assertEqual(" ".join(text.wrap(line)).split(), line.split())

    def test_lines_fit_at_every_rank(self) -> None:
        for name, header in headers.generate(axes.MAX_RANK).items():
            self.assertEqual([s for s in header.splitlines() if len(s) > text.COLUMNS], [], name)


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.out = Path(folder.name)

    def test_tree_holds_all_that_it_includes(self) -> None:
        self.assertEqual(cli.main(["--max-rank", "9", "--out", str(self.out)], INCLUDE), 0)
        contents = "".join(path.read_text() for path in self.out.rglob("*.h"))
        included = re.findall(r"#include <(ndpitch/.*)>", contents)
        self.assertIn("ndpitch/rank9.h", included)
        self.assertEqual([name for name in included if not (self.out / name).is_file()], [])

    def test_bad_ranks_are_refused(self) -> None:
        for rank in ("0", "17", "many"):
            with contextlib.redirect_stderr(io.StringIO()), self.assertRaises(SystemExit):
                cli.main(["--max-rank", rank, "--out", str(self.out)], INCLUDE)
        self.assertEqual(list(self.out.iterdir()), [])

    def test_file_errors_are_one_line(self) -> None:
        (self.out / "file").touch()
        for out, include in ((self.out / "file", INCLUDE), (self.out, self.out)):
            with contextlib.redirect_stderr(io.StringIO()) as errors:
                self.assertEqual(cli.main(["--out", str(out)], include), 1)
            self.assertRegex(errors.getvalue(), r"\Andpitch-gen: .*\n\Z")
