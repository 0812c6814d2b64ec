"""The command line of ndpitch-gen."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from . import named, spec
from .axes import DEFAULT_MAX_RANK, MAX_RANK
from .headers import generate

_GENERATED_NAME = re.compile(r"rank(s|\d+)\.h")


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="ndpitch-gen",
        description="Write ndpitch's headers, with indexing up to a rank, to DIR/ndpitch. "
        "Compile with -IDIR ahead of other ndpitch flags, and link the library as before. "
        "With --axes, write one header for arrays with named axes instead.",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--axes", type=Path, metavar="FILE", help="a TOML file of arrays")
    mode.add_argument(
        "--max-rank",
        type=int,
        choices=range(1, MAX_RANK + 1),
        default=DEFAULT_MAX_RANK,
        metavar="N",
        help=f"the highest rank, from 1 to {MAX_RANK} (default: %(default)s)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR|HEADER",
        help="the folder, or with --axes the header; folders are made if missing",
    )
    parser.add_argument(
        "--generated-only", action="store_true", help="leave out headers that no rank affects"
    )
    return parser.parse_args(arguments)


def _fixed_headers(folder: Path) -> dict[str, bytes]:
    if not (folder / "index.h").is_file():
        raise FileNotFoundError(f"expected ndpitch's headers in {folder}, found no index.h")
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and not _GENERATED_NAME.fullmatch(path.name)
    }


def _ranks(options: argparse.Namespace, include_folder: Path) -> dict[Path, bytes]:
    files = {} if options.generated_only else _fixed_headers(include_folder / "ndpitch")
    files |= {name: text.encode() for name, text in generate(options.max_rank).items()}
    return {options.out / "ndpitch" / name: contents for name, contents in files.items()}


def _named_axes(source: Path, out: Path) -> dict[Path, bytes]:
    header = named.generate(spec.read(source))
    if out.exists() and out.samefile(source):
        raise spec.SpecError("expected another file for --out, found this one")
    return {out: header.encode()}


def main(arguments: Sequence[str], include_folder: Path) -> int:
    """Runs the command. `include_folder` holds the `ndpitch` folder of the library's headers."""
    options = _parse(arguments)
    try:
        if options.axes:
            files = _named_axes(options.axes, options.out)
        else:
            files = _ranks(options, include_folder)
        for path, contents in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
    except (OSError, spec.SpecError) as error:
        where = f"{options.axes}: " if isinstance(error, spec.SpecError) else ""
        print(f"ndpitch-gen: {where}{error}", file=sys.stderr)
        return 1
    return 0
