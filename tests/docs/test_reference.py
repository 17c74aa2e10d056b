"""The reference pages list what there is, and their links lead somewhere."""

import inspect
import json
import re
from importlib import metadata
from urllib.parse import unquote, urlsplit

import pytest

import actionvote
from actionvote.cli.app import run
from tests.docs import cli_page
from tests.docs.pages import PAGES, ROOT, links, read, sections


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    broken = []
    for link in links(page):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = (ROOT / page).parent / unquote(address.path) if address.path else ROOT / page
        if not target.exists() or (address.fragment and address.fragment not in sections(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {urlsplit(link).path for link in links("README.md")}
    assert [page for page in PAGES if page.startswith("docs/") and page not in linked] == []


def test_the_commands_are_as_the_program_has_them():
    assert read(cli_page.PAGE) == cli_page.rewritten(), "run python -m tests.docs.cli_page"


def test_the_environment_variables_are_listed():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    listed = sections("docs/cli.md")["environment-variables"]
    used, found = (set(re.findall(r"ACTIONVOTE_\w+", text)) for text in (source, listed))
    assert found == used


@pytest.mark.parametrize(
    ("command", "within", "place"),
    [
        ("predict gym.model clip.mp4 --boxes", None, "cli.md#predict---json"),
        ("info gym.model", None, "cli.md#info---json"),
        ("detect gym.model monday.mp4 --boxes", None, "outputs.md#json-lines"),
        ("evaluate clips", None, "evaluation.md#figures"),
        ("evaluate labels.csv --events", "events", "detect.md#scoring-detection"),
    ],
)
@pytest.mark.usefixtures("stocked")
def test_the_json_keys_are_listed(command, within, place, capsys):
    assert run([*command.split(), "--json"]) == 0
    record = json.loads(capsys.readouterr().out.splitlines()[0])
    page, anchor = place.split("#")
    rows = [row for row in sections(f"docs/{page}")[anchor].splitlines() if row.startswith("| `")]
    listed = {key for row in rows for key in re.findall(r"`(\w+)`", row.split("|")[1])}
    assert listed == set(record[within] if within else record)


def test_the_api_page_names_all_that_is_public():
    members = inspect.getmembers(actionvote.ActionRecognizer)
    public = [*actionvote.__all__, *(name for name, _ in members if not name.startswith("_"))]
    named = re.findall(r"`(\w+)[`(]", read("docs/api.md"))
    assert set(public) - set(named) == set()


def test_the_citation_has_the_package_s_version():
    assert f"\nversion: {metadata.version('actionvote')}\n" in read("CITATION.cff")
