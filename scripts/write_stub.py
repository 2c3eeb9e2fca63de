"""Writes shared/mtwhy/__init__.pyi, from which editors learn each job's options.

Run it after changing a spec or a function of mtwhy.api. With --check, it only fails if the stub is stale.
"""

import inspect
import subprocess
import sys
import textwrap
from pathlib import Path

import mtwhy

STUB = Path(__file__).resolve().parents[1] / "shared" / "mtwhy" / "__init__.pyi"
HEADER = """# Written by scripts/write_stub.py from the specs. Do not edit.
from collections.abc import Iterable, Sequence
from typing import Any, Literal
from mtwhy.inputs import Model, PathLike, Text, Texts
from mtwhy.runtime.runner import Progress
"""


def stub() -> str:
    imports, functions = [], []
    for name in mtwhy.__all__:
        value = getattr(mtwhy, name)
        if hasattr(value, "__signature__") and inspect.isfunction(value):
            docstring = textwrap.indent(f'r"""{value.__doc__}\n"""', "    ")
            functions.append(f"def {name}{inspect.signature(value)}:\n{docstring}\n")
        else:
            imports.append(f"from {value.__module__} import {name}\n")
    source = "".join([HEADER, *imports, f"__all__ = {mtwhy.__all__}\n", *functions])
    for action in ["check", "--fix-only"], ["format"]:
        command = [sys.executable, "-m", "ruff", *action, "-q", "--stdin-filename", str(STUB)]
        source = subprocess.check_output(command, input=source, encoding="utf-8")
    return source


if __name__ == "__main__":
    if "--check" not in sys.argv:
        STUB.write_text(stub(), encoding="utf-8", newline="\n")
    elif STUB.read_text(encoding="utf-8") != stub():
        sys.exit(f"{STUB.name} is stale. Run: python3 scripts/run.py stub")
