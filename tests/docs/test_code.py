"""Compiles the C, CUDA, C++ and Fortran blocks of README.md and docs/.

Usage: test_code.py MESON_BUILD_FOLDER [NVCC]

A block with a main() or a Fortran program is linked and run. If a console block follows it, the
output must be what that shows.

Any other block is a fragment: its definitions go to file scope, and its statements into a function.
A name that it uses and does not declare is the reader's own, unless it starts with pit_, and gets a
declaration from `stand_in`. Where that guesses wrong, put this on the line before the block:

    <!-- given: float *data; int n; -->

Blocks are skipped if they include a header of the reader's own or of a part that was not built.
"""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve()
NVCC = sys.argv[2] if len(sys.argv) > 2 else None
PACKAGES = BUILD / "meson-uninstalled"
PACKAGE_OF_HEADER = {"mpi": "mpi", "hdf5": "hdf5", "dlpack": "dlpack", "python": "dlpack"}

BLOCK = re.compile(
    r"(?:^<!-- given:(?P<given>(?:(?!-->).)*)-->\n+)?"
    r"^```(?P<language>c|cuda|cpp|c\+\+|fortran)\n(?P<code>.*?)^```\n"
    r"(?:\n```console\n\$[^\n]*\n(?P<output>.*?)^```)?",
    re.DOTALL | re.MULTILINE,
)
CUDA = re.compile(
    r"<<<|__(global|device|constant)__|PIT_KERNEL|\bcuda(::|[A-Z/])|<cuda|__half|float4|mdspan|CUtensorMap"
)
DEFINITION = re.compile(
    r"#|(typedef|static|template|using|extern|__\w+__|PIT_KERNEL|PIT_HOST_DEVICE|PIT_DEFINE_\w+)\b"
    r"|struct \w+ \{|\w[\w:<> ]*[ *&]\w+\([^;{]*\)\s*\{"
)
UNDECLARED = re.compile(
    r"'(\w+)' undeclared|implicit declaration of function '(\w+)'"
    r"|'(\w+)' was not declared|identifier \"(\w+)\" is undefined"
)
ANY_VALUE = "struct any_value { template <class Any> operator Any() const; };"
NEWER_FEATURES = {
    "mdspan": "#include <cuda/std/mdspan>",
    "CUtensorMap": "#include <cuda.h>\nCUtensorMap map;",
}
USUAL_TYPES = {
    "stream": "pit_stream",
    "shape": "pit_dims",
    "comm": "MPI_Comm",
    "graph": "cudaGraph_t",
    **dict.fromkeys(["n", "nx", "ny", "nz", "axis", "steps"], "int"),
}


@dataclass
class Block:
    page: Path
    line: int
    language: str
    code: str
    given: str
    output: str

    @property
    def is_program(self):
        return re.search(r"^(int main\(|program )", self.code, re.MULTILINE)

    @property
    def page_headers(self):
        """A page's #include lines hold for its later blocks."""
        before = self.page.read_text().splitlines()[: self.line]
        return re.findall(r"^#include <ndpitch/[^>]*>", "\n".join(before), re.MULTILINE)


def blocks_of(page):
    text = page.read_text()
    for found in BLOCK.finditer(text):
        language, code = found["language"].replace("c++", "cpp"), found["code"]
        if language != "fortran" and CUDA.search(code):
            language = "cuda"
        line = text.count("\n", 0, found.start("code")) + 1
        yield Block(page, line, language, code, found["given"] or "", found["output"])


def run(*command, **options):
    environment = {**os.environ, "LC_ALL": "C"}
    environment["PKG_CONFIG_PATH"] = f"{PACKAGES}:{os.getenv('PKG_CONFIG_PATH', '')}"
    libraries = {str(path.parent) for path in BUILD.glob("src/**/libndpitch*.so")}
    environment["LD_LIBRARY_PATH"] = ":".join([*libraries, os.getenv("LD_LIBRARY_PATH", "")])
    return subprocess.run(command, capture_output=True, text=True, env=environment, **options)


def packages_of(block):
    if block.language == "fortran":
        return ["ndpitch-fortran", "ndpitch"]
    headers = re.findall(r"<ndpitch/(\w+)\.h>", "".join([*block.page_headers, block.code]))
    return [
        *(f"ndpitch-{PACKAGE_OF_HEADER[h]}" for h in headers if h in PACKAGE_OF_HEADER),
        "ndpitch",
    ]


def toolkit_compiles(code):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.cu").write_text(code)
        return run(NVCC, "-std=c++17", "--ptx", "probe.cu", cwd=folder).returncode == 0


def reason_to_skip(block):
    if block.language == "cuda" and not NVCC:
        return "no nvcc"
    for feature, probe in NEWER_FEATURES.items():
        if feature in block.code and not toolkit_compiles(probe):
            return f"this toolkit has no {feature}"
    if '#include "' in block.code:
        return "includes a header of the reader's"
    if block.language == "fortran" and not block.is_program:
        return "a fragment of Fortran"
    absent = [p for p in packages_of(block) if not (PACKAGES / f"{p}-uninstalled.pc").exists()]
    return absent and f"no {absent[0]}"


def top_level_items(code):
    """Each starts on a line that is not indented, once all brackets are closed."""
    item, start = "", 0
    for number, line in enumerate(code.splitlines(keepends=True)):
        bare = re.sub(r"/\*.*?\*/|//[^\n]*", "", item, flags=re.DOTALL).strip()
        closed = sum(map(bare.count, "({")) == sum(map(bare.count, ")}"))
        ended = bare.startswith("#") or bare.endswith((";", "}"))
        if closed and ended and not line.startswith((" ", "else")):
            yield start, item, bare
            item, start = "", number
        item += line
    yield start, item, re.sub(r"/\*.*?\*/|//[^\n]*", "", item, flags=re.DOTALL).strip()


def stand_in(name, block):
    page_code = "".join(other.code for other in blocks_of(block.page))
    declared = re.search(
        rf"^(?:static )?((?:const )?pit_\w+) (?:[^;(=]*, )?(\*?){name}[,; ]", page_code, re.M
    )
    if declared:
        return f"static {declared[1].removeprefix('const ')} {declared[2]}{name};"
    if name in USUAL_TYPES:
        return f"static {USUAL_TYPES[name]} {name};"
    if re.search(rf"\b{name}<<<", block.code):
        return f"template <class... Any> __global__ void {name}(Any...) {{}}"
    if re.search(rf"\b{name}\(", block.code):
        return f"int {name}();" if block.language == "c" else f"any_value {name}(...);"
    if re.search(rf"&{name}\b|\b{name}\.", block.code):
        return f"static pit_array {name};"
    if block.language == "c":
        return f"enum {{ {name} }};"  # both an integer and a null pointer
    return f"static any_value {name};"


def as_file(block, stand_ins):
    lines = [*block.page_headers, *re.findall(r"^#include.*", block.code, re.MULTILINE)]
    lines += ["#include <ndpitch/ndpitch.h>"]
    if block.language != "c":
        lines += ["#include <cuda_fp16.h>"] if "__half" in block.code else []
        lines += [ANY_VALUE]
    lines += [block.given, *stand_ins]
    statements = []
    for offset, item, bare in top_level_items(block.code):
        placed = f'#line {block.line + offset} "{block.page}"\n{item}'
        (lines if DEFINITION.match(bare) else statements).append(placed)
    return "\n".join([*lines, "void fragment(void) {", *statements, "}\n"])


def compile_text(block, text, folder, link):
    suffix = {"c": "c", "cpp": "cpp", "cuda": "cu", "fortran": "f90"}[block.language]
    (folder / f"block.{suffix}").write_text(text)
    strict = ["implicit-function-declaration", "incompatible-pointer-types", "int-conversion"]
    command = {
        "c": ["cc", "-std=c11", "-fmax-errors=20", *(f"-Werror={warning}" for warning in strict)],
        "cpp": ["c++", "-std=c++17"],
        "cuda": [NVCC, "-std=c++17"],
        "fortran": ["gfortran"],
    }[block.language]
    asked = ["--cflags", "--libs"] if link else ["--cflags"]
    flags = shlex.split(run("pkg-config", *asked, *packages_of(block)).stdout)
    if block.language == "cuda":
        flags = [flag for flag in flags if flag.startswith(("-I", "-L", "-l", "-D"))]
    if not link:
        flags.append("--ptx" if block.language == "cuda" else "-fsyntax-only")
    python = f"-I{sysconfig.get_path('include')}"
    return run(*command, f"block.{suffix}", "-o", "block", python, *flags, cwd=folder)


def fault_in_program(block, folder):
    text = block.code
    if block.language != "fortran":
        text = f'#line {block.line} "{block.page}"\n{text}'
    result = compile_text(block, text, folder, link=True)
    if result.returncode == 0 and block.output is not None:
        result = run(folder / "block", cwd=folder)
        if result.stdout != block.output:
            return f"expected:\n{block.output}found:\n{result.stdout}{result.stderr}"
    return result.stderr if result.returncode != 0 else None


def fault_in_fragment(block, folder):
    names = set()
    while True:
        stand_ins = [stand_in(name, block) for name in sorted(names)]
        result = compile_text(block, as_file(block, stand_ins), folder, link=False)
        if result.returncode == 0:
            return None
        missing = {"".join(groups) for groups in UNDECLARED.findall(result.stderr)}
        missing = {name for name in missing if not name.lower().startswith("pit_")}
        if missing <= names:
            return "\n".join([result.stderr, "It was given:", *stand_ins])
        names |= missing


def fault_in(block):
    with tempfile.TemporaryDirectory() as folder:
        return (fault_in_program if block.is_program else fault_in_fragment)(block, Path(folder))


class Code(unittest.TestCase):
    def test_every_block(self):
        blocks = []
        for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]):
            for block in blocks_of(page):
                if reason := reason_to_skip(block):
                    print(f"{page.name}:{block.line}: skipped: {reason}")
                else:
                    blocks.append(block)
        self.assertTrue(blocks)
        with ThreadPoolExecutor(2) as pool:
            for block, fault in zip(blocks, pool.map(fault_in, blocks)):
                with self.subTest(f"{block.page.name}:{block.line}"):
                    self.assertFalse(fault is not None, f"\n{fault}\nSee the top of {__file__}.")
        print(f"{len(blocks)} blocks")

    def test_a_fragment_that_misuses_the_library_fails(self):
        def fault(code):
            return fault_in(Block(ROOT / "LICENSE", 1, "c", code, "", None))

        self.assertIsNone(fault("pit_copy(&to, &from, stream);\n"))
        self.assertIn("too few arguments", fault("pit_copy(&to, &from);\n"))
        self.assertIn("pit_kopy", fault("pit_kopy(&to, &from, stream);\n"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
