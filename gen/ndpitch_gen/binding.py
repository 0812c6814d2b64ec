"""Host functions that fill views and loops once the library has checked their input."""

from .axes import index_type
from .text import conditional, documented, function, macro

_HEAD = "static inline pit_status"
_BIND_PARAMETERS = [
    "void *view",
    "pit_dtype dtype",
    "int alignment_bytes",
    "int is_mutable",
    "const pit_array *array",
]


def _bind(layout: str, rank: int, extent_type: str, check: list[str], per_axis: list[str]) -> str:
    return function(
        f"{_HEAD} {layout}_bind",
        _BIND_PARAMETERS,
        f"struct {{ void *data; {layout} layout; const void *traits; }} bound;",
        "memset(&bound, 0, sizeof bound);",
        f"pit_view_type type = {{{rank}, dtype, alignment_bytes, is_mutable}};",
        *check,
        "if (status != PIT_OK || !view || !array) return pit_refusal(status);",
        "bound.data = array->data;",
        f"for (int axis = 0; axis < {rank}; axis++) {{",
        f"  bound.layout.extent[axis] = ({extent_type})array->shape.at[axis];",
        "  bound.layout.halo[axis] = array->halo[axis];",
        *per_axis,
        "}",
        "memcpy(view, &bound, sizeof bound);",
        "return PIT_OK;",
    )


def _views(rank: int) -> list[str]:
    pitched, strided = f"pit_pitched{rank}", f"pit_strided{rank}"
    rows = "bound.layout.rows" if rank > 2 else "NULL"
    check_pitched = f"pit_check_pitched_view(view, type, array, &bound.layout.pitch_bytes, {rows})"
    overloads = [
        function(
            f"{_HEAD} pit_bind_layout",
            [f"const {layout} *", *_BIND_PARAMETERS],
            f"return {layout}_bind(view, dtype, alignment_bytes, is_mutable, array);",
        )
        for layout in (pitched, strided)
    ]
    return [
        _bind(pitched, rank, index_type(rank), [f"pit_status status = {check_pitched};"], []),
        _bind(
            strided,
            rank,
            "pit_i64",
            ["pit_status status = pit_check_strided_view(view, type, array);"],
            ["  bound.layout.stride_bytes[axis] = array->stride_bytes[axis];"],
        ),
        conditional("#ifdef __cplusplus", *overloads),
    ]


def _loops(rank: int) -> list[str]:
    loop = f"pit_loop{rank}"
    out, origin = f"{loop} *out", f"pit_dims origin = {{{rank}, {{0}}}};"
    return [
        function(
            f"{_HEAD} {loop}_checked",
            ["const char *call", out, "pit_dims start", "pit_dims stop"],
            f"if (out && start.rank == {rank} && stop.rank == {rank} &&",
            f"    {loop}_init(out, start.at, stop.at))",
            "  return PIT_OK;",
            f"return pit_refusal(pit_refuse_loop(call, out != NULL, {rank}, &start, &stop));",
        ),
        documented(
            "A loop from `start` up to, not including, `stop`. Indices may be negative.",
            function(
                f"{_HEAD} {loop}_over_box",
                [out, "pit_dims start", "pit_dims stop"],
                f"return {loop}_checked(__func__, out, start, stop);",
            ),
        ),
        documented(
            "A loop over every cell of a shape. On failure `*out` is unchanged.",
            function(
                f"{_HEAD} {loop}_over",
                [out, "pit_dims shape"],
                origin,
                f"return {loop}_checked(__func__, out, origin, shape);",
            ),
        ),
        documented(
            "A loop over an array in which the last index counts vectors, a partial one included.",
            function(
                f"{_HEAD} {loop}_over_vectors",
                [out, "const pit_array *array"],
                f"pit_dims origin = {{{rank}, {{0}}}}, shape = origin;",
                "pit_status status = pit_vector_shape(__func__, &shape, array);",
                "if (status != PIT_OK) return status;",
                f"return {loop}_checked(__func__, out, origin, shape);",
            ),
        ),
    ]


def definitions(rank: int) -> list[str]:
    """What PIT_BIND needs for one rank, and the checked ways to make a loop."""
    return [conditional("#ifndef __CUDACC_RTC__", *_views(rank), *_loops(rank))]


def all_ranks(max_rank: int) -> str:
    """C's choice of a bind function by layout. C++ has overloads."""
    layouts = [f"pit_{form}{r}" for r in range(1, max_rank + 1) for form in ("pitched", "strided")]
    cases = [f"  {layout}: {layout}_bind" for layout in layouts]
    body = ["_Generic((layout),", *(f"{case}," for case in cases[:-1]), f"{cases[-1]})"]
    return macro("PIT_BIND_FUNCTION", ["layout"], *body)
