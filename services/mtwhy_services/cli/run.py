"""The command that runs a job, built from its spec."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from mtwhy import api
from mtwhy.results.base import Files, JobResult
from mtwhy.specs.kinds import JobKind, Output
from mtwhy_services.cli.options import arguments_help, given_options, parameters
from mtwhy_services.cli.progress import shown_progress


def job_command(kind: JobKind) -> click.Command:
    def run(as_json: bool, threads: int | None, **values: Any) -> None:
        paths = {output.option: values.pop(output.option) for output in kind.outputs}
        paths = {option: path for option, path in paths.items() if path not in (None, "-")}
        with shown_progress() as progress:
            result = api.run(
                kind.name, threads=threads, progress=progress, **paths, **given_options(kind.spec, values)
            )
        from mtwhy.jobs import find_job

        show(kind, result, find_job(kind.name).files(result), paths, as_json)

    return click.Command(
        kind.name.split()[-1],
        callback=run,
        help=f"{kind.spec.__doc__}\n\n\b\n  mtwhy {kind.name} {kind.example}\n\n{arguments_help(kind.spec)}",
        params=[
            *map(_output_option, kind.outputs),
            *parameters(kind.spec, hidden=[output.switch for output in kind.outputs]),
            click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."),
            click.Option(
                ["--threads"], type=click.IntRange(1), metavar="N", help="Cores to use; all by default."
            ),
        ],
    )


def _output_option(output: Output) -> click.Option:
    flags = ["-o", "--output"] if output.option == "output" else ["--" + output.option.replace("_", "-")]
    metavar = "FOLDER" if output.is_folder else "FILE"
    return click.Option(flags, default=output.default, show_default=True, metavar=metavar, help=output.help)


def show(kind: JobKind, result: JobResult, files: Files, paths: Mapping[str, str], as_json: bool) -> None:
    """Standard output gets one thing: the JSON, else the main file if it has no path, else the summary."""
    from mtwhy.jobs import find_job
    from mtwhy.report.terminal import printable

    if as_json:
        click.echo(result.to_json(), nl=False)
        return
    main = kind.outputs[0]
    piped = not main.is_folder and main.option not in paths
    if piped:
        click.echo(files[main.member](), nl=False)
    blocks = find_job(kind.name).summary(result)
    if main.is_folder and main.option in paths:
        folder = Path(paths[main.option]).resolve()
        blocks.append(f"Report: {folder / 'report.html'}" if "report.html" in files else f"Files: {folder}")
    click.echo(printable("\n\n".join(filter(None, blocks))), err=piped)
