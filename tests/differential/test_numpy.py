"""Random chains of views, copies, conversions, halo fills and reductions, each beside NumPy.

Usage: test_numpy.py MODULE host|double|gpu [CASES [FIRST_SEED]]

For a long run, start a process for each core, with its own range of seeds.
"""

import os
import sys

import numpy as np
from chains import Chain
from library import DEVICE, HOST, MANAGED, PINNED, Library

# A wait costs more than a case where processes share a GPU. So cases are checked in batches, and
# most keep to spaces that need none.
BATCH = 25
USUAL_CASES = 3000 * int(os.environ.get("TEST_PERCENT", "100")) // 100
WITH_GPU = [[DEVICE], [DEVICE], [DEVICE, DEVICE, MANAGED], [HOST, DEVICE, DEVICE, MANAGED, PINNED]]


def run_batch(library, space_lists, seeds):
    chains = {seed: Chain(library, space_lists, seed) for seed in seeds}
    for seed, chain in chains.items():
        try:
            chain.run()
        except AssertionError as error:
            sys.exit(f"seed {seed}: {error}")
    library.call("pit_sync", None)
    for seed, chain in chains.items():
        if not chain.agrees():
            sys.exit(f"seed {seed}: the result differs from NumPy's")
    library.free_all()


def main(path, where, cases=USUAL_CASES, first_seed="0"):
    library = Library(path)
    if where == "gpu" and library.dll.pit_device_count() == 0:
        sys.exit(77)
    np.seterr(all="ignore")
    seeds = range(int(first_seed), int(first_seed) + int(cases))
    for start in range(0, len(seeds), BATCH):
        run_batch(library, [[HOST]] if where == "host" else WITH_GPU, seeds[start : start + BATCH])
    print(f"{cases} cases agree with NumPy")


if __name__ == "__main__":
    main(*sys.argv[1:])
