"""The manual's links lead somewhere, and what it says of the release is so."""

import re
import tomllib
from pathlib import Path

import pytest

from recado_core.storage import formats

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")])


def prose(page):
    return re.sub(r"(?s)```.*?```|`[^`\n]*\]\([^`\n]*`", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/(\w+\.md)", (ROOT / "README.md").read_text()))
    assert {page.name for page in ROOT.glob("docs/*.md")} - linked == set()


def test_the_manual_names_the_present_format():
    assert f"has format {formats.CURRENT}." in (ROOT / "docs/deployment.md").read_text()


def test_the_changelog_begins_with_this_release():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert re.search(r"(?m)^## (.+)", (ROOT / "CHANGELOG.md").read_text())[1] == version
