"""The manual hangs together: its links lead somewhere, and its lists are the app's own."""

import importlib
import pkgutil
import re
import runpy

import pytest

import tui_nn
from tests.app.test_keymap_rule import every_class
from tests.support.helpers import ROOT, needs_torch

PAGES = sorted((ROOT / "docs").rglob("*.md"))
GENERATOR = runpy.run_path(str(ROOT / "docs/reference/generate.py"))


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("*.md"))], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / (path or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def test_the_readme_names_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_source_names_only_pages_that_exist():
    for module in (ROOT / "tui_nn").rglob("*.py"):
        for page in re.findall(r"docs/\S+\.md", module.read_text()):
            assert (ROOT / page).exists()


@needs_torch
def test_the_generated_pages_are_up_to_date():
    for name, text in GENERATOR["pages"]().items():
        assert (ROOT / "docs/reference" / name).read_text() == text, "Run generate.py again."


def test_the_page_of_keys_has_every_command():
    for module in pkgutil.walk_packages(tui_nn.__path__, "tui_nn."):
        if not module.name.endswith(("__main__", "pytorch")):
            importlib.import_module(module.name)
    page = (ROOT / "docs/reference/keys.md").read_text()
    titles = {declared.title for kind in every_class() for declared in kind.declarations}
    assert [title for title in titles if title.rstrip(".") not in page] == []
