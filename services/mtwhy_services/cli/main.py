"""The `mtwhy` command."""

import gc
import os
import sys

import click

from mtwhy.errors import InputError, MtwhyError
from mtwhy.specs.catalog import JOBS
from mtwhy_services.cli.run import job_command


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="mtwhy")
def mtwhy() -> None:
    """Why a machine-translation system scores as it does, and what to fix."""


for kind in JOBS.values():
    mtwhy.add_command(job_command(kind))


def main() -> None:
    # Before NumPy loads: its idle BLAS threads would spin, and tasks never use them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing Numba makes so many lasting objects that collecting at the usual rate slows every start.
    gc.set_threshold(200_000)
    try:
        mtwhy()
    except MtwhyError as error:
        from mtwhy.report.terminal import printable

        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()  # spares the interpreter a last collection on its way out
