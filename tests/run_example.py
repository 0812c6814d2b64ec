"""Runs an example that checks its own result: run_example.py host|gpu PROGRAM."""

import os
import re
import subprocess
import sys

SKIPPED = 77


def main(suite, program):
    hidden = {"CUDA_VISIBLE_DEVICES": ""} if suite == "host" else {}
    size = ["--small"] if "TEST_SANITIZER" in os.environ else []  # for those that take it
    done = subprocess.run(
        [program, *size], env=os.environ | hidden, stdout=subprocess.PIPE, text=True, check=False
    )
    print(done.stdout)
    if done.returncode != 0:
        return done.returncode
    if suite == "gpu" and ("in host memory" in done.stdout or "on the CPU" in done.stdout):
        return SKIPPED
    return 0 if re.search(r"(: 0 mistakes|, 0 wrong|error \S+)\n$", done.stdout) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
