"""Runs cuda/meson.build in a project of one kernel. Usage: test_toolkit.py [NVCC]"""

import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from application import MESON, ROOT

NVCC = sys.argv[1] if len(sys.argv) > 1 else None
toolkit = runpy.run_path(str(ROOT / "cuda/toolkit.py"))

PROJECT = {
    "meson.build": """
project('small', 'c')
cc = meson.get_compiler('c')
python = find_program('python3')
subdir('cuda')
message('have_cuda', have_cuda)
if have_cuda
  executable('app', 'app.c', dependencies: cudart_dep, sources: custom_target(input: 'k.cu',
    output: 'k.o', depfile: 'k.d', command: nvcc_compile + nvcc_without_cxx_runtime))
endif
""",
    "app.c": "#include <cuda_runtime_api.h>\nint answer(void);\nint main() { return answer(); }\n",
    "k.cu": """
#include "k.h"
__global__ void kernel() {}
extern "C" int answer() { kernel<<<1, 1>>>(); return ANSWER; }
""",
    "k.h": "#define ANSWER 41\n",
}


class Choices(unittest.TestCase):
    def test_one_architecture_of_each_major_version(self):
        cover = toolkit["covering_architectures"]
        cuda_13 = [75, 80, 86, 87, 88, 89, 90, 100, 110, 103, 120, 121]
        self.assertEqual(cover(cuda_13), ["75", "80", "90", "100", "120"])
        self.assertEqual(cover([35, 37, 50, 52, 60, 70, 75]), ["35", "50", "60", "70"])

    def test_ptx_for_the_oldest_and_the_newest(self):
        codes = [flag.split("code=")[-1] for flag in toolkit["code_flags"](["100", "90", "75"])]
        self.assertEqual(codes, ["[sm_75,compute_75]", "sm_90", "[sm_100,compute_100]"])

    def test_a_misspelt_architecture_is_refused(self):
        with self.assertRaisesRegex(SystemExit, "found '8.6'"):
            toolkit["code_flags"](["8.6"])


class Project(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(ROOT / "cuda", self.folder / "cuda")
        shutil.copy(ROOT / "meson_options.txt", self.folder)
        for name, text in PROJECT.items():
            (self.folder / name).write_text(text)

    def meson(self, *arguments):
        return subprocess.run(
            [*MESON, *arguments],
            cwd=self.folder,
            env={**os.environ, "CUDA_PATH": str(self.folder / "toolkit")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def provide_nvcc(self, script):
        """A script with no toolkit around it, as distributions install."""
        nvcc = self.folder / "toolkit/bin/nvcc"
        nvcc.parent.mkdir(parents=True)
        nvcc.write_text(f"#!/bin/sh\n{script}\n")
        nvcc.chmod(0o755)
        return nvcc

    def test_a_broken_toolkit_is_an_error_only_when_required(self):
        self.provide_nvcc("echo unsupported GNU version; exit 1")
        output = self.meson("setup", "auto").stdout
        self.assertRegex(output, "(?s)without CUDA.*unsupported GNU version.*have_cuda [Ff]alse")
        required = self.meson("setup", "required", "-Dcuda=enabled")
        self.assertNotEqual(required.returncode, 0)
        self.assertIn("unsupported GNU version", required.stdout)

    def test_no_toolkit_builds_for_the_host(self):
        self.assertRegex(self.meson("setup", "b", "-Dcuda=disabled").stdout, "have_cuda [Ff]alse")

    @unittest.skipUnless(NVCC, "no toolkit")
    def test_cuda_path_is_used_and_an_edited_header_rebuilds_kernels(self):
        nvcc = self.provide_nvcc(f'exec {shlex.quote(NVCC)} "$@"')
        self.assertIn(str(nvcc), self.meson("setup", "b", "-Dgpu_archs=80").stdout)
        for answer in [41, 42]:
            (self.folder / "k.h").write_text(f"#define ANSWER {answer}\n")
            built = self.meson("compile", "-C", "b")
            self.assertEqual(built.returncode, 0, built.stdout)
            self.assertEqual(subprocess.run([self.folder / "b/app"]).returncode, answer)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
