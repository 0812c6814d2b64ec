"""Compiles against a rank-9 tree from ndpitch-gen.

Usage: test_compiling.py [NVCC LIBRARY_DIR...]
"""

import ctypes
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLE = HERE / "sample.c"
NVCC = sys.argv[1] if len(sys.argv) > 1 else None
NVRTC = [path for folder in sys.argv[2:] for path in Path(folder).glob("libnvrtc.so*")]
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wcast-qual", "-Werror"]
COMPILERS = [
    command.split()
    for command in (
        "gcc -std=c11",
        "g++ -std=c++17 -xc++",
        "clang -std=c11",
        "clang++ -std=c++17 -xc++",
    )
    if shutil.which(command.split()[0])
]
MISUSES = [
    "(void)PIT_AT(rows, 1)",
    "(void)PIT_AT(rows, 1, 2, 3)",
    "(void)PIT_AT(rows, 1, 0.5)",
    "PIT_AT(rows, 1, 2) = 0",
    "PIT_STORE(rows, PIT_LOAD(rows, 0, 0), 0, 0)",
    "PIT_FOR2(cells, j, i) {}",
    "PIT_FOR9(cells, a, b, c, d, e, f, k, j, i) i++",
]


class Compiling(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.tree = Path(folder.name)
        generator = HERE.parents[1] / "gen" / "generate.py"
        command = [sys.executable, "-B", generator, "--max-rank", "9", "--out", cls.tree]
        subprocess.run(command, check=True)

    def compile(self, *words):
        command = [*words, f"-I{self.tree}"]
        return subprocess.run(command, cwd=self.tree, capture_output=True, text=True, check=False)

    def assert_compiles(self, *words):
        result = self.compile(*words)
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stderr)

    def test_runs_without_warnings_or_the_library(self):
        for compiler in COMPILERS:
            for mode in ("-O2", "-DPIT_BOUNDS_CHECK"):
                with self.subTest(compiler=compiler, mode=mode):
                    self.assert_compiles(*compiler, *WARNINGS, mode, SAMPLE, "-o", "sample")
                    subprocess.run([self.tree / "sample"], check=True)

    def test_misuse_does_not_compile(self):
        for compiler in COMPILERS[:2]:
            self.assert_compiles(*compiler, "-fsyntax-only", "-DMISUSE=(void)0", SAMPLE)
            for misuse in MISUSES:
                result = self.compile(*compiler, "-fsyntax-only", f"-DMISUSE={misuse}", SAMPLE)
                self.assertNotEqual(result.returncode, 0, (compiler, misuse))

    @unittest.skipUnless(NVCC, "no nvcc")
    def test_nvcc(self):
        strict = [NVCC, "-std=c++17", "-Werror=all-warnings", "-Wno-deprecated-gpu-targets", "-c"]
        self.assert_compiles(*strict, "-x", "cu", SAMPLE)
        self.assert_compiles(*strict, HERE / "smooth.cu")

    @unittest.skipUnless(NVCC, "no nvcc")
    def test_restrict_reaches_the_gpu_at_every_rank(self):
        source = "#include <ndpitch/index.h>\n"
        for rank in range(1, 10):
            at = ", ".join(f"i{axis}" for axis in range(rank))
            source += (
                f"__global__ void k(pit_loop{rank} l,"
                f"pit_f32_{rank}d a, pit_const_f32_{rank}d b) {{"
                "PIT_RESTRICT(a); PIT_RESTRICT(b);"
                f"PIT_FOR{rank}(l, {at}) PIT_AT(a, {at}) = PIT_AT(b, {at}); }}\n"
            )
        (self.tree / "k.cu").write_text(source)
        self.assert_compiles(NVCC, "-std=c++17", "-arch=sm_80", "-ptx", "k.cu")
        ptx = (self.tree / "k.ptx").read_text()
        self.assertIn("ld.global.nc.f32", ptx)
        self.assertNotIn("ld.global.f32", ptx)
        self.assertNotIn("vprintf", ptx)

    @unittest.skipUnless(NVRTC, "no NVRTC")
    def test_nvrtc(self):
        nvrtc = ctypes.CDLL(str(NVRTC[0]))
        for mode in (b"-DNDEBUG", b"-DPIT_BOUNDS_CHECK"):
            program, size = ctypes.c_void_p(), ctypes.c_size_t()
            nvrtc.nvrtcCreateProgram(
                ctypes.byref(program), SAMPLE.read_bytes(), b"s", 0, None, None
            )
            options = (ctypes.c_char_p * 3)(b"-std=c++17", f"-I{self.tree}".encode(), mode)
            status = nvrtc.nvrtcCompileProgram(program, 3, options)
            nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
            log = ctypes.create_string_buffer(size.value)
            nvrtc.nvrtcGetProgramLog(program, log)
            self.assertEqual((status, log.value), (0, b""), log.value.decode())


unittest.main(argv=sys.argv[:1])
