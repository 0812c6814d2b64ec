"""Writes report.md and chart.svg from measurement files, and prints the table of goals."""

import argparse
import sys
from pathlib import Path

from chart import svg
from measurements import read_measurements
from outcomes import judge
from tables import goal_table, markdown


def write_report(files: list[Path], folder: Path) -> None:
    measurements = read_measurements(files)
    outcomes = judge(measurements)
    folder.mkdir(parents=True, exist_ok=True)
    chart = folder / "chart.svg"
    chart.write_text(svg(outcomes), encoding="utf-8")
    report = folder / "report.md"
    report.write_text(markdown(measurements, outcomes, chart.name), encoding="utf-8")
    print(f"{goal_table(outcomes)}\nWrote {report} and {chart}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="bench/report", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    arguments = parser.parse_args()
    try:
        write_report(arguments.files, arguments.out)
    except (OSError, ValueError) as error:
        sys.exit(f"bench/report: {error}")
