"""The manual's commands work, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from recaudit.cli.main import main
from recaudit.pages.main import SCREENS

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def commands(page):
    """Each command's arguments, the file that its output goes to, and its exit code."""
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(line.removeprefix("uv run "), comments=True)
            if words[:1] == ["recaudit"]:
                end = words.index(">") if ">" in words else len(words)
                yield words[1:end], words[end + 1 :], int("# exits 1" in line)


@every_page
def test_every_command_has_the_flags_that_it_is_shown_with(page):
    for arguments, _, _ in commands(page):
        command = main
        while isinstance(command, click.Group):
            name, *arguments = arguments or ["serve"]
            command = command.commands[name]
        # This raises on an unknown flag. What it returns as left over are words that the command does not take.
        assert command.make_parser(click.Context(command)).parse_args(arguments)[1] == []


@pytest.mark.slow
@every_page
def test_the_commands_that_need_no_file_of_the_readers_run(page, example_store, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(example_store.path, store.path)
    for arguments, output, code in commands(page):
        if page.name == "tutorial.md" or any(word.startswith("Simulated ") for word in arguments):
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == code, (arguments, result.stderr)
            for name in output:
                Path(name).write_text(result.stdout, encoding="utf-8")
    if page.name == "tutorial.md":
        assert Path("chicago.pdf").read_bytes().startswith(b"%PDF")
        assert store.audits()[-1].simulated


@every_page
def test_links_lead_to_a_page_and_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_every_screen_and_page_is_listed():
    screens, index = (
        (ROOT / name).read_text(encoding="utf-8") for name in ("docs/dashboard.md", "docs/README.md")
    )
    assert [screen.path for screen in SCREENS if f"`/{screen.path}`" not in screens] == []
    pages = [page.name for page in PAGES if page.name != "README.md"]
    assert [name for name in pages if f"]({name})" not in index] == []
    assert "](docs/README.md)" in PAGES[0].read_text(encoding="utf-8")
