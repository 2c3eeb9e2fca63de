"""Keeps one turn of each loop in a system's output.

python cut_loops.py OUTPUT MENDED
"""

import re
import sys
from pathlib import Path

# Up to eight words, said three times or more in a row.
LOOP = re.compile(r"(?<!\S)((?:\S+ ){1,8}?)\1{2,}")

output, mended = map(Path, sys.argv[1:])
mended.write_text(LOOP.sub(r"\1", output.read_text("utf-8")), "utf-8")
