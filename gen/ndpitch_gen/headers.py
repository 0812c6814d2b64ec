"""Puts the generated headers together."""

from . import binding, loops, raw, views
from .text import documented, header


def rank_header(rank: int) -> str:
    """Everything for one rank."""
    return header(
        f"rank{rank}",
        f"Indexing at rank {rank}: raw macros, the layouts of views, loops, and binding.",
        ["index/bind.h", "index/loop.h", "index/vector.h"],
        [part for module in (raw, views, loops, binding) for part in module.definitions(rank)],
    )


def ranks_header(max_rank: int) -> str:
    """Includes each rank, and holds the lists that name them all."""
    return header(
        "ranks",
        f"Ranks 1 to {max_rank}. Applications include `ndpitch/index.h`.",
        [f"rank{rank}.h" for rank in range(1, max_rank + 1)],
        [
            documented(
                "The highest rank that has macros, views and loops.",
                f"#define PIT_GENERATED_RANK {max_rank}",
            ),
            views.all_ranks(max_rank),
            binding.all_ranks(max_rank),
        ],
    )


def generate(max_rank: int) -> dict[str, str]:
    """The text of each generated header, by file name."""
    texts = {f"rank{rank}.h": rank_header(rank) for rank in range(1, max_rank + 1)}
    return {**texts, "ranks.h": ranks_header(max_rank)}
