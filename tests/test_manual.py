"""Whatever points into the manual leads somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE_FOLDERS = ("benchmarks", "deploy", "detector", "firmware", "gateway", "simulators", "tests")
SOURCE_SUFFIXES = (".py", ".toml", ".yaml", ".sh", ".service", ".js", ".html")


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    links = re.findall(r"\]\((?!https?://)([^)]+)\)", prose(page))
    assert links
    assert not [link for link in links if not resolves(link, page)]


def test_every_page_named_in_the_source_exists():
    named = [
        (file, link)
        for folder in SOURCE_FOLDERS
        for file in (ROOT / folder).rglob("*")
        if file.suffix in SOURCE_SUFFIXES
        for link in re.findall(r"(?<![\w/])docs/[\w/.#-]*\w", file.read_text("utf-8"))
    ]
    assert named
    assert not [(file, link) for file, link in named if not resolves(link, ROOT / "README.md")]
