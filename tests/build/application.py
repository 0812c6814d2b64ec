"""What the tests of packaging share: running tools, and the heat example as the application."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

# The Meson that runs this test, which need not be the one on PATH.
MESON = shlex.split(os.environ.get("MESONINTROSPECT", "meson introspect"))[:-1]
ROOT = Path(__file__).resolve().parents[2]


def run(*command, cwd=None, **environment):
    result = subprocess.run(
        command, capture_output=True, text=True, cwd=cwd, env={**os.environ, **environment}
    )
    assert result.returncode == 0, f"{command}\n{result.stdout}{result.stderr}"
    return result.stdout


def class_folder(test_class):
    """An empty folder that lasts until the class's tests have run."""
    folder = tempfile.TemporaryDirectory()
    test_class.addClassCleanup(folder.cleanup)
    return Path(folder.name)


def install(build, folder):
    """Installs a finished build so that it works from below `folder`, and gives its libdir."""
    run(*MESON, "install", "--no-rebuild", "-C", build, "--destdir", folder)
    packages = next(folder.rglob("ndpitch.pc")).parent
    # pkg-config's own ways to move a prefix would move that of MPI too.
    for package in packages.iterdir():
        package.write_text(package.read_text().replace("prefix=", f"prefix={folder}", 1))
    return packages.parent


def new_project(folder, files):
    """A folder with the sources of heat, and these files."""
    folder.mkdir()
    for source in ROOT.glob("examples/heat*.[ch]"):
        shutil.copy(source, folder)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def compile_heat(project, flags):
    run("cc", project / "heat.c", project / "heat_solver.c", "-o", project / "heat", *flags)
    return project / "heat"


def check_heat(program, **environment):
    """One step spreads a hot cell to its six neighbours."""
    before, after = program.parent / "before.npy", program.parent / "after.npy"
    np.save(before, np.pad([[[10.0]]], 1))
    run(program, "--host", "--steps", "1", before, after, **environment)
    expected = np.zeros((3, 3, 3))
    expected[:, 1, 1] = expected[1, :, 1] = expected[1, 1, :] = [1, 4, 1]
    np.testing.assert_allclose(np.load(after), expected, rtol=1e-6)
