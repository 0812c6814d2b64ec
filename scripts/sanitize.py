"""Runs a build's suite 'gpu' under compute-sanitizer, side by side on all processors.

Usage: sanitize.py BUILD memcheck|racecheck|initcheck [TEST...]

scripts/gpu-test builds the tests and calls this. Each run leaves its output and the sanitizer's
reports in BUILD/meson-logs/TOOL. Tests see the tool's name in TEST_SANITIZER.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SKIPPED = 77
TIMEOUT_SECONDS = 900
CLEAN = re.compile(r"^=+ (ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards)", re.MULTILINE)

# The slowest tests start first, each divided among this many processes.
SHARES = {
    "dlpack-frameworks": 1,
    "index-programs": 1,
    "mpi-heat": 1,
    "process": 2,
    "core": 4,
    "records": 2,
}


@dataclass
class Tool:
    percent: int  # of the usual number of random cases, unless TEST_PERCENT is set
    options: list[str]
    checked_launches: dict[str, int] = field(default_factory=dict)  # by test, if not all
    left_out: str = ""  # Check tests


TOOLS = {
    # Tests make CUDA calls fail on purpose, to see the failure reported.
    "memcheck": Tool(10, ["--report-api-errors=no"]),
    # It takes pooled memory for unwritten if another thread is given it while launches are pending.
    "initcheck": Tool(10, ["--force-blocking-launches"]),
    "racecheck": Tool(
        3,
        # It looks only at shared memory, and these kernels have none; the test double checks that.
        ["--kernel-name-exclude=regex=pit_(rows|fill|batch|series|table|halo)_arguments"],
        # It follows about a million accesses a second. These repeat launches of that size.
        {"ping_pong": 3, "rigid_bodies": 3, "command": 3},
        # It loses track of launches in the first two. The third repeats a fill thousands of times,
        # and the last two make a hundred million accesses each.
        "threads_make_every_call_at_once threads_allocate_copy_and_trim_at_once "
        "threads_free_arrays_while_others_replay_steps "
        "large_tables_of_narrow_fields_split_and_join large_tables_of_wide_fields_split_and_join",
    ),
}


@dataclass
class Run:
    command: list[str]
    environment: dict[str, str]
    folder: Path
    logs: Path


def plan_run(test: dict[str, Any], share: int, tool_name: str, build: Path) -> Run:
    name, tool, folder = test["name"], TOOLS[tool_name], Path(test["workdir"] or build)
    shares = SHARES.get(name, 1)
    logs = build / "meson-logs" / tool_name / (f"{name}-{share}" if shares > 1 else name)
    sanitizer = ["compute-sanitizer", f"--tool={tool_name}", *tool.options, "--error-exitcode=1"]
    sanitizer += ["--target-processes=all", "--max-connections=100"]
    sanitizer += [f"--launch-count={tool.checked_launches.get(name, 0)}"]
    sanitizer += [f"--log-file={os.path.relpath(logs, folder)}/report-%p.txt"]
    settings = {"TEST_PERCENT": str(tool.percent), **os.environ, **test["env"]}
    settings |= {"TEST_SANITIZER": tool_name, "CK_EXCLUDE_TAGS": tool.left_out}
    settings |= {"TEST_SHARE": str(share), "TEST_SHARES": str(shares)}
    if any(word.endswith("mpirun-local") for word in test["cmd"]):
        settings["RANK_WRAPPER"], sanitizer = " ".join(sanitizer), []
    command = ["timeout", "--foreground", str(TIMEOUT_SECONDS), *sanitizer, *test["cmd"]]
    return Run(command, settings, folder, logs)


def choose_tests(build: Path, names: list[str]) -> list[dict[str, Any]]:
    tests = json.loads((build / "meson-info/intro-tests.json").read_text())
    tests = [test for test in tests if "ndpitch:gpu" in test["suite"]]
    if unknown := set(names) - {test["name"] for test in tests}:
        sys.exit(f"expected tests of the suite 'gpu', found {', '.join(sorted(unknown))}")
    chosen = [test for test in tests if not names or test["name"] in names]
    return sorted(chosen, key=lambda test: test["name"] not in SHARES)


def judge(status: int, reports: str) -> str:
    """The sanitizer can give up on a program and still exit with 0, so its words count too."""
    if status == SKIPPED:
        return "SKIP"
    clean = CLEAN.search(reports) and "Internal Sanitizer Error" not in reports
    return "OK" if status == 0 and clean else "FAIL"


def perform(run: Run) -> str:
    start = time.monotonic()
    run.logs.mkdir(parents=True)
    with (run.logs / "output.txt").open("w") as file:
        done = subprocess.run(
            run.command, env=run.environment, cwd=run.folder, stdout=file, stderr=file, check=False
        )
    reports = "".join(path.read_text(errors="replace") for path in run.logs.glob("report-*.txt"))
    result = judge(done.returncode, reports)
    text = f"{run.logs.name:28}{result:5}{time.monotonic() - start:6.1f} s\n"
    if result == "FAIL":
        output = (run.logs / "output.txt").read_text(errors="replace")
        text += f"{output[-2000:]}{reports[:2000]}\nStatus {done.returncode}; see {run.logs}\n"
    print(text, end="", flush=True)
    return result


def main(build: Path, tool: str, names: list[str]) -> bool:
    runs = [
        plan_run(test, share, tool, build)
        for test in choose_tests(build, names)
        for share in range(SHARES.get(test["name"], 1))
    ]
    shutil.rmtree(build / "meson-logs" / tool, ignore_errors=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = Counter(pool.map(perform, runs))
    print(f"{tool}: {results['OK']} clean, {results['FAIL']} failed, {results['SKIP']} skipped")
    return results["OK"] > 0 and results["FAIL"] == 0


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3:]) else 1)
