import re
import shlex
import shutil

import pytest

from stclib import catalogue
from stclib.settings import SETTING_NAMES
from stclib.views.method import method_markdown
from tests.made import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)
    assert found
    return found


@pytest.fixture
def beside_the_samples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "name", [page.relative_to(ROOT).as_posix() for page in PAGES if "```python" in page.read_text("utf-8")]
)
def test_the_python_examples_run(beside_the_samples, capsys, name):
    for code in blocks(name, "python"):
        exec(code, {})
        assert capsys.readouterr().out


def test_the_readmes_commands_run(beside_the_samples, run):
    for line in "".join(blocks("README.md", "console")).splitlines():
        assert run(*shlex.split(line.removeprefix("$ stclib"))).out


def test_the_method_page_is_the_dashboards():
    assert text_of("docs/method.md").endswith(method_markdown()), "run `make docs`"


def test_the_reference_names_every_setting_and_choice():
    names = [*SETTING_NAMES, *catalogue.SCHEMES, *catalogue.SELECTORS, *catalogue.CLASSIFIERS, *catalogue.PRESETS]
    assert [name for name in names if f"`{name}`" not in text_of("docs/reference.md")] == []


def test_links_lead_somewhere():
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", text_of(page))]
    assert links
    assert [link for link in links if not link.exists()] == []
