"""The command line of ndpitch-gen."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from .axes import DEFAULT_MAX_RANK, MAX_RANK
from .headers import generate

_GENERATED_NAME = re.compile(r"rank(s|\d+)\.h")


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="ndpitch-gen",
        description="Write ndpitch's headers, with indexing up to a rank, to DIR/ndpitch. "
        "Compile with -IDIR ahead of other ndpitch flags, and link the library as before.",
    )
    parser.add_argument(
        "--max-rank",
        type=int,
        choices=range(1, MAX_RANK + 1),
        default=DEFAULT_MAX_RANK,
        metavar="N",
        help=f"the highest rank, from 1 to {MAX_RANK} (default: %(default)s)",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="made if missing")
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


def main(arguments: Sequence[str], include_folder: Path) -> int:
    """Runs the command. `include_folder` holds the `ndpitch` folder of the library's headers."""
    options = _parse(arguments)
    try:
        files = {} if options.generated_only else _fixed_headers(include_folder / "ndpitch")
        files |= {name: text.encode() for name, text in generate(options.max_rank).items()}
        for name, contents in files.items():
            path = options.out / "ndpitch" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents)
    except OSError as error:
        print(f"ndpitch-gen: {error}", file=sys.stderr)
        return 1
    return 0
