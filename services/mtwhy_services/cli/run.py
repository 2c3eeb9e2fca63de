"""The command that runs a job, built from its spec."""

from pathlib import Path
from typing import Any

import click

from mtwhy import api
from mtwhy.specs.catalog import JobKind
from mtwhy_services.cli.options import arguments_help, given_options, parameters
from mtwhy_services.cli.progress import shown_progress


def job_command(kind: JobKind) -> click.Command:
    def run(output: str | None, as_json: bool, threads: int | None, **values: Any) -> None:
        with shown_progress() as progress:
            options = given_options(kind.spec, values)
            result = api.run(kind.name, output=output, threads=threads, progress=progress, **options)
        show(result, output, as_json)

    return click.Command(
        kind.name,
        callback=run,
        help=f"{kind.spec.__doc__}\n\n\b\n  mtwhy {kind.name} {kind.example}\n\n{arguments_help(kind.spec)}",
        params=[
            click.Option(
                ["-o", "--output"],
                default=kind.default_output,
                show_default=True,
                metavar="PATH",
                help=kind.output_help,
            ),
            *parameters(kind.spec),
            click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."),
            click.Option(
                ["--threads"], type=click.IntRange(1), metavar="N", help="Cores to use; all by default."
            ),
        ],
    )


def show(result: Any, output: str | None, as_json: bool) -> None:
    from mtwhy.report.files import files_of, to_json
    from mtwhy.report.terminal import printable, summary

    if as_json:
        click.echo(to_json(result), nl=False)
        return
    blocks = summary(result)
    if output is not None:
        folder = Path(output).resolve()
        blocks.append(
            f"Report: {folder / 'report.html'}" if "report.html" in files_of(result) else f"Files: {folder}"
        )
    click.echo(printable("\n\n".join(filter(None, blocks))))
