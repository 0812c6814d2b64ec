"""The layouts inside typed views, and the macros that index them."""

from .axes import extent_names, index_names, index_type
from .text import commas, conditional, documented, function, macro, struct, typed


def pitched_place(rank: int) -> list[str]:
    """The statements that give an element's place: a 32-bit row, then one widening multiply."""
    if rank == 1:
        return ["(void)layout;", "return pit_place_of(x, 0);"]
    planes = index_names(rank)[:-2]
    terms = [f"(pit_i32){index} * layout.rows[{axis}]" for axis, index in enumerate(planes)]
    return [
        f"pit_i32 row = {' + '.join([*terms, '(pit_i32)y'])};",
        "return pit_place_of(x, pit_row_offset(row, layout.pitch_bytes));",
    ]


def strided_place(rank: int) -> list[str]:
    """The statements that give an element's place from 64-bit strides."""
    terms = [f"{name} * layout.stride_bytes[{axis}]" for axis, name in enumerate(index_names(rank))]
    return [f"return pit_place_of(0, {' + '.join(terms)});"]


def _needs_filler(rank: int) -> bool:
    """Whether the pitched layout has an odd number of words. nvcc ignores PIT_RESTRICT on a view
    with padding in it, so a member takes its place."""
    return rank == 1 or rank % 2 == 0


def _layouts(rank: int) -> list[str]:
    rows = [f"pit_i32 rows[{rank - 2}]; /**< The rows that a step along each axis covers. */"]
    return [
        documented(
            f"The layout of `pit_f32_{rank}d` and the like: adjacent elements along the last axis.",
            struct(
                f"pit_pitched{rank}",
                f"{index_type(rank)} extent[{rank}], halo[{rank}];",
                "pit_i32 pitch_bytes;",
                *(rows if rank > 2 else []),
                *(["pit_i32 filler;"] if _needs_filler(rank) else []),
            ),
        ),
        documented(
            f"The layout of `pit_f32_strided_{rank}d` and the like: any strides.",
            struct(
                f"pit_strided{rank}", f"pit_i64 extent[{rank}], halo[{rank}], stride_bytes[{rank}];"
            ),
        ),
    ]


def _places(rank: int) -> list[str]:
    names = index_names(rank)
    functions, overloads = [], []
    for form, body in (("pitched", pitched_place(rank)), ("strided", strided_place(rank))):
        layout = f"pit_{form}{rank}"
        parameters = [f"{layout} layout", *typed("pit_i64", names)]
        call = f"return {layout}_place({commas(['layout', *names])});"
        functions.append(
            function(f"PIT_INDEX_FUNCTION pit_place {layout}_place", parameters, *body)
        )
        overloads.append(
            function("PIT_INDEX_FUNCTION pit_place pit_layout_place", parameters, call)
        )
    return [*functions, conditional("#ifdef __cplusplus", *overloads)]


def _span(rank: int) -> str:
    indices, last = index_names(rank), rank - 1
    place = f"pit_pitched{rank}_place({commas(['layout', *indices])})"
    return function(
        f"PIT_INDEX_FUNCTION pit_row_span pit_pitched{rank}_span",
        [
            f"pit_pitched{rank} layout",
            "const void *data",
            "size_t element_bytes",
            *typed("pit_i64", indices),
        ],
        f"pit_place place = {place};",
        "pit_u64 row_bits = (pit_u64)data | (pit_u64)layout.pitch_bytes;",
        "return pit_row_span_of(place, row_bits, (pit_i64)element_bytes, "
        f"layout.extent[{last}], layout.halo[{last}]);",
    )


def _raw_layout(rank: int) -> str:
    extents = extent_names(rank)
    members = [
        "{" + commas(f"({index_type(rank)}){extent}" for extent in extents) + "}",
        "{0}",
        "(pit_i32)pitch_bytes" if rank > 1 else "0",
    ]
    if rank > 2:
        products = (" * ".join(extents[axis + 1 : -1]) for axis in range(rank - 2))
        members.append("{" + commas(f"(pit_i32)({product})" for product in products) + "}")
    if _needs_filler(rank):
        members.append("0")
    sizes = [f"(pit_u64){extent}" for extent in extents]
    if rank > 2:
        sizes.append(f"({' * '.join(sizes[:-1])})")
    check = f"pit_check_raw_view(pitch_bytes, {' | '.join(sizes)});"
    return function(
        f"PIT_INDEX_FUNCTION pit_pitched{rank} pit_pitched_layout{rank}",
        typed("pit_i64", ["pitch_bytes", *extents]),
        check if rank > 1 else "(void)pitch_bytes;",
        f"pit_pitched{rank} layout = {{{commas(members)}}};",
        "return layout;",
    )


def _access(rank: int) -> list[str]:
    indices = index_names(rank)
    place = commas(f"PIT_INDEX(view, {axis}, {index})" for axis, index in enumerate(indices))
    return [
        macro(
            f"PIT_VIEW_ADDRESS{rank}",
            ["view", *indices],
            f"PIT_LOCATE((view).data, PIT_PLACE_FUNCTION(view, {rank})((view).layout, {place}))",
        ),
        macro(
            f"PIT_VIEW_SPAN{rank}",
            ["view", *indices],
            f"pit_pitched{rank}_span((view).layout, (view).data, sizeof *(view).data, {place})",
        ),
    ]


def definitions(rank: int) -> list[str]:
    """What PIT_AT, PIT_LOAD, PIT_STORE and PIT_BIND_RAW need for one rank."""
    return [*_layouts(rank), *_places(rank), _span(rank), _raw_layout(rank), *_access(rank)]


def all_ranks(max_rank: int) -> str:
    """The macro behind PIT_DEFINE_VIEWS. Its user writes the last semicolon."""
    pairs = [
        f"PIT_DEFINE_VIEW_PAIR(name, const_name, pit_{form}{rank}, {prefix}{rank}d)"
        for rank in range(1, max_rank + 1)
        for form, prefix in (("pitched", ""), ("strided", "strided_"))
    ]
    return macro(
        "PIT_DEFINE_RANKS", ["name", "const_name"], *(f"{pair};" for pair in pairs[:-1]), pairs[-1]
    )
