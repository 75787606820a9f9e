"""Every command that the docs and the help show is run, and must print what they show."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import COMMAND, SAMPLES

from behavsel_cli.cli.app import COMMANDS
from behavsel_cli.version import __version__

ROOT = SAMPLES.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def shown_commands(page):
    """Each with the output that is shown below it."""
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)


def missing_lines(shown, printed):
    """Spacing, wrapping and a table's rules depend on the terminal. `…` stands for anything."""

    def words(text):
        return " ".join(text.replace("─", " ").split())

    def pattern(line):
        return ".*".join(map(re.escape, words(line).split("…")))

    return [line for line in shown.splitlines() if not re.search(pattern(line), words(printed))]


def run_in_a_copy(space, commands):
    shutil.copytree(SAMPLES, space.root / SAMPLES.name)
    environment = {**os.environ, "PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in commands:
        done = subprocess.run(
            ["bash", "-c", command], cwd=space.root, env=environment, input="", capture_output=True, text=True
        )
        stated = re.search(r"# exits (\d+)$", command)
        assert done.returncode == (int(stated[1]) if stated else 0), f"{command}\n{done.stderr}"
        assert missing_lines(shown, done.stderr + done.stdout) == [], done.stderr + done.stdout


@pytest.mark.parametrize("page", list(filter(shown_commands, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_do_as_it_says(space, page):
    run_in_a_copy(space, shown_commands(page))


def shown_programs(page):
    """The blocks of Python that use behavsel itself."""
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [block for block in blocks if "from behavsel_cli" in block]


@pytest.mark.parametrize("page", list(filter(shown_programs, PAGES)), ids=lambda page: page.name)
def test_a_pages_python_runs(space, page):
    run_in_a_copy(
        space, [(f"{sys.executable} -c {shlex.quote(block)}", "") for block in shown_programs(page)]
    )


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not target.exists() or not anchor:
        return target.exists()
    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", page.read_text())
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(space, name):
    assert f"behavsel {name}" in " ".join(space.run(name, "--help").stdout.partition("Example:")[2].split())


def test_version(space):
    assert space.run("--version").stdout == f"behavsel {__version__}\n"


@pytest.mark.parametrize(
    ("typed", "offered"), [("behavsel sel", "select"), ("behavsel select --bud", "--budget")]
)
def test_the_shell_can_complete(space, typed, offered):
    words = {"_BEHAVSEL_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert space.run(env=words).stdout.split() == [offered]
