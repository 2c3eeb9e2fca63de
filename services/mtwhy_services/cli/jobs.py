"""`mtwhy jobs`: the jobs on a server."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click
from pydantic_core import to_json

from mtwhy.outputs import take_destinations
from mtwhy.specs.catalog import find_kind
from mtwhy.specs.kinds import Output
from mtwhy_services.cli.remote import collect, connect
from mtwhy_services.cli.showing import show

if TYPE_CHECKING:
    from mtwhy.results.status import JobStatus

_SHOWN_INPUTS = 3


@click.group()
def jobs() -> None:
    """List, fetch, cancel and delete the jobs on a server."""


def _on_server(command: Callable[..., None]) -> Any:
    server = click.option(
        "--server", envvar="MTWHY_SERVER", show_envvar=True, required=True, metavar="URL", help="The server."
    )
    return server(click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command))


@jobs.command("list")
@_on_server
def list_jobs(server: str, as_json: bool) -> None:
    """List the jobs, newest first."""
    from mtwhy.report.terminal import table

    with connect(server) as client:
        statuses = client.jobs()
    if as_json:
        _echo_json(statuses)
        return
    rows = [[s.id, s.job, s.state, _progress(s), _local_time(s), _some_inputs(s)] for s in statuses]
    header = ["id", "job", "state", "progress", "submitted", "inputs"]
    _echo(table(header, rows, len(header)) if rows else "The server has no jobs.")


@jobs.command()
@click.argument("id")
@_on_server
def status(id: str, server: str, as_json: bool) -> None:
    """Show a job's state, and its progress in each stage."""
    with connect(server) as client:
        _show_status(client.status(id), as_json)


@jobs.command()
@click.argument("id")
@click.option("-o", "--output", default="out", show_default=True, metavar="FOLDER", help="Where to write.")
@_on_server
def fetch(id: str, output: str, server: str, as_json: bool) -> None:
    """Wait for a job, write all its files and print its summary."""
    with connect(server) as client:
        kind = replace(find_kind(client.status(id).job), outputs=(Output("All the files."),))
        destinations, _ = take_destinations(kind, {"output": output})
        show(
            kind, *collect(client, kind, id, destinations), {"output": output}, "json" if as_json else "text"
        )


@jobs.command()
@click.argument("id")
@_on_server
def cancel(id: str, server: str, as_json: bool) -> None:
    """Stop a job. Submitting it again resumes it."""
    with connect(server) as client:
        _show_status(client.cancel(id), as_json)


@jobs.command()
@click.argument("id")
@_on_server
def delete(id: str, server: str, as_json: bool) -> None:
    """Remove a job, and the stored data that only it uses."""
    with connect(server) as client:
        client.delete(id)
    if as_json:
        _echo_json({"deleted": id})
    else:
        _echo(f"Deleted job {id}.")


def _show_status(status: "JobStatus", as_json: bool) -> None:
    if as_json:
        _echo_json(status)
        return
    lines = [
        f"Job {status.id} ({status.job}): {status.state}",
        f"Submitted: {_local_time(status)}",
        f"Inputs: {', '.join(status.inputs)}",
        *(f"{stage.name}: {stage.done:,} of {stage.total:,}" for stage in status.stages),
        status.notice and f"Waiting: {status.notice}",
        status.error and f"Error: {status.error}",
        status.files and f"Files: {', '.join(status.files)}",
    ]
    _echo("\n".join(str(line) for line in lines if line))


def _progress(status: "JobStatus") -> str:
    if status.missing:
        return "no " + ", no ".join(part.replace("_", " ") for part in status.missing)
    if status.state == "done" or not status.stages:
        return ""
    stage = status.stages[-1]
    return f"{stage.name} {stage.done:,}/{stage.total:,}"


def _local_time(status: "JobStatus") -> str:
    return f"{status.submitted.astimezone():%Y-%m-%d %H:%M:%S}"


def _some_inputs(status: "JobStatus") -> str:
    names = [" ".join(PurePath(file).name.split()) for file in status.inputs]
    more = len(names) - _SHOWN_INPUTS
    return ", ".join(names[:_SHOWN_INPUTS]) + (f" and {more} more" if more > 0 else "")


def _echo(text: str) -> None:
    from mtwhy.report.terminal import printable

    click.echo(printable(text))


def _echo_json(value: object) -> None:
    click.echo(to_json(value, indent=1))
