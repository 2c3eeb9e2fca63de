"""What every HTML report shares: the shell, styles, charts and ways of writing numbers."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from mtwhy.report import charts
from mtwhy.report.errors import marked, shortened
from mtwhy.report.template_cache import TemplateCache


def render_page(template: str, *, scripts: Sequence[str] = (), data: Any = None, **context: Any) -> str:
    """One self-contained page from a template that extends page.html. Its scripts find `data` as `DATA`."""
    style = _static("page.css")
    script = "\n".join(_static(name) for name in ("page.js", *scripts))
    # Only this very style and script may run, and nothing may be fetched.
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    return page.render(
        context,
        style=Markup(style),
        script=Markup(script),
        policy=policy,
        data=Markup(script_json(data).decode()),
    )


def script_json(value: Any) -> bytes:
    """JSON that cannot end the script element around it. Unlike Jinja's, it keeps non-ASCII text compact."""
    return msgspec.json.encode(value).replace(b"<", rb"\u003c")


def number(value: float, decimals: int = 2) -> str:
    return f"{value:z,.{decimals}f}".replace("-", "−")


def signed(value: float, decimals: int = 2) -> str:
    return ("+" if round(value, decimals) > 0 else "") + number(value, decimals)


def probability(value: float | None) -> str:
    if value is None:
        return ""
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def sentence(label: str) -> str:
    """A label with a capital first letter and the rest untouched."""
    return label[:1].upper() + label[1:]


def with_code(advice: str) -> Markup:
    """Sets the commands, which advice has between backticks, as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(advice))))


def tone(change: float, higher_is_better: bool, reliable: bool) -> str:
    """The classes of a change: good or bad whatever its sign, and neither unless it is reliable."""
    if not reliable:
        return "unsure"
    return "sure good" if (change > 0) == higher_is_better else "sure bad"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("mtwhy.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=TemplateCache(),
        optimized=False,  # folding constants takes longer than the one rendering that it would speed up
    )
    environment.filters.update(
        {
            f.__name__: f
            for f in (number, signed, probability, counted, sentence, with_code, marked, shortened)
        }
    )
    environment.globals.update(charts=charts, tone=tone)
    return environment


def _static(name: str) -> str:
    return (files("mtwhy.report") / "static" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
