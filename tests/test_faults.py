"""Kills, closed pipes and scarce resources. Only processes that descend from the test's own are touched."""

import json
import os
import resource
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from conftest import COMMAND, SAMPLES

NAPPERS = [
    f"import time\nn = {n}\ndef f(x):\n    time.sleep(0.02)\n    return x * {n % 3}\n" for n in range(24)
]
CLUSTERS = [list(range(start, 24, 3)) for start in range(3)]


def children_of(parent):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            found += [int(status.parent.name)] * (
                int(status.read_text().rpartition(")")[2].split()[1]) == parent
            )
    return found


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def start(space, *words, **options):
    temporary = space.root / "tmp"
    temporary.mkdir(exist_ok=True)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    environment = {**os.environ, "TMPDIR": str(temporary)}
    return subprocess.Popen(
        [COMMAND, *map(str, words)], cwd=space.root, env=environment, text=True, **streams
    )


def server_and_child(process):
    return eventually(
        lambda: [(server, child) for server in children_of(process.pid) for child in children_of(server)]
    )[0]


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, -15), (signal.SIGKILL, -9)]
)
def test_ending_behavsel_leaves_no_process_or_file(space, number, code):
    stubborn = "import signal, time\nfor n in (1, 2, 15): signal.signal(n, signal.SIG_IGN)\ndef f(x):\n    time.sleep(25)\n"
    folder = space.candidates(stubborn, stubborn + "    return 1\n", inputs="[1]")
    process = start(space, "select", folder, "--timeout", 30, "--output", "picks")
    family = [*server_and_child(process), *children_of(process.pid)]
    process.send_signal(number)
    assert "Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == code
    eventually(lambda: not any(map(is_running, family)) and not os.listdir(space.root / "tmp"))
    assert not (space.root / "picks").exists()


@pytest.mark.parametrize("victim", [0, 1], ids=["server", "child"])
@pytest.mark.parametrize("seed", range(2))
def test_a_killed_server_or_child_changes_no_cluster(space, victim, seed):
    process = start(space, "cluster", space.candidates(*NAPPERS, inputs="[1, 2, 3]"), "--json", "--jobs", 2)
    server_and_child(process)
    time.sleep(Random(seed).random() / 4)
    with suppress(ProcessLookupError):
        os.kill(server_and_child(process)[victim], signal.SIGKILL)
    document = json.loads(process.communicate(timeout=60)[0])
    assert [cluster["members"] for cluster in document["clusters"]] == CLUSTERS
    assert not os.listdir(space.root / "tmp")


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_closed_pipe_ends_it_quietly(space, options):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(space, "cluster", SAMPLES, *options, stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == ("", 141)


def test_a_full_disk_is_a_clear_error(space):
    with open("/dev/full", "w") as full:
        process = start(space, "cluster", SAMPLES, "--json", stdout=full)
    assert (process.communicate()[1], process.returncode) == ("Error: No space left on device\n", 3)


def test_a_write_that_fails_leaves_the_old_file_whole(space):
    page = space.write("out/page.html", "old")
    process = start(
        space,
        "cluster",
        SAMPLES,
        "--html",
        page,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
    )
    assert "page.html: File too large" in process.communicate()[1]
    assert (process.returncode, page.read_text(), os.listdir(page.parent)) == (3, "old", ["page.html"])


@pytest.mark.parametrize("descriptors", [8, 14, 20, 32])
def test_few_descriptors_give_the_same_picks_or_a_clear_error(space, descriptors):
    limit = (descriptors, descriptors)
    process = start(
        space,
        "select",
        SAMPLES,
        "--budget",
        2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limit),
    )
    picks, complaint = process.communicate()
    assert picks == "0\n2\n" or (process.returncode == 3 and "Too many open files" in complaint)
    assert picks or descriptors < 32
    assert "Traceback" not in complaint


def test_a_folder_where_nothing_can_be_saved_still_gives_the_answer(space):
    space.write(".behavsel", "in the way")
    done = space.run("select", SAMPLES)
    assert (done.stdout, "not saved" in done.stderr) == ("0\n", True)


def test_runs_at_once_in_one_folder_do_not_disturb_each_other(space):
    folder = space.candidates(*NAPPERS, inputs="[1, 2]")
    for process in [start(space, "cluster", folder, "--json") for _ in range(4)]:
        assert [it["members"] for it in json.loads(process.communicate()[0])["clusters"]] == CLUSTERS
    assert space.run("select", "--budget", 3).stdout == "0\n1\n2\n"
