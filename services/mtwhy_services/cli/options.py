"""A spec's fields as command-line options."""

from collections.abc import Container
from copy import copy
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from mtwhy.errors import InputError
from mtwhy.specs.base import Flags, Folder, Input, Positional, Spec, Stream
from mtwhy.specs.help import option_help
from mtwhy.specs.kinds import Shape
from mtwhy.specs.metrics import MetricName


def parameters(spec: type[Spec], hidden: Container[str | None] = ()) -> list[click.Parameter]:
    """Files first, as they are what every user needs."""
    fields = sorted(spec.model_fields.items(), key=lambda item: not Shape.of(item[1].annotation).is_input)
    return [_parameter(name, field) for name, field in fields if name not in hidden]


class SpecCommand(click.Command):
    """Reads the help of its spec's options only when that is shown."""

    def __init__(self, spec: type[Spec], name: str, **settings: Any) -> None:
        super().__init__(name, **settings)
        self.spec = spec

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        help, shown = option_help(self.spec), copy(self)
        shown.params = [copy(parameter) for parameter in self.params]
        for parameter in (own for own in shown.params if own.name in help):
            text = help[str(parameter.name)]
            if isinstance(parameter, click.Option):
                parameter.help = text + (parameter.help or "")
            else:
                shown.help = f"{shown.help}\n\n{str(parameter.name).upper()}: {text}"
        click.Command.format_help(shown, ctx, formatter)


def given_options(spec: type[Spec], values: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave; the spec has the defaults. A list may be written with commas."""
    given = {name: value for name, value in values.items() if value is not None and value != ()}
    for name, value in given.items():
        shape = Shape.of(spec.model_fields[name].annotation)
        if shape.is_input and isinstance(value, tuple):
            for word in value:
                # sacreBLEU takes `-m bleu chrf`, where chrf would here be a file.
                if word.lower() in get_args(MetricName) and not Path(word).exists():
                    raise InputError(
                        f"There is no file called {word}. List metrics with commas: -m bleu,chrf."
                    )
            given[name] = [Path(path) for path in value]
        elif shape.repeated:
            given[name] = [item.strip() for items in value for item in items.split(",")]
    return given


def _positional(field: FieldInfo) -> bool:
    return any(isinstance(mark, Positional) for mark in field.metadata)


def _parameter(name: str, field: FieldInfo) -> click.Parameter:
    shape = Shape.of(field.annotation)
    if _positional(field):
        return click.Argument(
            [name], nargs=-1 if shape.repeated else shape.count, required=field.is_required()
        )
    flag = "--" + name.replace("_", "-")
    others = [other for mark in field.metadata if isinstance(mark, Flags) for other in mark.names.split()]
    text = ""
    if shape.item is bool:
        spelling = f"{flag}/--no-{flag[2:]}" if field.default is not False else flag
        return click.Option([*others, spelling, name], is_flag=True, default=None)
    if get_origin(shape.item) is Literal:
        how_many = "With commas between, any" if shape.repeated else "One"
        text += f" {how_many} of: {', '.join(map(str, get_args(shape.item)))}."
    if not field.is_required() and field.default not in (None, ()):
        text += f"  [default: {','.join(map(str, field.default)) if shape.repeated else field.default}]"
    metavar = {Input: "FILE", Stream: "FILE", Folder: "FOLDER", int: "N", float: "X"}.get(shape.item, "TEXT")
    option = click.Option(
        [*others, flag, name],
        multiple=shape.repeated,
        nargs=shape.count,
        required=field.is_required(),
        metavar=" ".join([metavar] * shape.count),
    )
    option.help = text  # after the constructor, which would strip the spaces that part it from the docstring
    return option
