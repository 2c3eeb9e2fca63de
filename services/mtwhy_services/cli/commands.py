"""The `mtwhy` command, and the list of its subcommands."""

import os
from typing import Any

import click

from mtwhy.errors import InputError, MtwhyError
from mtwhy.specs.catalog import COMMANDS, GROUPS, JOBS
from mtwhy_services.cli.run import job_command


class _Commands(click.Group):
    """Builds only the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*COMMANDS, *_other_commands()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        commands = [job_command(kind) for kind in JOBS.of_command(cmd_name)]
        if cmd_name in GROUPS:
            return click.Group(cmd_name, commands, help=GROUPS[cmd_name])
        return commands[0] if commands else _other_commands().get(cmd_name)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS:  # click suggests from these when a name is mistyped
            self.commands = {name: click.Command(name) for name in self.list_commands(ctx)}
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Ends every failure that the user can mend with one line and an exit status."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (MtwhyError, OSError) as error:
            from mtwhy.report.terminal import printable

            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            click.echo("Interrupted. Finished work is stored, and the same command resumes.", err=True)
            # At once: a thread may be in a kernel or in the compiler, which cannot be unloaded under it.
            os._exit(130)


def _other_commands() -> dict[str, click.Command]:
    from mtwhy_services.cli import serve
    from mtwhy_services.cli.jobs import jobs
    from mtwhy_services.cli.overview import overview
    from mtwhy_services.cli.store import store

    return {str(command.name): command for command in (jobs, overview, store, *serve.COMMANDS)}


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="mtwhy")
def mtwhy() -> None:
    """Why a machine-translation system scores as it does, and what to fix."""
