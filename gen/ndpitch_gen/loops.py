"""PIT_FORn and the struct that it runs over."""

from .axes import index_names, index_type
from .text import commas, conditional, documented, function, macro, struct


def _loop(rank: int) -> list[str]:
    name, index = f"pit_loop{rank}", index_type(rank)
    return [
        documented(
            "A box of cells, and how a kernel's threads share it. Kernels take it by value.",
            struct(
                name,
                f"{index} start[{rank}], stop[{rank}];",
                "pit_tiling tiling;",
                f"pit_divisor32 radix[{rank}];",
            ),
        ),
        documented(
            "Makes a loop without the library. False if the box is backwards or too large.",
            function(
                f"static inline PIT_HOST_DEVICE bool {name}_init",
                [f"{name} *out", "const pit_i64 *start", "const pit_i64 *stop"],
                f"{name} loop;",
                f"if (!pit_tile_box(&loop.tiling, loop.radix, {rank}, start, stop)) return false;",
                f"for (int axis = 0; axis < {rank}; axis++) {{",
                f"  loop.start[axis] = ({index})start[axis];",
                f"  loop.stop[axis] = ({index})stop[axis];",
                "}",
                "*out = loop;",
                "return true;",
            ),
        ),
    ]


def _cell(rank: int, values: list[str]) -> str:
    """Declares the user's indices, and whatever else `values` ends with."""
    return f"PIT_WITH(pit_once_##x, PIT_MAYBE_UNUSED const {index_type(rank)} {commas(values)})"


def _for(rank: int) -> str:
    name, index, indices = f"PIT_FOR{rank}", index_type(rank), index_names(rank)
    in_kernel = [f"{i} = PIT_THREAD_INDEX({axis}, x)" for axis, i in enumerate(indices)]
    on_host = [f"{i} = pit_index{axis}_##x" for axis, i in enumerate(indices)]
    device = macro(
        name,
        ["loop", *indices],
        f"PIT_FOR_THREAD({rank}, {index}, loop, x)",
        _cell(rank, [*in_kernel, "pit_inside_loop = 1"]),
    )
    host = macro(
        name,
        ["loop", *indices],
        f"PIT_WITH(pit_begun_##x, const pit_loop{rank} pit_loop_##x = (loop))",
        *(f"PIT_FOR_AXIS({index}, {axis}, x)" for axis in range(rank)),
        _cell(rank, on_host),
    )
    return documented(
        "Runs the next statement once for each cell of `loop`. See `ndpitch/index/loop.h`.",
        conditional("#ifdef __CUDA_ARCH__", f"{device}\n#else\n{host}"),
    )


def definitions(rank: int) -> list[str]:
    """The loop struct and its macro."""
    return [*_loop(rank), _for(rank)]
