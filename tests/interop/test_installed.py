"""Installs a finished build, and uses each optional part from a folder outside the checkout.

Usage: test_installed.py MESON_BUILD_FOLDER PART...
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import unittest
from pathlib import Path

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
        self.run_there(sys.executable, shutil.copy(HERE / "test_numpy.py", self.folder))


unittest.main(argv=[sys.argv[0], *(f"Installed.test_{part}" for part in sys.argv[2:])])
