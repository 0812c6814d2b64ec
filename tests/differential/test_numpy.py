"""Random chains of views, copies, conversions, halo fills and reductions, each beside NumPy.

Usage: test_numpy.py LIBRARY host|gpu [CASES [FIRST_SEED]]
"""

import random
import sys

import numpy as np
from library import DEVICE, HOST, MANAGED, PINNED, Library, dims, dtype_of, i64

DTYPES = [np.dtype(name) for name in "?bhiqBHIQefdFD"]
PAD_MODES = {1: "wrap", 2: "symmetric", 3: "reflect", 4: "edge", 5: "constant"}
REDUCTIONS = [np.sum, np.min, np.max, np.max, lambda x, **where: np.sum(x * x, **where)]


class Case:
    """Each array exists twice, as a pair (ndpitch's, NumPy's). Values are small whole numbers,
    which every dtype holds, so NumPy's results are exact and need no tolerance."""

    def __init__(self, library, spaces, seed):
        self.library, self.spaces, self.random = library, spaces, random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.owners = []

    def shape(self):
        rank = self.random.randint(1, 6)
        longest = int(self.random.choice([300, 5000, 5000, 200_000]) ** (1 / rank) * 1.5)
        if self.random.random() < 0.01:
            longest = int(4e6 ** (1 / rank) * 1.5)
        return [self.random.randint(1, longest) for _ in range(rank)]

    def new(self, shape, dtype):
        values = np.asarray(self.numbers.integers(0, 100, shape, np.uint8), dtype)
        if dtype.kind == "c":
            values.imag = self.numbers.integers(0, 100, shape)
        self.owners.append((self.library.store(values, self.random.choice(self.spaces)), values))
        return self.owners[-1]

    def cut(self, pair, axis, extent):
        """A slice of that extent, at any place, step and direction that fits."""
        whole = pair[1].shape[axis]
        step = self.random.choice([1, 1, self.random.randint(1, whole // extent)])
        start = self.random.randint(0, whole - 1 - (extent - 1) * step)
        stop = start + (extent - 1) * step + 1
        ours = self.library.make("slice", pair[0], axis, i64(start), i64(stop), i64(step))
        theirs = pair[1][(slice(None),) * axis + (slice(start, stop, step),)]
        if self.random.random() < 0.15:
            return self.library.make("flip", ours, axis), np.flip(theirs, axis)
        return ours, theirs

    def permuted(self, pair, axes):
        return self.library.make("permute", pair[0], dims(axes)), pair[1].transpose(axes)

    def shuffled(self, rank):
        return self.random.sample(range(rank), rank)

    def box(self, pair, shape):
        for axis, extent in enumerate(shape):
            pair = self.cut(pair, axis, extent)
        return pair

    def view(self, shape, dtype):
        """A view of that shape, somewhere in a new array whose axes are in any order."""
        order = self.shuffled(len(shape))
        parent = [shape[axis] + self.random.choice([0, 0, 0, 1, 3]) for axis in order]
        return self.box(self.permuted(self.new(parent, dtype), np.argsort(order)), shape)

    def copy(self, dst, src):
        self.library.call("copy", dst[0], src[0], None)
        dst[1][...] = src[1].copy()

    def convert(self, pair):
        allowed = DTYPES[-2:] if pair[1].dtype.kind == "c" else DTYPES
        dtype = pair[1].dtype if self.random.random() < 0.5 else self.random.choice(allowed)
        dst = self.view(pair[1].shape, dtype)
        self.copy(dst, pair)
        return dst

    def permute(self, pair):
        return self.permuted(pair, self.shuffled(pair[1].ndim))

    def overlap(self, pair):
        other = self.permute(pair) if self.random.random() < 0.5 else pair
        shape = np.maximum(np.minimum(pair[1].shape, other[1].shape) - self.random.randint(0, 2), 1)
        self.copy(self.box(pair, shape.tolist()), self.box(other, shape.tolist()))
        return pair

    def fill(self, pair):
        part = self.box(pair, [self.random.randint(1, extent) for extent in pair[1].shape])
        value = np.array(self.random.randint(0, 99), self.random.choice(DTYPES[:-2]))
        self.library.call("fill", part[0], dtype_of(value.dtype), value.ctypes, None)
        part[1][...] = value
        return pair

    def halo(self, pair):
        widths = [self.random.randint(0, min((extent - 1) // 2, 4)) for extent in pair[1].shape]
        boundary = self.random.choice(list(PAD_MODES))
        self.library.call(
            "halo_fill", self.library.make("interior", pair[0], dims(widths)), boundary, None
        )
        inner = pair[1][tuple(slice(width, -width or None) for width in widths)]
        pair[1][...] = np.pad(inner, [(width, width) for width in widths], PAD_MODES[boundary])
        return pair

    def reduce(self, pair):
        is_complex = pair[1].dtype.kind == "c"
        wide = np.dtype("c16" if is_complex else "f8")
        kind = 0 if is_complex else self.random.randrange(len(REDUCTIONS))
        axes = tuple(axis for axis in range(pair[1].ndim) if self.random.random() < 0.5)
        expected = REDUCTIONS[kind](pair[1].astype(wide), axis=axes, keepdims=True)
        dst = self.view(expected.shape, wide)
        self.library.call("reduce", dst[0], pair[0], kind, None)
        dst[1][...] = expected
        return pair

    def run(self):
        steps = [self.convert, self.permute, self.overlap, self.fill, self.halo, self.reduce]
        pair = self.view(self.shape(), self.random.choice(DTYPES))
        for step in self.random.choices(steps, k=4):
            pair = step(pair)
        for ours, theirs in self.owners:
            assert np.array_equal(self.library.fetch(ours, theirs.dtype), theirs)
            self.library.call("free", ours)


def main(path, where, cases="1500", first_seed="0"):
    library = Library(path)
    if where == "gpu" and library.dll.pit_device_count() == 0:
        sys.exit(77)
    spaces = [HOST] if where == "host" else [HOST, PINNED, MANAGED, *[DEVICE] * 5]
    for seed in range(int(first_seed), int(first_seed) + int(cases)):
        try:
            Case(library, spaces, seed).run()
        except AssertionError:
            print(f"failed with seed {seed}", file=sys.stderr)
            raise
    print(f"{cases} cases agree with NumPy")


if __name__ == "__main__":
    main(*sys.argv[1:])
