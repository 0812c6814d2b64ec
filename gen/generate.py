#!/usr/bin/env python3
"""ndpitch-gen, run from the source tree."""

import sys
from pathlib import Path

from ndpitch_gen.cli import main

sys.exit(main(sys.argv[1:], Path(__file__).resolve().parent.parent / "include"))
