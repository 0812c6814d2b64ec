"""Indexing over a bare pointer and pitch, and its inverse. All of it is 64-bit arithmetic."""

from .axes import extent_names, index_names
from .text import commas, documented, function, macro, struct, typed


def row_number(indices: list[str], inner_extents: list[str]) -> str:
    """Horner's rule: ['z', 'y'] and ['ny'] give 'z * ny + y'."""
    row, *inner = indices
    for index, extent in zip(inner, inner_extents, strict=True):
        outer = row if row.isidentifier() else f"({row})"
        row = f"{outer} * {extent} + {index}"
    return row


def _widened(names: list[str]) -> list[str]:
    return [f"PIT_WIDEN({name})" for name in names]


def _rows(rank: int) -> list[str]:
    extents, outer = extent_names(rank)[1:-1], index_names(rank)[:-1]
    row = f"pit_row_number{rank}({commas(_widened(extents + outer))})"
    return [
        documented(
            "The number of a row. The extents are those of the allocation.",
            function(
                f"PIT_INDEX_FUNCTION pit_i64 pit_row_number{rank}",
                typed("pit_i64", extents + outer),
                f"return {row_number(outer, extents)};",
            ),
        ),
        documented(
            "A pointer to the start of a row, of the type of `base`.",
            macro(
                f"PIT_ROW{rank}",
                ["base", "pitch_bytes", *extents, *outer],
                f"PIT_ADVANCE(base, PIT_WIDEN(pitch_bytes) * {row})",
            ),
        ),
    ]


def _elements(rank: int) -> list[str]:
    extents, indices = extent_names(rank)[1:-1], index_names(rank)
    place = (["pitch_bytes"] if rank > 1 else []) + extents + indices
    row = f"pit_row_number{rank}({commas(extents + indices[:-1])}) * pitch_bytes + "
    arguments = commas(["(pit_i64)sizeof *(base)", *_widened(place)])
    return [
        documented(
            "The bytes from the start of the allocation to an element.",
            function(
                f"PIT_INDEX_FUNCTION pit_i64 pit_offset{rank}",
                typed("pit_i64", ["element_bytes", *place]),
                f"return {row if rank > 1 else ''}x * element_bytes;",
            ),
        ),
        documented(
            "A pointer to an element, of the type of `base`.",
            macro(
                f"PIT_ADDRESS{rank}",
                ["base", *place],
                f"PIT_ADVANCE(base, pit_offset{rank}({arguments}))",
            ),
        ),
        documented(
            "An element, as an lvalue. Each argument is evaluated once.",
            macro(
                f"PIT_ELEMENT{rank}",
                ["base", *place],
                f"(*PIT_ADDRESS{rank}({commas(['base', *place])}))",
            ),
        ),
    ]


def _inverse(rank: int) -> list[str]:
    name, extents, indices = f"pit_radix{rank}", extent_names(rank), index_names(rank)
    divisors = commas(f"pit_divisor64_of({extent})" for extent in extents)
    splits = [
        f"*{indices[axis]} = pit_split64(&linear, radix.extent[{axis}]);"
        for axis in range(rank - 1, 0, -1)
    ]
    return [
        documented(
            f"A shape, prepared for `pit_unravel{rank}`. Kernels take it by value.",
            struct(name, f"pit_divisor64 extent[{rank}];"),
        ),
        documented(
            "Prepares a shape. This divides, so do it once.",
            function(
                f"PIT_INDEX_FUNCTION {name} {name}_of",
                typed("pit_i64", extents),
                f"{name} radix = {{{{{divisors}}}}};",
                "return radix;",
            ),
        ),
        documented(
            "The indices of element number `linear` in C order, found without a division.",
            function(
                f"PIT_INDEX_FUNCTION void pit_unravel{rank}",
                [f"{name} radix", "pit_i64 linear", *(f"pit_i64 *{index}" for index in indices)],
                *(splits or ["(void)radix;"]),
                f"*{indices[0]} = linear;",
            ),
        ),
    ]


def definitions(rank: int) -> list[str]:
    """Rows, elements and the inverse mapping."""
    return (_rows(rank) if rank > 1 else []) + _elements(rank) + _inverse(rank)
