"""Installs a finished build, and uses each optional part from a folder outside the checkout.

Usage: test_installed.py MESON_BUILD_FOLDER PART...
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import unittest
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
MESON = shlex.split(os.environ["MESONINTROSPECT"])[:-1]
BUILD = Path(sys.argv[1]).resolve()


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.environment = dict(os.environ)
        cls.run_there(*MESON, "install", "--no-rebuild", "-C", BUILD, "--destdir", cls.folder)
        packages = next(cls.folder.rglob("ndpitch.pc")).parent
        for package in packages.iterdir():
            package.write_text(package.read_text().replace("prefix=", f"prefix={cls.folder}", 1))
        for name, path in (("PKG_CONFIG_PATH", packages), ("LD_LIBRARY_PATH", packages.parent)):
            cls.environment[name] = os.pathsep.join(filter(None, [str(path), os.getenv(name)]))

    @classmethod
    def run_there(cls, *command):
        result = subprocess.run(
            command, capture_output=True, text=True, cwd=cls.folder, env=cls.environment
        )
        assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
        return result.stdout

    def build(self, command, source, package):
        flags = shlex.split(self.run_there("pkg-config", "--cflags", "--libs", package))
        self.run_there(*command, source, *flags)

    def test_dlpack(self):
        shutil.copytree(HERE.parents[1] / "examples", self.folder / "examples")
        module = ["cc", "-shared", "-fPIC", f"-I{sysconfig.get_path('include')}", "-o"]
        self.build([*module, "solver.so"], "examples/python/solver.c", "ndpitch-dlpack")
        self.build([*module, "probe.so"], HERE / "probe.c", "ndpitch-dlpack")
        strict = [*module, "manual.so", "-Werror=implicit-function-declaration"]
        self.build_the_example_in("dlpack.md", "c", strict, "manual.c", "ndpitch-dlpack")
        self.run_there(sys.executable, shutil.copy(HERE / "test_numpy.py", self.folder))

    def build_the_example_in(self, page, language, command, source, package):
        text = (HERE.parents[1] / "docs" / page).read_text()
        (self.folder / source).write_text(text.split(f"```{language}\n")[1].split("```")[0])
        self.build(command, source, package)

    def test_fortran(self):
        self.build_the_example_in("fortran.md", "fortran", ["gfortran"], "a.f90", "ndpitch-fortran")
        self.assertEqual(self.run_there("./a.out"), "1984.0\n")
        self.build(["gfortran", "-O2", "-fcheck=bounds"], HERE / "fortran.f90", "ndpitch-fortran")
        self.run_there("./a.out")
        expected = np.arange(1, 106).reshape((3, 5, 7), order="F")
        np.testing.assert_array_equal(np.load(self.folder / "fortran.npy"), expected)

    def test_fortran_constants_are_those_of_c(self):
        module = (HERE.parents[1] / "src/fortran/ndpitch.f90").read_text()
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
        self.run_there("gfortran", HERE.parents[1] / "src/fortran/types.f90", "names.f90")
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
