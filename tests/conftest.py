import importlib.util
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # as the command does: tests share the cores

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def require(found, what):
    """Skip without something that a fresh clone lacks, except in CI, where everything must run."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def data():
    require(REFERENCE_DATA.is_dir(), "the evaluation data in ../shared/data")
    return REFERENCE_DATA


@pytest.fixture(scope="module")
def browser():
    chromium = require(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture(autouse=True)
def empty_store(tmp_path_factory, monkeypatch):
    store = tmp_path_factory.mktemp("store")
    monkeypatch.setenv("MTWHY_STORE", str(store))
    monkeypatch.delenv("MTWHY_SERVER", raising=False)
    return store


@pytest.fixture(scope="session")
def spacy_models():
    names = ("spacy", "en_core_web_sm", "de_core_news_sm", "es_core_news_md")
    require(all(map(importlib.util.find_spec, names)), f"spaCy with the models {', '.join(names[1:])}")


@pytest.fixture(scope="session")
def neural():
    require(all(map(importlib.util.find_spec, ("torch", "transformers"))), "the extra neural")


@pytest.fixture(scope="session")
def hub_model(neural):
    """Skips if a model of the Hugging Face hub is out of reach. Gives back its name."""
    from mtwhy.errors import InputError
    from mtwhy.neural.models import find_model

    def reachable(name):
        try:
            find_model(name)
        except InputError as error:
            require(None, f"the model {name}: {error}")
        return name

    return reachable


@pytest.fixture(scope="session")
def toy_encoder(neural, tmp_path_factory):
    """The folder of a tiny BERT that knows the made-up languages of tests/neural/toy.py."""
    from tests.neural.toy import write_encoder

    return str(write_encoder(tmp_path_factory.mktemp("toy")))


@pytest.fixture(autouse=True)
def japanese_tokeniser(request):
    parameters = request.node.callspec.params.values() if hasattr(request.node, "callspec") else ()
    if any(isinstance(value, str) and value == "ja-mecab" for value in parameters):
        require(importlib.util.find_spec("MeCab"), "MeCab")
