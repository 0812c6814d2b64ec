"""Installs a finished build and uses it as an application would.

Usage: test_install.py MESON_BUILD_FOLDER
"""

import json
import os
import re
import shlex
import shutil
import sys
import unittest
from pathlib import Path

from application import (
    MESON,
    ROOT,
    check_heat,
    class_folder,
    compile_heat,
    install,
    new_project,
    run,
)

BUILD = Path(sys.argv[1])
OPTIONS = {
    option["name"]: option["value"]
    for option in json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
}

APP = """
#include <ndpitch/ndpitch.h>

int main(void) {
  pit_array array;
  int in[2][3] = {{1, 2, 3}, {4, 5, 6}};
  double out[3][2];
  pit_array from, to;
  PIT_CHECK(pit_wrap(&from, in, PIT_HOST, PIT_I32, PIT_DIMS(2, 3), NULL));
  PIT_CHECK(pit_wrap(&to, out, PIT_HOST, PIT_F64, PIT_DIMS(3, 2), NULL));
  PIT_CHECK(pit_permute(&to, &to, PIT_DIMS(1, 0)));
  PIT_CHECK(pit_alloc(&array, pit_device_count() ? PIT_DEVICE : PIT_HOST, PIT_F32, to.shape, NULL));
  PIT_CHECK(pit_copy(&array, &from, NULL));
  PIT_CHECK(pit_copy(&to, &array, NULL));
  PIT_CHECK(pit_free(&array));
  printf("%g %g", out[0][1], out[2][0]);
}
"""

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(application C)
find_package(ndpitch 0.1 REQUIRED)
find_package(ndpitch REQUIRED OPTIONAL_COMPONENTS mpi hdf5 absent)
add_executable(heat heat.c heat_solver.c)
target_link_libraries(heat PRIVATE ndpitch::ndpitch)
if(TARGET ndpitch::static)
  add_executable(heat-static heat.c heat_solver.c)
  target_link_libraries(heat-static PRIVATE ndpitch::static)
endif()
if(ndpitch_mpi_FOUND)
  add_executable(ranks ranks.c)
  target_link_libraries(ranks PRIVATE ndpitch::mpi)
endif()
if(ndpitch_hdf5_FOUND)
  add_executable(dataset dataset.c)
  target_link_libraries(dataset PRIVATE ndpitch::hdf5)
endif()
"""

HDF5_APP = """
#include <ndpitch/hdf5.h>

int main(void) { return H5open() < 0 || pit_hdf5_load(NULL, -1, "a", PIT_HOST) == PIT_OK; }
"""

HEADERS_ONLY_APP = """
#include "heat.h"

int main(void) {
  static float before[3][3][4] = {[1][1][1] = 10}, after[3][3][4];
  pit_const_f32_3d in;
  pit_f32_3d out;
  pit_loop3 middle_row;
  PIT_BIND_RAW(&in, &before[0][0][0], 16, 3, 3, 4);
  PIT_BIND_RAW(&out, &after[0][0][0], 16, 3, 3, 4);
  if (!pit_loop3_init(&middle_row, (pit_i64[]){1, 1, 0}, (pit_i64[]){2, 2, 1})) return 1;
  diffuse(middle_row, out, in);
  printf("%g %g %g", after[1][1][0], after[1][1][1], after[1][1][3]);
}
"""

RANK_9_APP = """
#include <ndpitch/ndpitch.h>

int main(void) {
  int values[12] = {[10] = 7};
  pit_array array;
  pit_i32_9d view;
  PIT_CHECK(pit_wrap(&array, values, PIT_HOST, PIT_I32, PIT_DIMS(2, 1, 1, 1, 2, 1, 1, 1, 3), NULL));
  PIT_CHECK(PIT_BIND(&view, &array));
  printf("%d", PIT_AT(view, 1, 0, 0, 0, 1, 0, 0, 0, 1));
}
"""

# The message of a failure in one shared library is read through the other.
MPI_APP = """
#include <ndpitch/mpi.h>

int main(void) {
  pit_mpi_decomposition parts;
  MPI_Init(NULL, NULL);
  if (pit_mpi_decompose(&parts, MPI_COMM_WORLD, PIT_DIMS(-1), NULL)) puts(pit_last_error());
  return MPI_Finalize();
}
"""


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = class_folder(cls)
        cls.libdir = install(BUILD, cls.folder)
        (cls.folder / "app.c").write_text(APP)

    def library(self, suffix):
        if OPTIONS["default_library"] == {"so": "static", "a": "shared"}[suffix]:
            self.skipTest("not built")
        return self.libdir / f"libndpitch.{suffix}"

    def flags(self, *arguments, package="ndpitch"):
        found = run(
            "pkg-config",
            *arguments,
            package,
            PKG_CONFIG_PATH=str(self.libdir / "pkgconfig"),
        )
        return shlex.split(found)

    def link(self, *flags):
        run("cc", self.folder / "app.c", "-o", self.folder / "app", *flags)
        return self.folder / "app"

    def test_plain_cc_links_the_shared_library(self):
        self.library("so")
        app = self.link(*self.flags("--cflags", "--libs"))
        self.assertEqual(run(app, LD_LIBRARY_PATH=str(self.libdir)), "4 3")

    def test_plain_cc_links_the_static_library(self):
        self.library("a")
        flags = self.flags("--static", "--cflags", "--libs")
        app = self.link(*["-l:libndpitch.a" if flag == "-lndpitch" else flag for flag in flags])
        self.assertNotIn("ndpitch", run("readelf", "--dynamic", app))
        self.assertEqual(run(app), "4 3")

    def test_heat_through_pkg_config(self):
        project = new_project(self.folder / "plain", {})
        flags = self.flags("--static", "--cflags", "--libs")
        check_heat(compile_heat(project, flags), LD_LIBRARY_PATH=str(self.libdir))

    def configure(self, name, lists):
        if not shutil.which("cmake"):
            self.skipTest("no CMake")
        project = new_project(
            self.folder / name, {"CMakeLists.txt": lists, "ranks.c": MPI_APP, "dataset.c": HDF5_APP}
        )
        prefix = f"-DCMAKE_PREFIX_PATH={self.folder}{OPTIONS['prefix']}"
        if OPTIONS["libdir"] == "lib64":  # On Debian, CMake does not look there.
            prefix += "/lib64/cmake"
        run("cmake", "-GNinja", "-S", project, "-B", project / "build", prefix)
        return project / "build"

    def test_heat_through_find_package(self):
        build = self.configure("package", CMAKE_PROJECT)
        run("cmake", "--build", build)
        check_heat(build / "heat")
        if OPTIONS["default_library"] != "shared":
            self.assertNotIn("libndpitch", run("readelf", "--dynamic", build / "heat-static"))
            check_heat(build / "heat-static")
        for part, program in {"mpi": "ranks", "hdf5": "dataset"}.items():
            installed = (self.libdir / f"libndpitch-{part}.so").exists()
            self.assertEqual((build / program).exists(), installed)

    def test_find_package_refuses_what_is_not_there(self):
        for wish, words in {
            "999": "requested version",
            "COMPONENTS absent": "ndpitch-absent",
        }.items():
            lists = f"project(application C)\nfind_package(ndpitch {wish} REQUIRED)\n"
            with self.assertRaisesRegex(AssertionError, words.replace(" ", r"\s+")):
                self.configure(wish, lists)

    def test_copied_headers_need_no_library(self):
        project = new_project(self.folder / "copied", {"main.c": HEADERS_ONLY_APP})
        shutil.copytree(next(self.folder.rglob("ranks.h")).parent, project / "vendor/ndpitch")
        run("cc", f"-I{project / 'vendor'}", project / "main.c", "-o", project / "main")
        self.assertEqual(run(project / "main"), "1 4 0")

    def test_the_command_and_the_printers_are_installed(self):
        prefix = Path(f"{self.folder}{OPTIONS['prefix']}")
        search = {"LD_LIBRARY_PATH": str(self.libdir)} if OPTIONS["prefix"] == "/usr" else {}
        output = run(prefix / OPTIONS["bindir"] / "ndpitch", "layout", "f32", "4,33", **search)
        self.assertIn("(160, 4)", output)
        self.assertTrue((prefix / OPTIONS["datadir"] / "ndpitch/ndpitch_gdb.py").is_file())

    def test_the_shared_library_has_a_soname(self):
        dynamic = run("readelf", "--dynamic", self.library("so"))
        self.assertRegex(dynamic, r"SONAME.*\[libndpitch\.so\.\d+\]")

    def test_the_generator_gives_higher_ranks(self):
        self.library("so")
        run(next(self.folder.rglob("ndpitch-gen")), "--max-rank", "9", "--out", self.folder / "r9")
        (self.folder / "rank9.c").write_text(RANK_9_APP)
        flags = [f"-I{self.folder / 'r9'}", *self.flags("--cflags", "--libs")]
        run("cc", self.folder / "rank9.c", "-o", self.folder / "rank9", *flags)
        self.assertEqual(run(self.folder / "rank9", LD_LIBRARY_PATH=str(self.libdir)), "7")

    def test_plain_cc_links_the_mpi_library(self):
        self.library("so")
        if not (self.libdir / "pkgconfig/ndpitch-mpi.pc").exists():
            self.skipTest("built without MPI")
        (self.folder / "mpi.c").write_text(MPI_APP)
        flags = self.flags("--cflags", "--libs", package="ndpitch-mpi")
        run("cc", self.folder / "mpi.c", "-o", self.folder / "mpi", *flags)
        mpirun = Path(__file__).parents[2] / "scripts/mpirun-local"
        found = run(mpirun, "1", self.folder / "mpi", LD_LIBRARY_PATH=str(self.libdir))
        self.assertIn("expected an extent of 0 or more, found -1", found)

    def check_documented_rule(self, language, rule_file, set_up, order):
        """Builds the lattice Boltzmann example by the manual's rule, then changes only its TOML."""
        self.library("so")
        if sys.version_info < (3, 11) or OPTIONS["max_rank"] < 4:
            self.skipTest("no tomllib, or no headers of rank 4")
        project = self.folder / language
        shutil.copytree(ROOT / "examples", project)
        manual = (ROOT / "docs/named-axes.md").read_text()
        (project / rule_file).write_text(re.search(rf"```{language}\n(.*?)```", manual, re.S)[1])
        environment = {
            "PATH": f"{next(self.folder.rglob('ndpitch-gen')).parent}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(self.libdir / "pkgconfig"),
            "LD_LIBRARY_PATH": str(self.libdir),
            "CFLAGS": "-O1",
        }
        build, axes = project / "build", project / "lattice.toml"
        run(*set_up, build, project, **environment)
        run("ninja", "-C", build, **environment)
        axes.write_text(re.sub("order = .*", f"order = {list(order)}", axes.read_text()))
        run("ninja", "-C", build, **environment)
        self.assertIn(f"order is {', '.join(order)}", (build / "lattice.h").read_text())
        self.assertIn("MLUPS", run(build / "solver", **environment))

    def test_the_meson_rule_for_named_axes(self):
        self.check_documented_rule("meson", "meson.build", [*MESON, "setup"], "zyxq")

    @unittest.skipUnless(shutil.which("cmake"), "no CMake")
    def test_the_cmake_rule_for_named_axes(self):
        self.check_documented_rule("cmake", "CMakeLists.txt", ["cmake", "-GNinja", "-B"], "qxyz")

    def test_the_shared_library_needs_only_the_c_library(self):
        needed = run("readelf", "--dynamic", self.library("so"))
        for name in ["libstdc++", "libcuda", "libgomp", "libmpi"]:
            self.assertNotIn(name, needed)
        self.assertIn("libc.so", needed)

    def check_symbols(self, *arguments):
        lines = run("nm", "--defined-only", "--extern-only", "--portability", *arguments)
        symbols = [line.split() for line in lines.splitlines() if line and line[-1] != ":"]
        # Weak and unique symbols, such as the inline variables of CUB, merge without a clash.
        # An absolute one names a version.
        names = [name for name, kind, *_ in symbols if kind not in "WVuA"]
        self.assertIn("pit_copy", names)
        self.assertEqual([name for name in names if not name.startswith("pit_")], [])
        return names

    def test_the_shared_library_exports_only_what_the_headers_declare(self):
        headers = "".join(path.read_text() for path in self.folder.rglob("*.h"))
        for name in self.check_symbols("--dynamic", self.library("so")):
            self.assertTrue(f"{name}(" in headers or "@NDPITCH_PRIVATE_" in name, name)

    def test_the_static_library_defines_only_its_own_names(self):
        self.check_symbols(self.library("a"))

    def test_the_shared_library_is_small(self):
        if OPTIONS["debug"]:
            self.skipTest("holds debugging information")
        self.assertLess(self.library("so").stat().st_size, 5_000_000)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
