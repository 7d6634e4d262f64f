"""The manual covers every command and setting, its links lead somewhere, and its whole programs run."""

import re
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

import factloom
from factloom.cli.main import app
from factloom.settings import Settings, load_settings

ROOT = Path(__file__).parent.parent
FRONT = [ROOT / "README.md", ROOT / "CONTRIBUTING.md"]
PAGES = {path: path.read_text(encoding="utf-8") for path in [*FRONT, *sorted(ROOT.glob("docs/*.md"))]}
PROGRAMS = {
    f"{path.name}-{number}": code
    for path, text in PAGES.items()
    for number, code in enumerate(re.findall(r"```python\n(import factloom\n.*?)```", text, re.DOTALL))
}


def commands(group):
    for name, command in group.commands.items():
        yield from [f"{name} {inner}" for inner in getattr(command, "commands", ())] or [name]


def test_every_command_and_setting_is_documented():
    wanted = {"commands.md": commands(get_command(app)), "settings.md": Settings.model_fields}
    assert [
        name for page, names in wanted.items() for name in names if f"`{name}`" not in PAGES[ROOT / "docs" / page]
    ] == []


def test_links_lead_to_files():
    links = [(path, link) for path, text in PAGES.items() for link in re.findall(r"\]\(([\w./-]+\.md)[#)]", text)]
    assert [(path.name, link) for path, link in links if not (path.parent / link).is_file()] == []
    assert {ROOT / link for path, link in links if path.name == "README.md"} == PAGES.keys() - {ROOT / "README.md"}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_in_the_manual_runs(name, tmp_path, monkeypatch):
    shutil.copy(Path(factloom.__file__).parent / "demo" / "ferries.ttl", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "assert" in PROGRAMS[name]
    exec(PROGRAMS[name], {})


@pytest.mark.parametrize("template", sorted((ROOT / "deploy").glob("*.toml")), ids=lambda path: path.name)
def test_a_template_of_settings_is_valid_with_its_examples_switched_on(template, tmp_path):
    (tmp_path / "factloom.toml").write_text(re.sub(r"(?m)^# (?=\w+ = )", "", template.read_text()))
    assert load_settings(tmp_path, "default", {}).llm_model == "qwen3:8b"
