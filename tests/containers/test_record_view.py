"""Compiles uses and misuses of record views. Usage: test_record_view.py [CUDA_LIBRARY_DIR...]"""

import ctypes
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

INCLUDE = f"-I{Path(__file__).resolve().parents[2] / 'include'}"
NVRTC = [path for folder in sys.argv[1:] for path in Path(folder).glob("libnvrtc.so*")]
FLAGS = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-"]
COMPILERS = ["gcc -std=c11 -xc", "g++ -std=c++17 -xc++", "clang -std=c11 -xc"]
SOURCE = """
#include <ndpitch/record_view.h>
struct body { struct { float x, y; } position; float axes[3]; double mass, pair[2]; int id; };
PIT_DEFINE_RECORD_VIEW(writer, struct body, PIT_AOSOA(32));
PIT_DEFINE_RECORD_VIEW(reader, const struct body, PIT_SOA);
PIT_HOST_DEVICE void use(writer out, reader in) {
  PIT_FIELD(out, position, 1).y = PIT_FIELD(in, axes, 2)[1];
  EXTRA;
}
"""


def complaints(compiler, extra):
    source = "#include <ndpitch/records.h>" + SOURCE.replace("EXTRA", extra)
    command = [*compiler.split(), INCLUDE, *FLAGS]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False).stderr


class RecordView(unittest.TestCase):
    def test_only_proper_use_compiles(self):
        field = "pit_field f = PIT_FIELD_OF(struct body, {}); (void)f".format
        for compiler in filter(lambda words: shutil.which(words.split()[0]), COMPILERS):
            for use in [
                "axes, PIT_F32",
                "position, PIT_F32",
                "pair, PIT_C128",
                "id, PIT_OPAQUE(4)",
            ]:
                self.assertEqual(complaints(compiler, field(use)), "")
            for misuse in [
                "PIT_FIELD(in, position, 0).x = 0",
                "PIT_FIELD(out, position.y, 0) = 0",
                "PIT_FIELD(out, axes[1], 0) = 0",
                "PIT_FIELD(out, position, 0.5).x = 0",
                field("axes, PIT_F64"),
                field("axes, PIT_I32"),
                field("mass, PIT_F32"),
                field("id, PIT_F32"),
                field("position.y, PIT_F32"),
            ]:
                self.assertIn("error", complaints(compiler, misuse), (compiler, misuse))

    @unittest.skipUnless(NVRTC, "no NVRTC")
    def test_nvrtc(self):
        nvrtc, program = ctypes.CDLL(str(NVRTC[0])), ctypes.c_void_p()
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), SOURCE.encode(), b"s", 0, None, None)
        options = (ctypes.c_char_p * 2)(INCLUDE.encode(), b"-DEXTRA=")
        self.assertEqual(nvrtc.nvrtcCompileProgram(program, 2, options), 0)


unittest.main(argv=sys.argv[:1])
