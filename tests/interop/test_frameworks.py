"""DLPack against PyTorch, CuPy and JAX on a GPU, and the two examples. Skips without them.

Usage: test_frameworks.py EXAMPLES_FOLDER GENERATOR..., with `probe` and `solver` on PYTHONPATH.
"""

import os
import runpy
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
try:
    import cupy
    import jax
    import numpy as np
    import probe
    import torch
except ImportError as error:
    print(error)
    sys.exit(77)
if not torch.cuda.is_available():
    sys.exit(77)

EXAMPLES, GENERATOR = Path(sys.argv[1]), sys.argv[2:]
VALUES = np.arange(3 * 5 * 7, dtype="f").reshape(3, 5, 7)
BUSY_CYCLES = 200_000_000


def on_host(array):
    result = np.zeros(array.shape, "D")
    probe.copy(result, array)
    return result


class Frameworks(unittest.TestCase):
    def test_every_pair_shares_memory(self):
        addresses = {
            torch.from_dlpack: lambda array: array.data_ptr(),
            cupy.from_dlpack: lambda array: array.data.ptr,
            jax.dlpack.from_dlpack: lambda array: array.unsafe_buffer_pointer(),
        }
        sources = torch.tensor(VALUES, device="cuda"), cupy.array(VALUES), jax.device_put(VALUES)
        for source, source_address in zip(sources, addresses.values()):
            np.testing.assert_array_equal(on_host(source), VALUES)
            for from_dlpack, address in addresses.items():
                with self.subTest(source=type(source), consumer=from_dlpack.__module__):
                    shared = from_dlpack(probe.transpose(source)[0])
                    self.assertEqual(address(shared), source_address(source))
                    np.testing.assert_array_equal(on_host(shared), VALUES.T)

    def test_dtypes_and_views(self):
        names = {torch.bool: "bool", torch.bfloat16: "bf16", torch.complex64: "c64"}
        for dtype, name in names.items():
            tensor = torch.tensor(VALUES).to(dtype).cuda()[1:, ::2, 3:]
            producer, found = probe.transpose(tensor)
            shared = torch.from_dlpack(producer).cpu()
            self.assertEqual((found, shared.dtype), (name, dtype))
            self.assertTrue(torch.equal(shared, tensor.cpu().permute(2, 1, 0)))
        backwards = cupy.array(VALUES)[::-1, 1:, ::-2]
        np.testing.assert_array_equal(on_host(backwards), VALUES[::-1, 1:, ::-2])
        np.testing.assert_array_equal(on_host(torch.tensor(VALUES).pin_memory()), VALUES)
        with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
            managed = probe.transpose(cupy.array(VALUES))[0]
        np.testing.assert_array_equal(cupy.from_dlpack(managed).get(), VALUES.T)

    def test_memory_lives_as_long_as_its_last_user(self):
        before = torch.cuda.memory_allocated()
        shared = cupy.from_dlpack(probe.transpose(torch.empty(1 << 20, device="cuda"))[0])
        self.assertGreater(torch.cuda.memory_allocated(), before)
        del shared
        self.assertEqual(torch.cuda.memory_allocated(), before)

    def test_three_streams_hand_over(self):
        first, second, third = (torch.cuda.Stream() for _ in range(3))
        made, copied, seen = (torch.zeros(64, 64, device="cuda") for _ in range(3))
        for value in (1, 2):  # The first round loads kernels, which waits for the whole GPU.
            torch.cuda.synchronize()
            with torch.cuda.stream(first):
                producer, _ = probe.transpose(copied, second.cuda_stream)
                torch.cuda._sleep(BUSY_CYCLES)
                made.fill_(value)
                probe.copy(copied, made, second.cuda_stream)
            with torch.cuda.stream(third):
                seen.copy_(torch.from_dlpack(producer))
            may_wait = value == 1 or "TEST_SANITIZER" in os.environ
            self.assertTrue(may_wait or not first.query(), "the CPU waited")
            third.synchronize()
            self.assertTrue((seen.cpu() == value).all())
            del producer

    def test_the_examples(self):
        runpy.run_path(str(EXAMPLES / "torch_solver.py"), run_name="__main__")
        with tempfile.TemporaryDirectory() as headers:
            subprocess.run([*GENERATOR, "--out", headers], check=True)
            with mock.patch("sys.argv", ["cupy_kernel.py", headers]):
                runpy.run_path(str(EXAMPLES / "cupy_kernel.py"), run_name="__main__")


unittest.main(argv=sys.argv[:1])
