"""Prints the linker script that gives each PIT_PRIVATE_API name a version of this release alone.

Usage: version_script.py VERSION

A companion library of another release then fails to load, rather than call what has changed.
"""

import re
import sys
from pathlib import Path

DECLARATION = re.compile(r"^PIT_PRIVATE_API [^(]*?(\w+)\(", re.MULTILINE)

headers = Path(__file__).parent.rglob("*.h")
names = sorted(name for path in headers for name in DECLARATION.findall(path.read_text("utf-8")))
print(f"NDPITCH_PRIVATE_{sys.argv[1]} {{", *(f"  {name};" for name in names), "};", sep="\n")
