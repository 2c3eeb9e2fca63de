"""The web page. Its form follows from the specs, so a new job needs nothing here."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, get_args, get_origin

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic.fields import FieldInfo
from starlette.responses import HTMLResponse

from mtwhy.specs.base import Flags, Folder
from mtwhy.specs.catalog import JOBS
from mtwhy.specs.kinds import JobKind, Shape

ControlType = Literal["file", "model", "flag", "choice", "number", "text"]


@dataclass(frozen=True)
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


def jobs_page() -> HTMLResponse:
    return _response("jobs", 200)


def sign_in_page() -> HTMLResponse:
    return _response("sign_in", 401)


def _response(name: str, code: int) -> HTMLResponse:
    html, policy = _render(name)
    return HTMLResponse(html, code, {"Content-Security-Policy": policy})


@cache
def _render(name: str) -> tuple[str, str]:
    """The page in one piece, since before signing in a browser can fetch nothing else; and its policy."""
    static = files(__package__) / "static"
    shared = (files("mtwhy.report") / "static" / "page.css").read_text("utf-8")
    style = shared + (static / "service.css").read_text("utf-8")
    script = (static / f"{name}.js").read_text("utf-8")
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    html = templates.get_template(f"{name}.html").render(
        style=Markup(style), script=Markup(script), forms=[(kind, _controls(kind)) for kind in JOBS.values()]
    )
    return html, (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:; "
        "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _controls(kind: JobKind) -> list[Control]:
    """What is required first, then the other files."""
    switches = {output.switch for output in kind.outputs}
    controls = [_control(name, field, name in switches) for name, field in kind.spec.model_fields.items()]
    return sorted(controls, key=lambda control: (not control.required, not control.shape.is_input))


def _control(name: str, field: FieldInfo, is_switch: bool) -> Control:
    shape = Shape.of(field.annotation)
    choices = tuple(map(str, get_args(shape.item))) if get_origin(shape.item) is Literal else ()
    types: dict[object, ControlType] = {Folder: "model", bool: "flag", int: "number", float: "number"}
    # The options with a short flag on the command line are those that most users set.
    has_flag = any(isinstance(mark, Flags) for mark in field.metadata)
    return Control(
        name,
        field.description or "",
        types.get(shape.item, "file" if shape.is_input else "choice" if choices else "text"),
        shape,
        field.is_required(),
        _default_text(field),
        choices,
        field.is_required() or is_switch or has_flag or shape.item is Folder,
    )


def _default_text(field: FieldInfo) -> str:
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    if default is None or default is False:
        return ""
    return ",".join(map(str, default)) if isinstance(default, tuple) else str(default)
