"""The project's speed goals, set for an H100 with 16 cores."""

from __future__ import annotations

from dataclasses import dataclass

from measurements import YARDSTICKS, Measurements, contenders_of

ANY_PEER = "the best peer"


@dataclass(frozen=True)
class Goal:
    suite: str
    title: str
    against: str | None  # A contender or ANY_PEER; None is plain GB/s.
    mean: float | None = None  # What the geometric mean must reach.
    worst: float | None = None  # What every case must reach.
    cases: str = ""  # A regular expression that picks cases by name.

    @property
    def is_ratio(self) -> bool:
        """Whether its figures are multiples of a peer's speed."""
        return self.against is not None and self.against not in YARDSTICKS

    @property
    def unit(self) -> str:
        if self.against is None:
            return "GB/s"
        return f"times {self.against}" if self.is_ratio else f"% of {self.against}"


DENSE, MEMCPY, LINK, KERNEL = YARDSTICKS
LARGE = "(256 MB|GB)$"
FULL_ROWS = "^(?!halo|.*(narrow|random| of \\d+ KB)).*, device, " + LARGE

GOALS = [
    Goal("heat", "The heat example", DENSE, worst=90, cases="^512"),
    Goal("index", "Stencils with PIT_FOR", "hand-written", worst=0.97),
    Goal("index", "3D stencils with PIT_FOR", "hand-written", worst=1.15, cases="^3D"),
    Goal("host-index", "Stencils on the CPU", "hand-written", worst=0.95),
    Goal("sweeps", "Sweeps along each of six axes", DENSE, worst=85),
    Goal("adi", "Tridiagonal sweeps in place", DENSE),
    Goal("lattice", "The lattice Boltzmann example", DENSE, worst=90),
    Goal("ttc57", "TTC-57 permutes", DENSE, mean=92, worst=85),
    Goal("odd", "Odd permutes", DENSE, mean=88, worst=80),
    Goal("odd", "Odd permutes", ANY_PEER, worst=1),
    Goal("real", "Real codes, dense", DENSE, worst=85, cases="^(?!.* pitch )"),
    Goal("real", "Real codes, pitched", DENSE, worst=85, cases=" pitch "),
    Goal("random", "Random permutes", DENSE, mean=88, worst=75),
    Goal("interior", "Interior copy, convert, fill", DENSE, worst=92),
    Goal("pitched", "Pitched rows of 2 KiB or more", DENSE, worst=90),
    Goal("rows", "Rows of 4 bytes to 64 KiB", ANY_PEER, worst=1),
    Goal("rows", "Rows up to 256 bytes", "cudaMemcpy3D", worst=3, cases="^narrow"),
    Goal("rows", "Rows up to 256 bytes", "cudaMemset2D", worst=4, cases="^narrow"),
    Goal("overlap", "Overlapping copies", DENSE),
    Goal("convert", "Permutes that convert", DENSE),
    Goal("many", "Batches of copies", DENSE),
    Goal("host-ttc57", "TTC-57 on the CPU", MEMCPY, mean=60),
    Goal("host-ttc57", "TTC-57 on the CPU", "NumPy", mean=5, worst=1),
    Goal("host-sizes", "1 KiB to 1 GiB on the CPU", "NumPy", worst=1),
    Goal("pageable", "Pageable rows, up", None, worst=32, cases="^up"),
    Goal("pageable", "Pageable rows, down", None, worst=32, cases="^down"),
    Goal("pageable", "Pageable rows", "cudaMemcpy2D", worst=3),
    Goal("one-thread", "Pageable rows, one thread", "cudaMemcpy2D", worst=1),
    Goal("one-thread", "Pageable rows up to 1 KiB, one thread", "cudaMemcpy2D", None, 4, "narrow"),
    Goal("volume", "Pageable interior, plain and transposed", None, worst=30),
    Goal("pinned", "Pinned rows", LINK, worst=90),
    Goal("small", "1 KiB to 16 MiB, pageable", ANY_PEER, worst=0.9),
    Goal("calls", "Small device copies", "cudaMemcpy2D", worst=1),
    Goal("alloc", "Pooled allocate and free", "cudaMallocPitch", worst=30),
    Goal("buffers", "10,000 buffers, up", "pack by hand", worst=5, cases="^10,000.*up$"),
    Goal("steps", "1000 steps on resident levels", "by hand", worst=1),
    Goal("structs", "100,000 structs with strings", "cudaMalloc each", worst=100),
    Goal("halos", "Periodic halos", "PyTorch graph", worst=2),
    Goal("halos", "Periodic halos", "cudaMemcpy3D", worst=5),
    Goal("halos", "Periodic halo of 512^3", "cudaMemcpy3D", worst=10, cases=r"\(512,"),
    Goal("reductions", "Sums of f32 and f64", DENSE, worst=95, cases="^sum f(32|64)"),
    Goal("reductions", "Other reductions", DENSE, cases="^(?!sum f(32|64))"),
    Goal("host-halos", "Large halos on the CPU", "NumPy", worst=2, cases=r"\(\d{3},"),
    Goal("host-halos", "All halos on the CPU", "NumPy", worst=1),
    Goal("host-reductions", "Large CPU reductions", "NumPy", worst=2, cases=r"\((256|\d{4,}),"),
    Goal("host-reductions", "All CPU reductions", "NumPy", worst=1),
    Goal("chunks", "Chunks of 1000 bodies", "cudaMemcpy2D", worst=3),
    Goal("records", "Records, AoS to SoA and back", DENSE, worst=85, cases="^(?!.*AoSoA)"),
    Goal("records", "Records, to and from AoSoA", DENSE, cases="AoSoA"),
    Goal("record-upload", "Record tables, 1000 at a time", "cudaMemcpy2D", worst=3),
    Goal("record-access", "Record accessors", "SoA by hand", worst=0.98),
    Goal("survey", "Every operation that has a peer", ANY_PEER, worst=0.9),
    Goal("survey", "Beside code that keeps the same promises", "careful code", worst=0.9),
    Goal("survey", "Large operations on full rows", DENSE, worst=75, cases=FULL_ROWS),
    Goal("survey", "Large operations on the CPU", MEMCPY, cases=LARGE),
    Goal("survey", "Large transfers", LINK, cases=LARGE),
    Goal("mpi-halo", "MPI halos on the CPU", "subarray datatypes", worst=2, cases="^large"),
    Goal("mpi-halo", "Small MPI halos", "subarray datatypes", worst=1, cases="^small"),
    Goal("mpi-transpose", "Pencil transposes", "subarray datatypes", worst=2, cases="^large"),
    Goal("mpi-transpose", "Small pencil transposes", "subarray datatypes", worst=1, cases="^small"),
    Goal("mpi-transpose", "Pencil transposes", MEMCPY, cases="^large"),
    Goal("mpi-whole", "MPI sums, gathers and files", "MPI by hand", worst=0.9, cases="^large"),
    Goal("mpi-whole", "Small MPI sums, gathers, files", "MPI by hand", worst=0.9, cases="^small"),
    Goal("mpi-device-alone", "MPI halos, a GPU for one rank", "cudaMemcpy3D staging", worst=2),
    Goal("mpi-device-halo", "MPI halos, a shared GPU", "cudaMemcpy3D staging", worst=2),
    Goal("mpi-device-step", "MPI halos and a kernel, a shared GPU", "cudaMemcpy3D staging"),
    Goal("mpi-device-step", "MPI halos and a kernel, a shared GPU", KERNEL),
]


def goals_for(measurements: Measurements) -> list[Goal]:
    """The goals of the suites that ran. A suite that has none is compared with what it timed."""
    goals = [goal for goal in GOALS if goal.suite in measurements.suites]
    listed = {goal.suite for goal in goals}
    for name, suite in measurements.suites.items():
        if name not in listed:
            yardsticks = [who for who in contenders_of(suite) if who in YARDSTICKS]
            goals += [Goal(name, name, against) for against in [*yardsticks, ANY_PEER]]
    return goals
