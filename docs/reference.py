"""Builds the reference with Doxygen, and fails if a public name has no comment.

Usage: reference.py FOLDER

Macros need helpers in the headers, which the reference leaves out. A name without a /** comment */
counts as one if the headers or their generator use it, while the docs, the examples and the
parameters of public functions do not. The comment of a struct or an enum may speak for
its members.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]


def doxygen(folder: Path, settings: str) -> None:
    """Runs Doxygen with `settings` after those of the Doxyfile."""
    subprocess.run(
        ["doxygen", "-"],
        input=(ROOT / "docs/Doxyfile").read_text() + settings,
        text=True,
        check=True,
        cwd=ROOT,
        env={**os.environ, "NDPITCH_REFERENCE": str(folder)},
    )


def has_comment(entry: ElementTree.Element) -> bool:
    """Whether Doxygen found words for a definition."""
    parts = [*entry.iterfind("briefdescription"), *entry.iterfind("detaileddescription")]
    return any(text.strip() for part in parts for text in part.itertext())


def definitions(xml_folder: Path) -> Iterator[tuple[str, str, bool]]:
    """The name and place of each definition, and whether it has a comment."""
    for path in sorted(xml_folder.glob("*.xml")):
        for compound in ElementTree.parse(path).iterfind("compounddef"):
            is_scope = compound.get("kind") in ("file", "namespace")
            if not is_scope and compound.get("kind") not in ("struct", "union", "class"):
                continue
            for entry in compound.iterfind("sectiondef/memberdef") if is_scope else [compound]:
                name = entry.findtext("name") or entry.findtext("compoundname") or ""
                location = next(entry.iterfind("location"))
                place = f"{location.get('file')}:{location.get('line')}"
                if re.fullmatch(r"[\w:]+", name):  # An enum may have no name.
                    yield name.split("::")[-1], place, has_comment(entry)
                for value in entry.iterfind("enumvalue"):
                    yield (
                        value.findtext("name", ""),
                        place,
                        has_comment(value) or has_comment(entry),
                    )


def signatures(xml_folder: Path) -> Iterator[str]:
    """The parameters of each function that has a comment."""
    for path in xml_folder.glob("*.xml"):
        for function in ElementTree.parse(path).iterfind(".//memberdef[@kind='function']"):
            if has_comment(function):
                yield function.findtext("argsstring", "")


def count_names(paths: Iterable[Path]) -> Counter[str]:
    """How often each name occurs outside comments and the renaming for per-thread streams."""
    ignored = re.compile(r"/\*.*?\*/|^#ifdef PIT_PER_THREAD$.*?^#endif", re.DOTALL | re.MULTILINE)
    return Counter(
        name for path in paths for name in re.findall(r"\w+", ignored.sub("", path.read_text()))
    )


def main(folder: Path) -> int:
    """Gives the exit status."""
    for part in ("generated", "xml", "html"):
        shutil.rmtree(folder / part, ignore_errors=True)
    generate = [sys.executable, "-B", str(ROOT / "gen/generate.py"), "--generated-only", "--out"]
    subprocess.run([*generate, str(folder / "generated")], check=True)
    doxygen(folder, "GENERATE_HTML = NO\nGENERATE_XML = YES\nXML_PROGRAMLISTING = NO\n")

    found = list(definitions(folder / "xml"))
    documented = {name for name, _, commented in found if commented}
    bare = {name: place for name, place, _ in found if name not in documented}
    code = [*ROOT.glob("include/**/*.h*"), *ROOT.glob("gen/ndpitch_gen/*.py")]
    in_headers = count_names([*code, *folder.glob("generated/**/*.h")])
    manual = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.[ch]")]
    public = {*count_names(manual), *re.findall(r"\w+", " ".join(signatures(folder / "xml")))}
    helpers = {name for name in bare if in_headers[name] > 1 and name not in public}
    # The macros of the other headers reach these by pasting a rank onto a name.
    helpers |= {name for name, place in bare.items() if re.match(r"ndpitch/rank\d", place)}
    doxygen(folder, f"EXCLUDE_SYMBOLS = {' '.join(sorted(helpers))}\n")

    for name in sorted(bare.keys() - helpers, key=bare.__getitem__):
        print(f"{bare[name]}: {name} is public, so it needs a /** comment */")
    headers = [path for path in ROOT.glob("include/**/*.h*") if "@file" not in path.read_text()]
    for path in headers:
        print(f"{path.relative_to(ROOT)}: a header starts with a /** @file comment */")
    print(f"{len(documented)} names are in {folder / 'html/index.html'}")
    return 1 if headers or bare.keys() - helpers else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
