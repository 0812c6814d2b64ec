"""Random chains of views, copies, conversions, halo fills and reductions, each beside NumPy.

Usage: test_numpy.py MODULE host|double|gpu [CASES [FIRST_SEED]]

For a long run, start a process for each core, with its own range of seeds.
"""

import sys

import numpy as np
from chains import Chain
from library import DEVICE, HOST, MANAGED, PINNED, Library


def main(path, where, cases="3000", first_seed="0"):
    library = Library(path)
    if where == "gpu" and library.dll.pit_device_count() == 0:
        sys.exit(77)
    spaces = [HOST] if where == "host" else [HOST, PINNED, MANAGED, *[DEVICE] * 7]
    np.seterr(all="ignore")
    for seed in range(int(first_seed), int(first_seed) + int(cases)):
        try:
            Chain(library, spaces, seed).run()
        except AssertionError:
            print(f"failed with seed {seed}", file=sys.stderr)
            raise
    print(f"{cases} cases agree with NumPy")


if __name__ == "__main__":
    main(*sys.argv[1:])
