"""A random chain of operations. Each array exists twice, as a pair (ndpitch's, NumPy's)."""

import math
import random

import numpy as np
from library import HOST, PINNED, dims, dtype_of, i64

DTYPES = [np.dtype(name) for name in "?bhiqBHIQefdFD"]
REAL_DTYPES, COMPLEX_DTYPES = DTYPES[:-2], DTYPES[-2:]
PAD_MODES = {1: "wrap", 2: "symmetric", 3: "reflect", 4: "edge", 5: "constant"}
SUM, MIN, MAX, MAX_ABS, SUM_SQUARES = range(5)
NOISE = np.random.default_rng(0).integers(0, 256, 1 << 20, np.uint8)


def converted(values, dtype):
    """NumPy leaves floats outside an integer's range undefined; ndpitch saturates them."""
    if values.dtype.kind != "f" or dtype.kind not in "iu":
        return values.astype(dtype)
    wide, limits = values.astype("f8"), np.iinfo(dtype)
    result = wide.astype(dtype)
    result[wide >= limits.max] = limits.max
    result[wide <= limits.min] = limits.min
    result[wide != wide] = 0
    return result


def agree(found, expected, signs_zeros):
    """Bit for bit, but that any NaN stands for any other."""
    if found.tobytes() == expected.tobytes():
        return True
    if found.dtype.kind not in "fc":
        return False
    found, expected = found.view(found.real.dtype), expected.view(found.real.dtype)
    same = found == expected
    if signs_zeros:
        same &= np.signbit(found) == np.signbit(expected)
    return (same | np.isnan(found) & np.isnan(expected)).all()


class Chain:
    """Half of the chains hold small whole numbers, whose sums are exact in any order. The others
    hold any bits, and take only minima and maxima. So nothing needs a tolerance."""

    def __init__(self, library, space_lists, seed):
        self.library, self.owners, self.found = library, [], []
        self.fraction = random.Random(seed).random
        self.spaces = self.choose(space_lists)
        self.any_bits, self.signs_zeros = self.one_in(2), True

    def below(self, limit):
        return int(self.fraction() * limit)

    def one_in(self, count):
        return self.fraction() * count < 1

    def choose(self, choices):
        return choices[self.below(len(choices))]

    def shuffled(self, rank):
        return tuple(sorted(range(rank), key=lambda _: self.fraction()))

    def shape(self):
        """Most are small, and reach the paths of large arrays through lowered limits."""
        rank = 1 + self.below(6)
        count = 2e6 if self.one_in(5000) else 1e5 if self.one_in(100) else self.choose([200, 4000])
        return tuple(1 + self.below(1.5 * count ** (1 / rank)) for _ in range(rank))

    def noise(self, size_bytes):
        if size_bytes > NOISE.size:
            return np.random.default_rng(self.below(1 << 30)).integers(0, 256, size_bytes, np.uint8)
        start = self.below(NOISE.size - size_bytes)
        return NOISE[start : start + size_bytes]

    def values(self, count, dtype):
        if dtype.kind == "b":
            return self.noise(count) > 127
        if self.any_bits:
            return self.noise(count * dtype.itemsize).copy().view(dtype)
        if dtype.kind == "c":
            return self.values(2 * count, np.dtype(dtype.char.lower())).view(dtype)
        return (self.noise(count) >> 1).astype(dtype)

    def new(self, shape, dtype):
        values = self.values(math.prod(shape), dtype).reshape(shape)
        self.owners.append((self.library.store(values, self.choose(self.spaces)), values))
        return self.owners[-1]

    def cut(self, pair, axis, extent):
        """A slice of that extent, at any place, step and direction that fits."""
        ours, theirs = pair
        whole = theirs.shape[axis]
        if extent < whole:
            step = 1 + self.below(whole // extent) if self.one_in(3) else 1
            start = self.below(whole - (extent - 1) * step)
            stop = start + (extent - 1) * step + 1
            ours = self.library.make("pit_slice", ours, axis, i64(start), i64(stop), i64(step))
            theirs = theirs[(slice(None),) * axis + (slice(start, stop, step),)]
        if self.one_in(7):
            ours = self.library.make("pit_flip", ours, axis)
            theirs = theirs[(slice(None),) * axis + (slice(None, None, -1),)]
        return ours, theirs

    def box(self, pair, shape):
        for axis, extent in enumerate(shape):
            pair = self.cut(pair, axis, extent)
        return pair

    def permuted(self, pair, axes):
        return self.library.make("pit_permute", pair[0], dims(axes)), pair[1].transpose(axes)

    def view(self, shape, dtype):
        """A view of that shape, somewhere in a new array whose axes are in any order."""
        axes = self.shuffled(len(shape))
        parent = [0] * len(shape)
        for axis, extent in zip(axes, shape, strict=True):
            parent[axis] = extent + self.choose([0, 0, 0, 0, 1, 3])
        return self.box(self.permuted(self.new(tuple(parent), dtype), axes), shape)

    def copy(self, dst, src):
        self.library.call("pit_copy", dst[0], src[0], None)
        dst[1][...] = converted(src[1], dst[1].dtype)
        return dst

    # The steps. Each takes a pair and gives the next one.

    def convert(self, pair):
        dtype = pair[1].dtype
        if self.one_in(2):
            dtype = self.choose(COMPLEX_DTYPES if dtype.kind == "c" else DTYPES)
        return self.copy(self.view(pair[1].shape, dtype), pair)

    def permute(self, pair):
        return self.permuted(pair, self.shuffled(pair[1].ndim))

    def select(self, pair):
        """Drops an axis, and may spread what is left over the whole again."""
        if pair[1].ndim == 1:
            return pair
        axis = self.below(pair[1].ndim)
        index = self.below(pair[1].shape[axis])
        ours = self.library.make("pit_select", pair[0], axis, i64(index))
        theirs = pair[1][(slice(None),) * axis + (index,)]
        if self.one_in(2):
            return ours, theirs
        shape = (*theirs.shape[:axis], 1, *theirs.shape[axis:])
        ours = self.library.make("pit_reshape", ours, dims(shape))
        ours = self.library.make("pit_broadcast", ours, dims(pair[1].shape))
        return self.copy(pair, (ours, theirs.reshape(shape)))

    def overlap(self, pair):
        other = self.permute(pair) if self.one_in(2) else pair
        less = self.below(3)
        shape = [max(least - less, 1) for least in map(min, pair[1].shape, other[1].shape)]
        self.copy(self.box(pair, shape), self.box(other, shape))
        return pair

    def fill(self, pair):
        part = self.box(pair, [1 + self.below(extent) for extent in pair[1].shape])
        value = self.values(1, self.choose(REAL_DTYPES))
        self.library.call("pit_fill", part[0], dtype_of(value.dtype), value.ctypes, None)
        part[1][...] = converted(value, part[1].dtype)
        return pair

    def halo(self, pair):
        widths = tuple(self.below(min((extent + 1) // 2, 5)) for extent in pair[1].shape)
        boundary = self.choose(list(PAD_MODES))
        ours = self.library.make("pit_interior", pair[0], dims(widths))
        self.library.call("pit_halo_fill", ours, boundary, None)
        inner = pair[1][tuple(slice(width, -width or None) for width in widths)]
        pair[1][...] = np.pad(inner, [(width, width) for width in widths], PAD_MODES[boundary])
        return self.library.make("pit_with_halo", ours), pair[1]

    def fold(self, name, pairs, arguments, terms, ufunc):
        axes = tuple(axis for axis in range(terms.ndim) if self.one_in(2))
        expected = ufunc.reduce(terms, axes, keepdims=True)
        dst = self.view(expected.shape, expected.dtype)
        self.library.call(name, dst[0], *(pair[0] for pair in pairs), *arguments, None)
        dst[1][...] = expected
        # NumPy's choice between 0 and -0 depends on their order.
        self.signs_zeros = self.signs_zeros and not self.any_bits
        return pairs[0]

    def reduce(self, pair):
        values = pair[1]
        if values.dtype.kind == "c":
            if self.any_bits:
                return pair
            return self.fold("pit_reduce", [pair], [SUM], values.astype("c16"), np.add)
        kind = self.choose([MIN, MAX]) if self.any_bits else self.below(5)
        if kind in (SUM, SUM_SQUARES):
            terms = values.astype("f8") ** (1 if kind == SUM else 2)
            return self.fold("pit_reduce", [pair], [kind], terms, np.add)
        ufunc = np.minimum if kind == MIN else np.maximum
        return self.fold("pit_reduce", [pair], [kind], values, ufunc)

    def compare(self, pair):
        if self.any_bits or pair[1].dtype.kind == "c":
            return self.convert(pair)
        other = self.view(pair[1].shape, self.choose(REAL_DTYPES))
        a, b = pair[1].astype("f8"), other[1].astype("f8")
        if self.one_in(2):
            return self.fold("pit_dot", [pair, other], [], a * b, np.add)
        return self.fold("pit_max_difference", [pair, other], [], abs(a - b), np.maximum)

    STEPS = (convert, convert, permute, select, overlap, fill, halo, reduce, compare)

    def run(self):
        (self.library.dll.restore_limits if self.one_in(4) else self.library.dll.lower_limits)()
        shape = self.shape()
        if math.prod(shape) > 20_000:
            self.library.dll.restore_limits()
        pair = self.view(shape, self.choose(DTYPES))
        for _ in range(4):
            pair = self.choose(self.STEPS)(self, pair)
        through = self.choose([HOST, self.spaces[-1]]) if HOST in self.spaces else PINNED
        self.found = [self.library.fetch(ours, theirs, through) for ours, theirs in self.owners]

    def agrees(self):
        """After run, and a wait for the stream."""
        pairs = zip(self.found, self.owners, strict=True)
        return all(agree(found, owner[1], self.signs_zeros) for found, owner in pairs)
