"""Writes views, accessors, a loop and an allocator in the words of a TOML file.

A macro's parameters are the user's axis names, so all else in its body starts with pit_ or PIT_.
"""

import hashlib
import re

from . import reserved
from .spec import Array, Axis, SpecError
from .text import code, commas, conditional, documented, function, macro, typed

_HEAD = "static inline pit_status"
_DEFINITION = re.compile(r"^(?:#define|typedef \w+|static inline pit_status) (\w+)", re.MULTILINE)


def _names(axes: list[Axis]) -> list[str]:
    return [axis.name for axis in axes]


def _loop_order(array: Array) -> list[Axis]:
    return [axis for axis in array.order if axis in array.loop]


def _types(array: Array) -> list[str]:
    name, rank = array.name, len(array.axes)
    if array.dtype:
        element = f"pit_{array.dtype}_element, PIT_DTYPE_KIND(PIT_{array.dtype.upper()})"
        views = f"PIT_DEFINE_NAMED_VIEWS_OF({name}_, {element}, pit_pitched{rank});"
    else:
        views = f"PIT_DEFINE_NAMED_VIEWS({name}_, {array.c_type}, pit_pitched{rank});"
    too_low = f'#error "{name} has {rank} axes: make headers with ndpitch-gen --max-rank {rank}"'
    taken = f'#error "{name.upper()} is a macro already: give [{name}] another name"'
    return [
        conditional(f"#ifdef {name.upper()}", taken),
        conditional(f"#if PIT_GENERATED_RANK < {rank}", too_low),
        documented(
            f"`{name}_view` and `{name}_const_view`, which kernels take by value.",
            code(views, f"typedef {name}_traits pit_traits_of_{name};"),
        ),
    ]


def _access(array: Array) -> str:
    indices = [
        f'  PIT_NAMED_INDEX(pit_view, {place}, "{axis.name}", {axis.lower}, {axis.name})'
        for place, axis in enumerate(array.order)
    ]
    return documented(
        f"An element, as an lvalue. The memory order is {commas(_names(array.order))}.",
        macro(
            array.name.upper(),
            ["pit_view", *_names(array.axes)],
            f"PIT_NAMED_AT(pit_traits_of_{array.name}, pit_view,",
            *(f"{index}," for index in indices[:-1]),
            f"{indices[-1]})",
        ),
    )


def _axis(array: Array, axis: Axis) -> str:
    upper, place = array.name.upper(), array.order.index(axis)
    found = f"PIT_NAMED_EXTENT(pit_traits_of_{array.name}, pit_view, {place})"
    return "\n".join(
        [
            f"#define {upper}_AXIS_{axis.name} {array.axes.index(axis)}",
            f"#define {upper}_LOWER_{axis.name} ({axis.lower})",
            macro(f"{upper}_EXTENT_{axis.name}", ["pit_view"], str(axis.extent or found)),
        ]
    )


def _axes(array: Array) -> list[str]:
    upper = array.name.upper()
    return [
        documented(
            "An axis's number in the `pit_array`, whatever the memory order.",
            macro(f"{upper}_AXIS", ["axis"], f"{upper}_AXIS_##axis"),
        ),
        documented(
            "An axis's first index.", macro(f"{upper}_LOWER", ["axis"], f"{upper}_LOWER_##axis")
        ),
        documented(
            "An axis's extent: an integer constant where the file fixes it.",
            macro(f"{upper}_EXTENT", ["view", "axis"], f"{upper}_EXTENT_##axis(view)"),
        ),
        *(_axis(array, axis) for axis in array.axes),
    ]


def _loop(array: Array) -> str:
    rank = len(array.loop)
    body = f"PIT_FOR{rank}(pit_cells, {commas(_names(_loop_order(array)))})"
    return documented(
        "Runs the next statement for each cell, with neighbouring threads nearest in memory.",
        macro(f"{array.name.upper()}_FOR", ["pit_cells", *_names(array.loop)], body)
        + f"\ntypedef pit_loop{rank} {array.name}_loop;",
    )


def _table(array: Array) -> str:
    loop = _loop_order(array)
    rows = [
        f'  {{"{axis.name}", {axis.extent}, {axis.lower}, {axis.halo}, {array.order.index(axis)}, '
        f"{loop.index(axis) if axis in loop else -1}}},"
        for axis in array.axes
    ]
    return function(
        f"static inline const pit_named_axes *pit_axes_of_{array.name}",
        ["void"],
        f"static const pit_named_axes axes = {{{len(rows)}, {{",
        *rows,
        "}};",
        "return &axes;",
    )


def _allocator(array: Array, table: str) -> str:
    extents = [str(axis.extent or f"{axis.name}_extent") for axis in array.axes]
    chosen = [extent for extent in extents if not extent.isdigit()]
    dtype = f"PIT_DTYPE_OF_VIEW(*({array.name}_view *)0)"
    return documented(
        "As `pit_alloc`, with the file's memory order and halo. `pit_free` frees it.",
        function(
            f"{_HEAD} {array.name}_alloc",
            ["pit_array *out", "pit_space space", *typed("int64_t", chosen)],
            f"const int64_t extents[] = {{{commas(extents)}}};",
            f"const pit_dtype dtype = {dtype};",
            f"return pit_named_alloc(__func__, {table}, out, space, dtype, extents);",
        ),
    )


def _binder(prefix: str, table: str) -> str:
    return documented(
        "As `PIT_BIND`; also checks fixed extents, the halo and the axis along the pitch.",
        function(
            f"{_HEAD} {prefix}_bind",
            [f"{prefix}_view *view", "const pit_array *array"],
            "pit_array arranged;",
            f"pit_status status = pit_named_arrange(__func__, {table}, &arranged, array);",
            "return status != PIT_OK ? status : PIT_BIND(view, &arranged);",
        ),
    )


def _loop_maker(array: Array, table: str) -> str:
    checked = f"pit_loop{len(array.loop)}_checked(__func__, out, start, stop)"
    return documented(
        "A loop over the interior of an array.",
        function(
            f"{_HEAD} {array.name}_loop_over",
            [f"{array.name}_loop *out", "const pit_array *array"],
            "pit_dims start, stop;",
            f"pit_status status = pit_named_box(__func__, {table}, &start, &stop, array);",
            f"return status != PIT_OK ? status : {checked};",
        ),
    )


def _definitions(array: Array) -> str:
    table = f"pit_axes_of_{array.name}()"
    on_host = conditional(
        "#ifndef __CUDACC_RTC__",
        _table(array),
        _allocator(array, table),
        _binder(array.name, table),
        _binder(f"{array.name}_const", table),
        _loop_maker(array, table),
    )
    return "\n\n".join([*_types(array), _access(array), *_axes(array), _loop(array), on_host])


def _defined_names(array: Array, text: str) -> list[str]:
    by_macro = ("view", "const_view", "element", "vector", "traits")
    return [*_DEFINITION.findall(text), *(f"{array.name}_{suffix}" for suffix in by_macro)]


def _check_distinct(arrays: list[Array], texts: list[str]) -> None:
    """Arrays called f and f_for would both define F_FOR."""
    owners = dict.fromkeys(reserved.WORDS | reserved.FUNCTIONS, "the C library")
    for array, text in zip(arrays, texts, strict=True):
        for name in _defined_names(array, text):
            if owners.setdefault(name, array.name) != array.name:
                found = f"found that it and {owners[name]} both define {name}"
                raise SpecError(f"{array.name}: expected a name of its own, {found}")
    for array in arrays:
        for name in [*_names(array.axes), array.c_type]:
            if name in owners and name not in reserved.TYPE_WORDS:
                found = f"found that {owners[name]} defines {name}"
                raise SpecError(
                    f"{array.name}: expected axes and types with names of their own, {found}"
                )


def generate(arrays: list[Array]) -> str:
    """The header for the arrays of one file."""
    texts = [_definitions(array) for array in arrays]
    _check_distinct(arrays, texts)
    # By contents, so that another file's array of the same name cannot hide these.
    digest = hashlib.sha256("".join(texts).encode()).hexdigest()
    guard = f"PIT_NAMED_AXES_{digest[:16].upper()}_H"
    top = (
        "/** @file\n *  Arrays with named axes.\n *  Written by ndpitch-gen. Do not edit. */\n"
        f"#ifndef {guard}\n#define {guard}\n\n#include <ndpitch/index/named.h>"
    )
    return "\n\n".join([top, *texts, "#endif\n"])
