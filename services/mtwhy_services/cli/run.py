"""The command that runs a job, built from its spec."""

from typing import Any

import click

from mtwhy import api
from mtwhy.errors import InputError
from mtwhy.specs.kinds import JobKind, Output
from mtwhy_services.cli.options import SpecCommand, given_options, parameters
from mtwhy_services.cli.progress import shown_progress
from mtwhy_services.cli.remote import collect, connect
from mtwhy_services.cli.showing import Form, show

WORSE = 3
_GATE = click.Option(
    ["--fail-if-worse"],
    is_flag=True,
    help=f"Exit with {WORSE} if a system is significantly worse than --baseline in the first measure or is "
    "unrated in it, has reliably more critical errors, "
    "or has a serious fault in its file that the baseline lacks.",
)

_MARKDOWN = click.Option(
    ["--markdown"], is_flag=True, help="Print a summary in Markdown, for a pull request."
)


def job_command(kind: JobKind) -> click.Command:
    def run(as_json: bool, threads: int | None, server: str | None, detach: bool, **values: Any) -> None:
        gate = values.pop("fail_if_worse", False)
        if gate and (detach or values["baseline"] is None):
            raise InputError(
                "--fail-if-worse needs --baseline, and waits for the result, so leave out --detach."
            )
        markdown = values.pop("markdown", False)
        if markdown and as_json:
            raise InputError("--json and --markdown both print the result. Choose one.")
        form: Form = "json" if as_json else "markdown" if markdown else "text"
        paths = {output.option: values.pop(output.option) for output in kind.outputs}
        if "-" in (paths[output.option] for output in kind.outputs[1:]):
            raise InputError("Only -o can be standard output (-). Give the other outputs paths.")
        paths = {option: path for option, path in paths.items() if path not in (None, "-")}
        options = paths | given_options(kind.spec, values)
        if gate:  # it compares with the baseline, so `check` fails on errors as such only if asked to
            options = ({"fail_on": "never"} if kind.name == "check" else {"check_errors": True}) | options
        if server:
            destinations, options = api.separate_outputs(kind, options)
            with connect(server) as client:
                status = client.submit(kind.name, **options)
                if detach:
                    click.echo(status.model_dump_json(indent=1) if as_json else status.id)
                    if status.notice:
                        click.echo(f"The job is waiting. {status.notice}", err=True)
                    return
                result, files = collect(client, kind, status.id, destinations)
                show(kind, result, files, paths, form)
        elif detach:
            raise InputError("--detach leaves a job on a server. Give --server, or set MTWHY_SERVER.")
        else:
            with shown_progress() as progress:
                result = api.run(kind.name, threads=threads, progress=progress, **options)
            from mtwhy.jobs import find_job

            show(kind, result, find_job(kind.name).files(result), paths, form)
        _end_on_failures(result, gate)

    return SpecCommand(
        kind.spec,
        kind.name.split()[-1],
        callback=run,
        help=f"{kind.spec.__doc__}\n\n\b\n  mtwhy {kind.name} {kind.example}",
        params=[
            *map(_output_option, kind.outputs),
            *parameters(kind.spec, hidden=[output.switch for output in kind.outputs]),
            *([_GATE, _MARKDOWN] if "baseline" in kind.spec.model_fields else []),
            click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."),
            click.Option(
                ["--threads"], type=click.IntRange(1), metavar="N", help="Cores to use; all by default."
            ),
            click.Option(
                ["--server"],
                envvar="MTWHY_SERVER",
                show_envvar=True,
                metavar="URL",
                help="Run the job on this server.",
            ),
            click.Option(
                ["--detach"], is_flag=True, help="Submit to the server, print the job's id and end."
            ),
        ],
    )


def _end_on_failures(result: Any, gate: bool) -> None:
    if failures := [*getattr(result, "failures", []), *(result.gate_failures if gate else [])]:
        from mtwhy.report.terminal import printable

        click.echo(printable("\n".join(failures)), err=True)
        raise click.exceptions.Exit(WORSE)


def _output_option(output: Output) -> click.Option:
    flags = ["-o", "--output"] if output.option == "output" else ["--" + output.option.replace("_", "-")]
    metavar = "FOLDER" if output.is_folder else "FILE"
    return click.Option(flags, default=output.default, show_default=True, metavar=metavar, help=output.help)
