"""Asks nvcc about its toolkit, and prints what the build needs as lines of key, tab, value.

Usage: toolkit.py NVCC [ARCHITECTURE...]

Each way of packaging CUDA puts its files elsewhere, but nvcc always knows where they are.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence

# Only Tegra modules have this major version, and machine code does not carry over between them.
TEGRA_MAJOR = 11


def run(nvcc: str, *arguments: str) -> str:
    """What nvcc prints, on either stream. Exits with that text if nvcc fails."""
    result = subprocess.run([nvcc, *arguments], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{shlex.join(result.args)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout + result.stderr


def directories(dry_run: str, variable: str, flag: str) -> list[str]:
    """The directories that follow `flag` in one of the variables that `nvcc --dryrun` shows."""
    values = re.findall(rf"^#\$ {variable}=(.*)$", dry_run, re.MULTILINE)
    words = [word for value in values for word in shlex.split(value) if word.startswith(flag)]
    paths = [os.path.realpath(word[len(flag) :]) for word in words]
    # The compiler searches /usr/include anyway, and naming it breaks #include_next.
    return [path for path in paths if os.path.isdir(path) and path != "/usr/include"]


def covering_architectures(supported: Sequence[int]) -> list[str]:
    """The first of each major version, whose machine code the later ones run too."""
    majors = sorted({number // 10 for number in supported} - {TEGRA_MAJOR})
    return [str(min(number for number in supported if number // 10 == major)) for major in majors]


def code_flags(architectures: Sequence[str]) -> list[str]:
    """Machine code for each, and PTX for the driver to compile on any other GPU.

    The oldest PTX runs everywhere and the newest serves future GPUs best. Both are by-products of
    the machine code, so they cost no compilation.
    """
    if list(architectures) == ["native"]:
        return ["-arch=native"]
    for name in architectures:
        if not re.fullmatch(r"[0-9]{2,3}[af]?", name):
            sys.exit(f"gpu_archs: expected numbers such as 80,90, or native alone; found '{name}'")
    ordered = sorted(set(architectures), key=lambda name: (int(name.rstrip("af")), name))
    return [
        f"-gencode=arch=compute_{name},code="
        + (f"[sm_{name},compute_{name}]" if name in (ordered[0], ordered[-1]) else f"sm_{name}")
        for name in ordered
    ]


def describe(nvcc: str, architectures: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The pairs to print. A key may come several times."""
    version = re.findall(r"release ([0-9]+)\.([0-9]+)", run(nvcc, "--version"))[0]
    yield "version", ".".join(version)
    if not architectures:
        supported = re.findall(r"^sm_([0-9]+)$", run(nvcc, "--list-gpu-code"), re.MULTILINE)
        architectures = covering_architectures([int(number) for number in supported])
    yield from (("architecture", name) for name in architectures)

    flags = [*code_flags(architectures), "-Wno-deprecated-gpu-targets", "-Xfatbin=-compress-all"]
    if int(version[0]) >= 13:  # Not every driver for CUDA 12 can unpack this mode.
        flags.append("--compress-mode=size")
    dry_run = run(nvcc, "--dryrun", *flags, "-x", "cu", "-c", os.devnull)
    if len(architectures) > 1:  # After the dry run, which this flag breaks in CUDA 12.
        flags.append("--threads=0")
    yield from (("flag", flag) for flag in flags)

    yield from (("include", path) for path in directories(dry_run, "INCLUDES", "-I"))
    yield from (("library", path) for path in directories(dry_run, "LIBRARIES", "-L"))
    # Fails if the host's C++ compiler is missing, or is one that this toolkit refuses.
    run(nvcc, "-Wno-deprecated-gpu-targets", "-x", "cu", "-M", os.devnull)


if __name__ == "__main__":
    for key, value in describe(sys.argv[1], sys.argv[2:]):
        print(f"{key}\t{value}")
