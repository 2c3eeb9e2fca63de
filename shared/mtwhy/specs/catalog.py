"""The list of jobs. The command line, the Python functions and the service all follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import ValidationError

from mtwhy.errors import InputError
from mtwhy.specs.base import Input, Spec
from mtwhy.specs.explain import ExplainSpec
from mtwhy.specs.score import ScoreSpec


@dataclass(frozen=True)
class JobKind:
    name: str
    """The command, and the module of `mtwhy.jobs` whose `JOB` runs it."""
    spec: type[Spec]
    example: str
    """The arguments of a usual command."""
    output_help: str
    default_output: str | None = None

    def validate(self, options: Mapping[str, Any]) -> Spec:
        try:
            return self.spec.model_validate(options)
        except ValidationError as error:
            raise InputError(describe_invalid(error)) from None


JOBS = {
    kind.name: kind
    for kind in (
        JobKind(
            "score",
            ScoreSpec,
            "-r reference.txt -l de-en old.txt new.txt --baseline old",
            "A folder for result.json and segments.tsv, which has segment scores.",
        ),
        JobKind(
            "explain",
            ExplainSpec,
            "-s source.txt -r reference.txt -l de-en old.txt new.txt --baseline old",
            "The folder for report.html, result.json and segments.tsv.",
            "out",
        ),
    )
}


@dataclass(frozen=True)
class Shape:
    """An option's type, reduced to what a command line or a form needs to know."""

    item: Any
    repeated: bool = False
    count: int = 1
    """How many items make one value, as two files make a parallel text."""

    @classmethod
    def of(cls, annotation: Any) -> "Shape":
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin in (Union, UnionType, Annotated):
            return cls.of(arguments[0])
        if origin is tuple:
            item = cls.of(arguments[0]).item
            return cls(item, repeated=True) if arguments[-1] is ... else cls(item, count=len(arguments))
        return cls(annotation)

    @property
    def is_input(self) -> bool:
        return self.item is Input


def describe_invalid(error: ValidationError) -> str:
    first = error.errors()[0]
    option = next((str(part) for part in first["loc"]), "")
    if first["type"] == "extra_forbidden":
        return f"There is no option called {option}."
    if first["type"] == "missing":
        return f"The option {'.'.join(map(str, first['loc']))} is required."
    message = first["msg"].removeprefix("Value error, ").replace("Tuple should", "There should")
    message = message.replace("There should have", "There should be").replace(" after validation", "")
    return (f"{option.replace('_', '-')}: " if option else "") + message.removesuffix(".") + "."
