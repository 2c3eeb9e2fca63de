"""The Python API as `help()`, editors and `import` show it."""

import inspect
import pydoc
import subprocess
import sys

import pytest

import mtwhy
from mtwhy.jobs import find_job
from mtwhy.specs.catalog import JOBS
from mtwhy.specs.help import option_help


@pytest.mark.parametrize("kind", JOBS.values(), ids=JOBS)
def test_each_job_shows_its_options_and_exports_its_result(kind):
    function = getattr(mtwhy, kind.name.replace(" ", "_"))
    signature, shown = inspect.signature(function), " ".join(pydoc.render_doc(function).split())
    outputs = [output.option for output in kind.outputs]
    assert signature.parameters.keys() >= {*kind.spec.model_fields, *outputs, "server", "threads", "progress"}
    for name, help in option_help(kind.spec).items():
        assert f"{name}: {help.split()[0]}" in shown
    result = find_job(kind.name).result
    assert getattr(mtwhy, signature.return_annotation) is result
    assert {function.__name__, result.__name__} < set(mtwhy.__all__) & set(dir(mtwhy))


def test_a_signature_has_the_spec_s_defaults_and_the_caller_s_types():
    parameters = inspect.signature(mtwhy.entities_mask).parameters
    assert str(parameters["recognise"]) == "recognise: Literal['people', 'all', 'none'] = 'people'"
    assert str(parameters["glossary"]) == "glossary: Text | None = None"


def test_an_unknown_name_is_an_attribute_error():
    assert not any(hasattr(mtwhy, name) for name in ("scorre", "__wrapped__", "a.b"))


def test_importing_loads_no_numerical_library():
    program = "import sys; from mtwhy import *; assert score and Scores and 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
