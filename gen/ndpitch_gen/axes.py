"""The names and C types of a rank's indices."""

MAX_RANK = 16
DEFAULT_MAX_RANK = 6


def index_names(rank: int) -> list[str]:
    """Outermost first: rank 3 gives z, y, x, and rank 5 gives i0, i1, z, y, x."""
    spatial = ["z", "y", "x"][-rank:]
    return [f"i{axis}" for axis in range(rank - len(spatial))] + spatial


def extent_names(rank: int) -> list[str]:
    """Rank 5 gives n0, n1, nz, ny, nx."""
    return ["n" + index.removeprefix("i") for index in index_names(rank)]


def index_type(rank: int) -> str:
    """The type of loop indices and pitched extents. One axis alone may pass 2^31 elements."""
    return "pit_i64" if rank == 1 else "pit_i32"
