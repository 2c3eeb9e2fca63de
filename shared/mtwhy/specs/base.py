"""What every job's options are built from."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from mtwhy.specs.help import option_help

MAX_FILE_BYTES = 2**30
MAX_FOLDER_BYTES = 2**34
"""Above the size of any model that mtwhy trains."""


class Spec(BaseModel):
    """The one statement of some options: names, defaults, limits and help (each field's docstring)."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: Any) -> Any:
        schema, help = handler(core_schema), option_help(cls)
        for name, field in handler.resolve_ref_schema(schema)["properties"].items():
            field |= {"description": help[name]} if help[name] else {}
        return schema

    def narrowed(self, part: type["Part"]) -> "Part":
        """Only the options of one of this spec's base classes."""
        return part.model_validate({name: getattr(self, name) for name in part.model_fields})

    def inputs(self) -> list["Input"]:
        values = [item for _, value in self for item in (value if isinstance(value, tuple) else [value])]
        return [value for value in values if isinstance(value, Input)]

    def outside_models(self) -> set[str]:
        """The models or data sets that these options would fetch or load by name.

        A server refuses those that its operator has not listed.
        """
        return set()


Part = TypeVar("Part", bound=Spec)


@dataclass(frozen=True)
class Flags:
    """Further command-line spellings of an option: `Annotated[int, Flags("-n")]`."""

    names: str


@dataclass(frozen=True)
class Positional:
    """Marks an option that the command line takes without a flag."""


@dataclass(frozen=True)
class Nameable:
    """Marks files that can be given as `NAME=FILE`."""


@dataclass(frozen=True)
class Numeric:
    """Marks a file of one number for each segment, which Python can give as a list of numbers."""


@dataclass(frozen=True)
class TrainedBy:
    """Says which job makes the model that an option takes."""

    job: str


@dataclass(frozen=True)
class Tunable:
    """Marks a number that `tune` may change, and the range that it searches. Whole numbers are enumerated."""

    low: float
    high: float
    logarithmic: bool = False


class Input(Spec):
    """A file's content, by hash. Paths, lists of strings and uploads all become this."""

    file: Annotated[str, Field(min_length=1, max_length=1000)]
    """What messages call the file. Its ending tells its format; it is never opened by this name."""
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    """The hash under which the content is stored."""
    label: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """The name to show in results, if not the file's stem."""
    part: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """Which column, system or language to take from a file that has several."""

    @property
    def name(self) -> str:
        return self.label or PurePath(self.file.removesuffix(".gz")).stem


class Stream(Input):
    """A file that may be larger than memory, such as a phrase table. It is only ever read as it goes by."""


class Folder(Input):
    """A folder's files, such as a model's, packed as one input."""
