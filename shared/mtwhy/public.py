"""What `import mtwhy` offers: a function for each job, with its spec's options, and the types of results."""

import inspect
import pkgutil
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from mtwhy import api, errors, plain, results, saved
from mtwhy.results.base import JobResult
from mtwhy.specs.base import Folder, Numeric
from mtwhy.specs.catalog import JOBS
from mtwhy.specs.help import option_help
from mtwhy.specs.kinds import JobKind, Shape

_KINDS = {name.replace(" ", "_"): kind for name, kind in JOBS.items()}
_OTHERS: dict[str, object] = {
    value.__name__: value
    for value in (
        api.run,
        api.save,
        saved.load,
        saved.overview,
        plain.corpus_score,
        plain.segment_scores,
        errors.InputError,
        errors.MtwhyError,
        JobResult,
    )
}
"""What is public besides the jobs' functions and their results."""


class _Source(str):
    """A type as it is written, which a signature shows without quotes."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class _Keyword:
    type: str
    default: object
    help: str


_EVERY_JOB = {
    "server": _Keyword("str | None", None, "Run the job on the server at this URL."),
    "threads": _Keyword("int | None", None, "Cores to use; all by default."),
    "progress": _Keyword("Progress | None", None, "Hears each stage's name, tasks done and tasks in all."),
}


def names() -> list[str]:
    result_types = {function.__annotations__["return"] for function in _job_functions().values()}
    return sorted({*_OTHERS, *_job_functions(), *result_types})


def find(name: str) -> Any:
    """One of `names`."""
    if name in _OTHERS:
        return _OTHERS[name]
    if name not in _KINDS:
        return _result_type(name)
    function = _job_functions()[name]
    if not hasattr(function, "__signature__"):
        _show_options(function, _KINDS[name])
    return function


def _job_functions() -> dict[str, Callable[..., Any]]:
    return {name: getattr(api, name) for name in _KINDS if hasattr(api, name)}


def _result_type(name: str) -> type:
    for module in pkgutil.walk_packages(results.__path__, "mtwhy.results."):
        found = getattr(import_module(module.name), name, None)
        if isinstance(found, type) and issubclass(found, JobResult):
            return found
    raise LookupError(f"mtwhy.results has no result called {name}")


def _show_options(function: Any, kind: JobKind) -> None:
    """Spells out `**options` in the function's signature, and adds each option's help to its docstring."""
    keywords, written = _keywords(kind), inspect.signature(function)
    parameters = {
        name: parameter
        for name, parameter in written.parameters.items()
        if parameter.kind is not parameter.VAR_KEYWORD
    }
    for name, keyword in keywords.items():
        if name in parameters:
            optional = parameters[name].default is None
            shown = keyword.type.removesuffix(" | None") + (" | None" if optional else "")
            parameters[name] = parameters[name].replace(annotation=_Source(shown))
        else:
            parameters[name] = inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=keyword.default,
                annotation=_Source(keyword.type),
            )
    function.__signature__ = inspect.Signature(
        list(parameters.values()), return_annotation=_Source(written.return_annotation)
    )
    entries = [
        textwrap.fill(
            f"{name}: {keywords[name].help}", 100, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for name in parameters
        if name in keywords
    ]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Args:", *entries])


def _keywords(kind: JobKind) -> dict[str, _Keyword]:
    help = option_help(kind.spec)
    options = {name: _option(field, help[name]) for name, field in kind.spec.model_fields.items()}
    outputs = {
        # Python writes no file unless it is asked to, and nothing to standard output.
        output.option: _Keyword(
            "PathLike | None", None, output.help.replace("; by default, standard output", "")
        )
        for output in kind.outputs
    }
    return options | outputs | _EVERY_JOB


def _option(field: FieldInfo, docstring: str) -> _Keyword:
    written, help = _type(Shape.of(field.annotation)), " ".join(docstring.split())
    written += " | Iterable[float]" if Numeric() in field.metadata else ""
    if field.is_required():
        return _Keyword(written, inspect.Parameter.empty, help)
    default = field.get_default(call_default_factory=True)
    return _Keyword(written if default is not None else f"{written} | None", default, help)


def _type(shape: Shape) -> str:
    """What a caller may give, which for a file is not what the spec holds."""
    several = shape.repeated or shape.count > 1
    if shape.is_input:
        return "Model" if shape.item is Folder else "Texts" if several else "Text"
    if get_origin(shape.item) is Literal:
        item = f"Literal[{', '.join(map(repr, get_args(shape.item)))}]"
    else:
        item = shape.item.__name__ if shape.item in (bool, int, float, str) else "Any"
    return f"Sequence[{item}]" if several else item
