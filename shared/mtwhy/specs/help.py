"""Each option's help, which is the docstring under its field.

pydantic can read those as it builds a class, but would then parse the source on every start.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise

from pydantic import BaseModel


def option_help(spec: type[BaseModel]) -> dict[str, str]:
    found = dict.fromkeys(spec.model_fields, "")
    for base in reversed(spec.__mro__[: spec.__mro__.index(BaseModel)]):
        found |= _field_docstrings(base.__module__).get(base.__name__, {})
    return found


@cache
def _field_docstrings(module: str) -> dict[str, dict[str, str]]:
    """By class, then field."""
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: _under_fields(node) for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}


def _under_fields(node: ast.ClassDef) -> dict[str, str]:
    found = {}
    for pair in pairwise(node.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found
