"""The web page. Its form follows from the specs, so a new job needs nothing here."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal, get_args, get_origin

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic.fields import FieldInfo
from starlette.responses import HTMLResponse

from mtwhy.specs.base import Flags, Folder, Positional, TrainedBy
from mtwhy.specs.catalog import JOBS
from mtwhy.specs.help import option_help
from mtwhy.specs.kinds import JobKind, Shape

ControlType = Literal["file", "model", "flag", "choice", "number", "text"]

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)


@dataclass(frozen=True, kw_only=True)
class Control:
    """One option on the form."""

    name: str
    help: str
    type: ControlType
    shape: Shape
    required: bool
    default: str
    """As the user would type it. Empty for none, and for a flag that is off."""
    choices: tuple[str, ...]
    prominent: bool
    flags: tuple[str, ...]
    """What messages call it."""
    trained_by: str | None
    """For a model, the job that makes one."""


def jobs_page(has_token: bool) -> HTMLResponse:
    return _response(200, *_jobs_page(has_token))


def sign_in_page() -> HTMLResponse:
    return _response(401, *_render("sign_in", ["sign_in"]))


def failure_page(code: int, message: str) -> HTMLResponse:
    return _response(code, *_render("failure", [], message=message))


def _response(code: int, html: str, policy: str) -> HTMLResponse:
    return HTMLResponse(html, code, {"Content-Security-Policy": policy})


@cache
def _jobs_page(has_token: bool) -> tuple[str, str]:
    forms = [(kind, _controls(kind)) for kind in JOBS.values()]
    trainers = {control.trained_by for _, controls in forms for control in controls if control.trained_by}
    scripts = ["common", "list", "files", "form"]
    return _render("jobs", scripts, forms=forms, trainers=sorted(trainers), has_token=has_token)


def _render(name: str, scripts: Sequence[str], **context: Any) -> tuple[str, str]:
    """The page in one piece, since before signing in a browser can fetch nothing else; and its policy."""
    static = files(__package__) / "static"
    shared = (files("mtwhy.report") / "static" / "page.css").read_text("utf-8")
    style = shared + (static / "service.css").read_text("utf-8")
    script = "\n".join((static / f"{part}.js").read_text("utf-8") for part in scripts)
    html = _TEMPLATES.get_template(f"{name}.html").render(context, style=Markup(style), script=Markup(script))
    return html, (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _controls(kind: JobKind) -> list[Control]:
    """The job's main files first, then the options that most users set, then the other files."""
    switches = {output.switch for output in kind.outputs}
    help = option_help(kind.spec)
    controls = [
        _control(name, field, help[name], name in switches) for name, field in kind.spec.model_fields.items()
    ]
    main = {
        name
        for name, field in kind.spec.model_fields.items()
        if field.is_required() or any(isinstance(mark, Positional) for mark in field.metadata)
    }
    return sorted(
        controls,
        key=lambda control: (control.name not in main, len(control.flags) < 2, not control.shape.is_input),
    )


def _control(name: str, field: FieldInfo, help: str, is_switch: bool) -> Control:
    shape = Shape.of(field.annotation)
    choices = tuple(map(str, get_args(shape.item))) if get_origin(shape.item) is Literal else ()
    types: dict[object, ControlType] = {Folder: "model", bool: "flag", int: "number", float: "number"}
    # The options with a short flag on the command line are those that most users set.
    short_flags = [flag for mark in field.metadata if isinstance(mark, Flags) for flag in mark.names.split()]
    return Control(
        name=name,
        help=help,
        type=types.get(shape.item, "file" if shape.is_input else "choice" if choices else "text"),
        shape=shape,
        required=field.is_required(),
        default=_default_text(field),
        choices=choices,
        # Any file can be one that the job needs, given the others.
        prominent=field.is_required() or is_switch or bool(short_flags) or shape.is_input,
        flags=("--" + name.replace("_", "-"), *short_flags),
        trained_by=next((mark.job for mark in field.metadata if isinstance(mark, TrainedBy)), None),
    )


def _default_text(field: FieldInfo) -> str:
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    if default is None or default is False:
        return ""
    return ",".join(map(str, default)) if isinstance(default, tuple) else str(default)
