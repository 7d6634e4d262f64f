"""The manual covers every command, option and setting, and its links lead somewhere."""

import posixpath
import re

import pytest
from manual.pages import FENCE, PAGES, ROOT
from typer.main import get_command

from factloom.cli.main import app
from factloom.settings import Settings, load_settings

MANUAL = "\n".join(text for page, text in PAGES.items() if page != "docs/measurements.md")
LINKS = [
    (page, posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page, anchor)
    for page, text in PAGES.items()
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text)
]


def commands(group, above=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield above + name, command


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", (ROOT / page).read_text(encoding="utf-8")))
    return {re.sub(r"\]\(.*\)|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_command_is_listed():
    assert [name for name, _ in commands(get_command(app)) if f"`{name}`" not in PAGES["docs/commands.md"]] == []


def test_the_manual_has_every_option_and_no_other():
    root = get_command(app)
    parameters = [one for command in [root, *dict(commands(root)).values()] for one in command.params]
    options = [{*one.opts, *one.secondary_opts} for one in parameters if one.opts[0].startswith("--")]
    ours = MANUAL.replace(PAGES["docs/trustgraph.md"], "")
    written = set(re.findall(r"(?<=[\s`\[\"])--?[a-z][a-z-]*", ours))
    assert [names for names in options if not names & written] == []
    assert {name for name in written if name.startswith("--")}.difference(*options) == {"--help"}


@pytest.mark.parametrize("name", Settings.model_fields)
def test_a_setting_is_described_once_with_its_default(name):
    assert f"`{name}`" in PAGES["docs/settings.md"]
    tables = re.findall(r"(?m)^\| Setting \| Default \| Meaning \|\n((?:\|.*\n)+)", MANUAL)
    rows = [line.split(" | ") for table in tables for line in table.splitlines()]
    [shown] = [row[1] for row in rows if f"`{name}`" in row[0]]
    if isinstance(default := Settings.model_fields[name].default, str | int | float) and default != "":
        assert re.sub("[`,]", "", shown).lower() == str(default).lower()


def test_links_lead_to_files_and_headings():
    assert [link for link in LINKS if not (ROOT / link[1]).exists()] == []
    assert [link for link in LINKS if link[2] and link[2] not in anchors(link[1])] == []


def test_the_readme_lists_every_page():
    assert PAGES.keys() - {target for page, target, _ in LINKS if page == "README.md"} <= {"README.md"}


@pytest.mark.parametrize("template", sorted((ROOT / "deploy").glob("*.toml")), ids=lambda path: path.name)
def test_a_template_of_settings_is_valid_with_its_examples_switched_on(template, tmp_path):
    (tmp_path / "factloom.toml").write_text(re.sub(r"(?m)^# (?=\w+ = )", "", template.read_text()))
    assert load_settings(tmp_path, "default", {}).llm_model == "qwen3:8b"
