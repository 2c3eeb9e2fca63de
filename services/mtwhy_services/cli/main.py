"""Sets up the process, runs the `mtwhy` command in it, and ends it."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress

from mtwhy.runtime.memory import reuse_freed_memory, with_roomy_stack


def main() -> None:
    # Before NumPy loads: its idle BLAS threads would spin, and tasks never use them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Before PyTorch loads: on a busy machine, a thread that spins takes the core from the one it waits for.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Looking for plug-ins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Numba would set up the terminal's colours for each of the type errors that it tries and discards.
    os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")
    # Importing makes so many lasting objects that collecting at the usual rate slows every start.
    gc.set_threshold(1_000_000)
    reuse_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal's encoding may lack a quoted word
    succeeded = False

    @atexit.register  # before any library's clean-up is, so that it runs after them all
    def skip_freeing_every_object() -> None:
        if succeeded:
            with suppress(OSError, ValueError):  # Python's own way out reports what cannot be written
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(0)

    try:
        with_roomy_stack(_run_command)
    except SystemExit as end:
        succeeded = not end.code
        raise
    finally:
        gc.freeze()  # spares the interpreter a last collection on its way out


def _run_command() -> None:
    from mtwhy_services.cli.commands import mtwhy

    mtwhy()
