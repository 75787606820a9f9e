"""Every command that the docs and the help show is run."""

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
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL)
    return re.findall(r"^\$ ((?:.*\\\n)*.*)", "".join(blocks), re.MULTILINE)


def run_in_a_copy(space, commands):
    shutil.copytree(SAMPLES, space.root / SAMPLES.name)
    environment = {**os.environ, "PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands:
        done = subprocess.run(
            ["bash", "-c", command], cwd=space.root, env=environment, input="", capture_output=True, text=True
        )
        stated = re.search(r"# exits (\d+)$", command)
        assert done.returncode == (int(stated[1]) if stated else 0), f"{command}\n{done.stderr}"


@pytest.mark.parametrize("page", list(filter(shown_commands, PAGES)), ids=lambda page: page.name)
def test_a_pages_commands_exit_as_it_says(space, page):
    run_in_a_copy(space, shown_commands(page))


def shown_programs(page):
    """The blocks of Python that use behavsel itself."""
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [block for block in blocks if "from behavsel_cli" in block]


@pytest.mark.parametrize("page", list(filter(shown_programs, PAGES)), ids=lambda page: page.name)
def test_a_pages_python_runs(space, page):
    run_in_a_copy(space, [f"{sys.executable} -c {shlex.quote(block)}" for block in shown_programs(page)])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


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
