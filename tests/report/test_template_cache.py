import jinja2
import pytest

from mtwhy.report import template_cache


@pytest.fixture
def render(tmp_path, monkeypatch):
    monkeypatch.setattr(template_cache, "cache_folder", lambda name: tmp_path)

    def render(source):
        loader, cache = jinja2.DictLoader({"page": source}), template_cache.TemplateCache()
        return jinja2.Environment(loader=loader, bytecode_cache=cache).get_template("page").render()

    return render


def test_a_template_is_compiled_once(render, monkeypatch):
    assert render("{{ 1 + 1 }}") == "2"
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert render("{{ 1 + 1 }}") == "2"


def test_a_changed_template_is_compiled_again(render):
    assert [render("old"), render("new")] == ["old", "new"]


@pytest.mark.parametrize("damage", [b"", b"\0" * 100, b"\xe3\0\0"])
def test_a_damaged_file_is_replaced(render, tmp_path, damage):
    render("text")
    [file] = tmp_path.iterdir()
    file.write_bytes(damage)
    assert render("text") == "text"
    assert file.read_bytes() != damage
