"""Installs a finished build, and uses each optional part from a folder outside the checkout.

Usage: test_optional_parts.py MESON_BUILD_FOLDER PART...
"""

import os
import re
import shlex
import shutil
import sys
import sysconfig
import unittest
from pathlib import Path

import numpy as np
from application import ROOT, class_folder, install, run

INTEROP = ROOT / "tests/interop"
BUILD = Path(sys.argv[1]).resolve()


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = class_folder(cls)
        libdir = install(BUILD, cls.folder)
        cls.environment = {
            name: os.pathsep.join(filter(None, [str(path), os.getenv(name)]))
            for name, path in {
                "PKG_CONFIG_PATH": libdir / "pkgconfig",
                "LD_LIBRARY_PATH": libdir,
            }.items()
        }

    def run_there(self, *command):
        return run(*command, cwd=self.folder, **self.environment)

    def build(self, command, source, package):
        flags = shlex.split(self.run_there("pkg-config", "--cflags", "--libs", package))
        self.run_there(*command, source, *flags)

    def test_dlpack(self):
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        module = ["cc", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}", "-o"]
        self.build([*module, "solver.so"], "examples/python/solver.c", "ndpitch-dlpack")
        self.build([*module, "probe.so"], INTEROP / "probe.c", "ndpitch-dlpack")
        strict = [*module, "manual.so", "-Werror=implicit-function-declaration"]
        self.build_the_example_in("dlpack.md", "c", strict, "manual.c", "ndpitch-dlpack")
        self.run_there(sys.executable, shutil.copy(INTEROP / "test_numpy.py", self.folder))

    def build_the_example_in(self, page, language, command, source, package):
        text = (ROOT / "docs" / page).read_text()
        (self.folder / source).write_text(text.split(f"```{language}\n")[1].split("```")[0])
        self.build(command, source, package)

    def test_fortran(self):
        self.build_the_example_in("fortran.md", "fortran", ["gfortran"], "a.f90", "ndpitch-fortran")
        self.assertEqual(self.run_there("./a.out"), "1984.0\n")
        self.build(
            ["gfortran", "-O2", "-fcheck=bounds"], INTEROP / "fortran.f90", "ndpitch-fortran"
        )
        self.run_there("./a.out")
        expected = np.arange(1, 106).reshape((3, 5, 7), order="F")
        np.testing.assert_array_equal(np.load(self.folder / "fortran.npy"), expected)

    def test_fortran_constants_are_those_of_c(self):
        module = (ROOT / "src/fortran/ndpitch.f90").read_text()
        names = sorted(set(re.findall(r"\bPIT_[A-Z0-9_]+", module)))
        structs = ["pit_array", "pit_alloc_options", "pit_npy_header"]
        in_c = names + [f"sizeof({struct})" for struct in structs]
        in_fortran = names + [f"c_sizeof({struct}())" for struct in structs]
        (self.folder / "names.c").write_text(
            "#include <ndpitch/ndpitch.h>\nint main(void) {\n"
            + "".join(f'printf("%d\\n", (int){value});\n' for value in in_c)
            + "}\n"
        )
        (self.folder / "names.f90").write_text(
            "use ndpitch_types\n"
            + "".join(f'print "(i0)", {value}\n' for value in in_fortran)
            + "end\n"
        )
        self.build(["cc", "-o", "in_c"], "names.c", "ndpitch")
        self.run_there("gfortran", ROOT / "src/fortran/types.f90", "names.f90")
        self.assertEqual(self.run_there("./a.out"), self.run_there("./in_c"))

    def test_cpp(self):
        nvcc = [os.environ["NVCC"], "-std=c++17"]
        self.build_the_example_in("cpp.md", "cpp", nvcc, "app.cu", "ndpitch")
        self.assertEqual(self.run_there("./a.out"), "2, in rows of 512 bytes\n")

    def test_hdf5(self):
        import h5py

        self.build_the_example_in("hdf5.md", "c", ["cc"], "app.c", "ndpitch-hdf5")
        self.run_there("./a.out")
        expected = np.zeros((10, 30, 40), "e")
        expected[7] = 1.5
        with h5py.File(self.folder / "run.h5") as file:
            self.assertEqual(file["fields/u"].compression, "gzip")
            np.testing.assert_array_equal(file["fields/u"][...], expected, strict=True)


unittest.main(argv=[sys.argv[0], *(f"-k=*.test_{part}*" for part in sys.argv[2:])])
