"""The blob-counting demo, under the default sandbox."""

import runpy

import pytest
from conftest import SAMPLES

io = pytest.importorskip("skimage.io")
BLOBS = SAMPLES / "blobs"


def test_the_image_is_the_one_that_the_demo_draws():
    drawn = runpy.run_path(BLOBS / "make_image.py")["draw"]()
    assert abs(io.imread(BLOBS / "data/blobs.png").astype(int) - drawn).max() <= 1


def test_the_precise_task_converges(space):
    document = space.json("consistency", BLOBS / "precise", "--data", BLOBS / "data")
    assert [(len(cluster["members"]), cluster["result"]) for cluster in document["clusters"]] == [(9, "21")]
    assert document["runs"][4]["history"] == ["error:FileNotFoundError", "'21 blobs'", "21"]


def test_the_vague_task_scatters(space):
    document = space.json("consistency", BLOBS / "vague", "--data", BLOBS / "data")
    assert document["kinds"]["error"] == 0
    assert document["at_least_wrong"] >= 6
