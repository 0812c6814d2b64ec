"""Calls the C solver of solver.c on a PyTorch tensor, and checks it against PyTorch.

Usage: PYTHONPATH=build/examples/python python3 torch_solver.py
"""

import solver  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found, unused-ignore]

STEPS = 10


def heat_in_torch(field: torch.Tensor) -> torch.Tensor:
    for _ in range(STEPS):
        padded = torch.nn.functional.pad(field, (1,) * 6)
        neighbours = sum(padded.roll(side, axis) for axis in range(3) for side in (-1, 1))
        field = (0.4 * padded + 0.1 * neighbours)[1:-1, 1:-1, 1:-1]
    return field


def main() -> None:
    on_gpu = torch.cuda.is_available()
    field = torch.rand(250, 60, 40, device="cuda" if on_gpu else "cpu").permute(2, 1, 0)
    stream = torch.cuda.current_stream().cuda_stream if on_gpu else 0

    result = torch.from_dlpack(solver.heat(field, STEPS, stream))

    torch.testing.assert_close(result, heat_in_torch(field))
    print(f"{tuple(result.shape)} on {result.device}, in ndpitch's own strides {result.stride()}")


if __name__ == "__main__":
    main()
