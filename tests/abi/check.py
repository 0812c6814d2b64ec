"""Compares the exported functions, public types and constants with the lists in this folder.

Usage: check.py compare|update BUILD_FOLDER PART LIBRARY COMPILER...

A PART is a public header, such as ndpitch or mpi. The compiler describes it in debugging
information, and gdb reads that. An optional part's list leaves out what ndpitch.h has.
"""

import difflib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ACTION, BUILD, PART, LIBRARY, *COMPILER = sys.argv[1:]


def output(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def interface(headers):
    source = "".join(f"#include <ndpitch/{header}.h>\n" for header in headers)
    preprocessed = output(*COMPILER, "-E", "-dD", "-xc", "-", text=source)
    exported = set(output("nm", "--dynamic", "--defined-only", "--portability", LIBRARY).split())
    for name in exported & set(re.findall(r"\bpit_\w+", preprocessed)) | {"pit_copy"}:
        source += f"__typeof__({name}) *exported_{name};\n"
    with tempfile.NamedTemporaryFile(suffix=".o") as unit:
        debug = ["-g", "-fno-eliminate-unused-debug-types"]
        output(*COMPILER, *debug, "-c", "-o", unit.name, "-xc", "-", text=source)
        lines = output("gdb", "--batch", "--nx", "--command", HERE / "describe.py", unit.name)
    numbers = re.findall(r"^#define (PIT_\w+) ([-(<)\d ]*\d\)?)$", preprocessed, re.MULTILINE)
    macros = {f"macro {name}: {value}" for name, value in numbers if name != "PIT_GENERATED_RANK"}
    return set(lines.splitlines()) | macros


if not shutil.which("gdb"):
    sys.exit(77)
search = [f"{BUILD}/meson-uninstalled", os.getenv("PKG_CONFIG_PATH")]
os.environ["PKG_CONFIG_PATH"] = os.pathsep.join(filter(None, search))
package = PART if PART == "ndpitch" else f"ndpitch-{PART}"
COMPILER += shlex.split(output("pkg-config", "--cflags", package))
found = interface(["ndpitch", PART])
if PART != "ndpitch":
    found -= interface(["ndpitch"])
listed = HERE / f"{PART}.txt"
if ACTION == "update":
    listed.write_text("".join(f"{line}\n" for line in sorted(found)))
expected = listed.read_text().splitlines()
changes = list(
    difflib.unified_diff(expected, sorted(found), listed.name, "found", n=0, lineterm="")
)
if changes:
    sys.exit("\n".join([*changes, "If this is meant, build the target update-abi."]))
