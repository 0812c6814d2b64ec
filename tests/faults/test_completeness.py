"""The tours make every public call, and each call that takes a stream has a per-thread twin.

Usage: test_completeness.py HEADER,... TOURS    The headers are left out; TOURS is a static library.
"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

HEADERS = Path(__file__).resolve().parents[2] / "include/ndpitch"


def declarations(header):
    """The name and parameters of each public function."""
    return re.findall(r"^PIT_API [^;]*?\b(pit_\w+)\(([^;]*)\);", header.read_text(), re.MULTILINE)


class Completeness(unittest.TestCase):
    def test_the_tours_make_every_call(self):
        listing = subprocess.check_output(["nm", "--undefined-only", *sys.argv[2:]], text=True)
        public = {
            name
            for header in HEADERS.rglob("*.h")
            if header.stem not in sys.argv[1].split(",")
            for name, _ in declarations(header)
        }
        self.assertIn("pit_copy", public)
        self.assertEqual(public - set(listing.split()), set())

    def test_every_stream_may_be_the_threads_own(self):
        for header in HEADERS.rglob("*.h"):
            text = header.read_text()
            for name, parameters in declarations(header):
                if "pit_stream" in parameters:
                    self.assertTrue(f"PIT_PER_THREAD({name}," in text, name)
                    self.assertTrue(f"#define {name} {name}_per_thread" in text, name)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
