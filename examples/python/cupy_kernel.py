"""Indexes padded CuPy arrays with the generated macros in a RawKernel. Needs only the headers.

Usage: ndpitch-gen --out headers && python3 cupy_kernel.py headers
"""

import argparse
from pathlib import Path

import cupy  # type: ignore[import-not-found, import-untyped, unused-ignore]

SOURCE = """
#include <ndpitch/index.h>

extern "C" __global__ void smooth(float *to, long long to_pitch, const float *from,
                                  long long from_pitch, long long nz, long long ny, long long nx) {
  pit_f32_3d out;
  pit_const_f32_3d in;
  PIT_BIND_RAW(&out, to, to_pitch, nz, ny, nx);
  PIT_BIND_RAW(&in, from, from_pitch, nz, ny, nx);
  const pit_i64 start[] = {1, 0, 0}, stop[] = {nz - 1, ny, nx};
  pit_loop3 cells;
  if (!pit_loop3_init(&cells, start, stop)) __trap();
  PIT_FOR3(cells, z, y, x)
    PIT_AT(out, z, y, x) = (PIT_AT(in, z - 1, y, x) + PIT_AT(in, z + 1, y, x)) / 2;
}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("headers", type=Path, help="the folder that holds ndpitch/index.h")
    include = f"-I{parser.parse_args().headers.resolve()}"
    smooth = cupy.RawKernel(SOURCE, "smooth", options=("-std=c++17", include))

    field = cupy.arange(40 * 60 * 250, dtype=cupy.float32).reshape(40, 60, 250) ** 2
    # Rows of 250 elements that lie 256 apart.
    result = cupy.zeros((40, 60, 256), cupy.float32)[..., :250]
    # A PIT_FOR visits each cell once under any grid.
    smooth((1024,), (128,), (result, result.strides[1], field, field.strides[1], *field.shape))

    cupy.testing.assert_array_equal(result[1:-1], (field[:-2] + field[2:]) / 2)
    print(f"{result.shape} with a pitch of {result.strides[1]} bytes equals CuPy's own result")


if __name__ == "__main__":
    main()
