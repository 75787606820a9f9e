"""Runs that release 0.1.0 saved in `.behavsel` continue."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import SAMPLES

STORED = Path(__file__).with_name("stored") / "saved_runs"


@pytest.mark.parametrize("made_here", [True, False])
def test_select_and_show_continue_with_its_options(space, made_here):
    shutil.copytree(SAMPLES, space.root / SAMPLES.name)
    marker = space.write(".behavsel/.gitignore", "*\n").stat()
    seal = {"seal": f"{marker.st_ino}:{marker.st_ctime_ns}"} if made_here else {}
    for path in STORED.iterdir():
        space.write(f".behavsel/{path.name}", json.dumps(json.loads(path.read_text()) | seal))
    assert space.json("show", 2)["first_pick"]["index"] == 0
    document = space.json("select", "--budget", 2)
    assert (document["selected"], document["generated"]) == ([0, 2], 3)
