"""Tests drive the installed command in a folder of their own."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from behavsel_cli import Behavsel

COMMAND = Path(sys.executable).with_name("behavsel")
SAMPLES = Path(__file__).parent.parent / "sample_candidates"


class Workspace:
    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return path

    def candidates(self, *sources, inputs=None, folder="cands"):
        """Write `solution_N.py` files, and `inputs.yaml` from its text. Returns the folder's name."""
        for index, source in enumerate(sources):
            self.write(f"{folder}/solution_{index}.py", source)
        if inputs is not None:
            self.write(f"{folder}/inputs.yaml", inputs)
        return folder

    def run(self, *words, code=0, env=None, stdin="", timeout=120):
        """Run behavsel. Whatever happens, the exit code is `code` (None: any) and no traceback shows."""
        done = subprocess.run(
            [COMMAND, *map(str, words)],
            cwd=self.root,
            env={**os.environ, "COLUMNS": "80", **(env or {})},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert code in (None, done.returncode), done.stdout + done.stderr
        assert "behavsel_cli/" not in done.stderr, done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def clusters(self, *words, **options):
        return [cluster["members"] for cluster in self.json("cluster", *words, **options)["clusters"]]

    def signatures(self, *words, **options):
        """Each candidate's outputs, by index."""
        clusters = self.json("cluster", *words, **options)["clusters"]
        return {index: cluster["signature"] for cluster in clusters for index in cluster["members"]}


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def behavsel(request):
    """With the `SETTINGS` of the test's module, if it has any."""
    with Behavsel(**getattr(request.module, "SETTINGS", {})) as shared:
        yield shared
