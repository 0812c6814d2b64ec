"""Reads and checks a TOML file of arrays with named axes. Only checked names leave this module."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import reserved
from .axes import MAX_RANK

MAX_FILE_BYTES = 1 << 16
MAX_LINE_DOTS = 256  # tomllib takes memory by the square of the parts of a dotted key.
MAX_NAME_LENGTH = 31
MAX_EXTENT = 1 << 30
MAX_LOWER = 1 << 29
MAX_HALO = 1 << 20

_INTEGERS = [f"{sign}{bits}" for sign in "iu" for bits in (8, 16, 32, 64)]
DTYPES = ("bool", *_INTEGERS, "f16", "bf16", "f32", "f64", "c64", "c128")
_KEYS = ("type", "c_type", "axes", "pitch", "order", "extents", "lower", "halo", "loop")
_NAME = re.compile(rf"[A-Za-z](?:_?[A-Za-z0-9]){{0,{MAX_NAME_LENGTH - 1}}}")


class SpecError(Exception):
    """A mistake in the file."""


@dataclass(frozen=True)
class Axis:
    name: str
    extent: int  # 0 where it is chosen at run time.
    lower: int
    halo: int


@dataclass(frozen=True)
class Array:
    name: str
    dtype: str  # One of DTYPES; empty where `c_type` is given.
    c_type: str
    axes: list[Axis]  # In the order that the user writes indices.
    order: list[Axis]  # From the slowest in memory to the one along the pitch.
    loop: list[Axis]  # In the order of `axes`.


def _shown(value: object) -> str:
    """A value much as TOML spells it, on one short line."""
    text = json.dumps(value, default=str)
    return text if len(text) <= 60 else text[:57] + "..."


def _mistake(key: str, expected: str, found: object) -> SpecError:
    shown = "nothing" if found is None else _shown(found)
    return SpecError(f"{key}: expected {expected}, found {shown}")


def _choice(key: str, value: object, choices: Sequence[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise _mistake(key, f"one of {', '.join(choices)}", value)


def _name(key: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_NAME_LENGTH or not _NAME.fullmatch(value):
        expected = f"a name of up to {MAX_NAME_LENGTH} ASCII letters, digits and inner underscores"
        raise _mistake(key, f"{expected}, starting with a letter", value)
    if value.lower().split("_")[0] == "pit":
        raise _mistake(key, "a name outside ndpitch's prefix pit_", value)
    return value


def _identifier(key: str, value: object) -> str:
    """A name that stands alone in the header, where others get a suffix."""
    name = _name(key, value)
    if name in reserved.WORDS:
        raise _mistake(key, "a name that means nothing to C, C++ or CUDA", name)
    return name


def _names(key: str, value: object) -> list[str]:
    if not isinstance(value, list) or not 1 <= len(value) <= MAX_RANK:
        raise _mistake(key, f"a list of 1 to {MAX_RANK} axis names", value)
    names = [_identifier(key, item) for item in value]
    if len(set(names)) < len(names):
        raise _mistake(key, "each name once", value)
    return names


def _numbers(key: str, value: object, axes: list[str], least: int, most: int) -> dict[str, int]:
    if not isinstance(value, dict):
        raise _mistake(key, f"a table by axis, such as {{ {axes[0]} = 1 }}", value)
    for axis, number in value.items():
        _choice(key, axis, axes)
        if type(number) is not int or not least <= number <= most:
            raise _mistake(f"{key}.{axis}", f"an integer from {least} to {most}", number)
    return value


def _element(name: str, table: dict[str, object]) -> tuple[str, str]:
    if "c_type" not in table:
        return _choice(f"{name}.type", table.get("type"), DTYPES), ""
    if "type" in table:
        raise SpecError(f"{name}.c_type: expected type or c_type, found both")
    c_type = table["c_type"]
    if isinstance(c_type, str) and c_type in reserved.TYPE_WORDS:
        return "", c_type
    return "", _identifier(f"{name}.c_type", c_type)


def _order(name: str, table: dict[str, object], axes: list[str]) -> list[str]:
    if "order" not in table:
        pitch = _choice(f"{name}.pitch", table.get("pitch", axes[-1]), axes)
        return [*(axis for axis in axes if axis != pitch), pitch]
    order = _names(f"{name}.order", table["order"])
    if set(order) != set(axes):
        raise _mistake(f"{name}.order", f"each of {', '.join(axes)} once", order)
    if table.get("pitch", order[-1]) != order[-1]:
        raise _mistake(f"{name}.pitch", f"{order[-1]}, the last of order", table["pitch"])
    return order


def _array(name: str, table: object) -> Array:
    if not _name("array name", name).islower():
        raise _mistake("array name", "lower case, since its macros take the upper case", name)
    if not isinstance(table, dict):
        raise _mistake(name, "a table for each array, such as [field]", table)
    for key in table:
        _choice(f"{name}: key", key, _KEYS)
    dtype, c_type = _element(name, table)
    names = _names(f"{name}.axes", table.get("axes"))
    extents = _numbers(f"{name}.extents", table.get("extents", {}), names, 1, MAX_EXTENT)
    lower = _numbers(f"{name}.lower", table.get("lower", {}), names, -MAX_LOWER, MAX_LOWER)
    halo = _numbers(f"{name}.halo", table.get("halo", {}), names, 0, MAX_HALO)
    axes = {n: Axis(n, extents.get(n, 0), lower.get(n, 0), halo.get(n, 0)) for n in names}
    listed = _names(f"{name}.loop", table.get("loop", names))
    loop = [axes[_choice(f"{name}.loop", axis, names)] for axis in listed]
    if listed != sorted(listed, key=names.index):
        raise _mistake(f"{name}.loop", "names in the order of axes", listed)
    order = [axes[axis] for axis in _order(name, table, names)]
    return Array(name, dtype, c_type, list(axes.values()), order, loop)


def _quoted_line(error: Exception, lines: list[bytes]) -> str:
    """The line that tomllib names, with escapes that show a no-break space or a curly quote."""
    named = re.search(r"\(at line (\d+), column \d+\)$", str(error))
    return f" in {_shown(lines[int(named[1]) - 1].decode())}" if named else ""


def read(path: Path) -> list[Array]:
    """The arrays of a file. Raises SpecError or OSError."""
    if sys.version_info < (3, 11):
        raise SpecError("reading TOML needs Python 3.11 or later")
    import tomllib

    with path.open("rb") as file:
        contents = file.read(MAX_FILE_BYTES + 1)
    if len(contents) > MAX_FILE_BYTES:
        raise SpecError(f"expected at most {MAX_FILE_BYTES} bytes, found more")
    lines = contents.split(b"\n")
    for number, line in enumerate(lines, 1):
        if (dots := line.count(b".")) > MAX_LINE_DOTS:
            raise SpecError(f"line {number}: expected at most {MAX_LINE_DOTS} dots, found {dots}")
    try:
        tables = tomllib.loads(contents.decode("utf-8-sig"))
        arrays = [_array(name, table) for name, table in tables.items()]
    except (ValueError, RecursionError) as error:
        raise SpecError(f"expected TOML in UTF-8: {error}{_quoted_line(error, lines)}") from error
    if not arrays:
        raise _mistake("top level", "a table for each array, such as [field]", None)
    return arrays
