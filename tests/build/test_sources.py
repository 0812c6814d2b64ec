"""Builds ndpitch from its sources as others do: as a Meson wrap, and from a release's tarball.

Usage: test_sources.py [MESON_OPTION...]    The options are for the tarball's build.
"""

import shutil
import sys
import unittest

from application import MESON, ROOT, check_heat, class_folder, compile_heat, new_project, run

WRAPPING_PROJECT = """
project('application', 'c')
executable('heat', 'heat.c', 'heat_solver.c', dependencies: dependency('ndpitch'))
"""

WRAP = """
[wrap-git]
url = {url}
revision = main

[provide]
dependency_names = ndpitch
"""

# Debian's hardening, with the stricter linking of Fedora, Ubuntu and openSUSE.
DISTRIBUTION_FLAGS = {
    "CFLAGS": "-O1 -flto=auto -ffat-lto-objects -fstack-protector-strong -fstack-clash-protection "
    "-Wformat -Werror=format-security -Wdate-time -D_FORTIFY_SOURCE=2",
    "LDFLAGS": "-flto=auto -Wl,-z,relro,-z,now,-z,defs,--as-needed,-Bsymbolic-functions",
}


class Sources(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """Commits the working tree to a repository of its own."""
        cls.folder = class_folder(cls)
        cls.repository = cls.folder / "ndpitch"
        run("git", "init", "--initial-branch=main", cls.repository)
        git = ["git", "-C", cls.repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
        builds = [f":!{path.parent.name}" for path in ROOT.glob("*/meson-private")]
        names = run(
            *git, f"--work-tree={ROOT}", "ls-files", "-z", "-o", "--exclude-standard", *builds
        )
        for name in filter(None, names.split("\0")):
            if (ROOT / name).is_file():
                (cls.repository / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, cls.repository / name)
        run(*git, "add", ".")
        run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=Release")

    def test_a_wrap_of_the_git_url(self):
        wrap = WRAP.format(url=self.repository.as_uri())
        files = {"meson.build": WRAPPING_PROJECT, "subprojects/ndpitch.wrap": wrap}
        project = new_project(self.folder / "application", files)
        options = ["--buildtype=plain", "--force-fallback-for=ndpitch", "-Dndpitch:cuda=disabled"]
        run(*MESON, "setup", project / "build", project, *options)
        run(*MESON, "compile", "-C", project / "build")
        check_heat(project / "build/heat")
        for folder in ["tests", "examples"]:
            self.assertFalse((project / "build/subprojects/ndpitch" / folder).exists())

    def test_a_tarball_with_a_distributions_flags(self):
        least = ["--auto-features=disabled", "--buildtype=plain"]
        run(*MESON, "setup", self.folder / "release", self.repository, *least)
        run(*MESON, "dist", "-C", self.folder / "release", "--no-tests")
        shutil.unpack_archive(next(self.folder.glob("release/meson-dist/*.tar.xz")), self.folder)

        build, prefix = self.folder / "build", self.folder / "prefix"
        options = [*least, f"--prefix={prefix}", "--libdir=lib", "-Dexamples=false", *sys.argv[1:]]
        source = next(self.folder.glob("ndpitch-*"))
        run(*MESON, "setup", build, source, *options, **DISTRIBUTION_FLAGS)
        run(*MESON, "install", "-C", build)
        self.assertIn("BIND_NOW", run("readelf", "--dynamic", prefix / "lib/libndpitch.so"))

        project = new_project(self.folder / "heat", {})
        search = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
        flags = run("pkg-config", "--cflags", "--libs", "ndpitch", **search).split()
        check_heat(compile_heat(project, flags), LD_LIBRARY_PATH=str(prefix / "lib"))


if __name__ == "__main__":
    if not shutil.which("git"):
        sys.exit(77)
    unittest.main(argv=sys.argv[:1])
