"""Each listed function that takes a stream is renamed in a file that chose per-thread streams."""

import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
lists = "".join(path.read_text() for path in HERE.glob("*.txt"))
headers = "".join(path.read_text() for path in (HERE.parents[1] / "include").rglob("*.h"))
names = re.findall(r"^function (\w+): .*\bpit_stream[,)]", lists, re.MULTILINE)
missing = [name for name in names if f"#define {name} {name}_per_thread" not in headers]
assert "pit_copy" in names and not missing, missing
