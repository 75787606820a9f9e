"""A batch on a real Dask scheduler with two worker processes, all on loopback."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from conftest import COMMAND, SAMPLES
from test_batch import BATCH, DOUBLE, picks, prepare
from test_batch_resume import SLOW_TASKS, children, midway, output, undisturbed, wait_until

distributed = pytest.importorskip("distributed")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def dask(folder, *words):
    command = [COMMAND.with_name("dask"), *words, *LOOPBACK]
    environment = {**os.environ, "TMPDIR": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def started(folder, workers):
    """The address, then the scheduler's process and the workers'."""
    announced = folder / "scheduler.json"
    with ExitStack() as stack:
        processes = [
            stack.enter_context(dask(folder, "scheduler", "--port", "0", "--scheduler-file", announced))
        ]
        wait_until(lambda: announced.exists() and announced.read_text().endswith("}"))
        address = json.loads(announced.read_text())["address"]
        for _ in range(workers):
            processes.append(
                stack.enter_context(dask(folder, "worker", address, "--nthreads", "1", "--no-nanny"))
            )
        with distributed.Client(address) as client:
            wait_until(lambda: len(client.nthreads()) == workers)
        yield address, *processes


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("cluster"), workers=2) as parts:
        yield parts


def test_folders_travel_to_the_workers_which_keep_no_servers_afterwards(space, cluster):
    address, _, *workers = cluster
    words = ("batch", SAMPLES / "batch" / "folders", "--examples", "examples.txt", "--output")
    space.run(*words, "here.jsonl")
    space.run(*words, "there.jsonl", "--scheduler", address)
    assert output(space, "there.jsonl") == output(space, "here.jsonl")
    assert [row["selected"] for row in picks(space, "there.jsonl").values()] == [[2], [1]]
    assert not any(children(worker.pid) for worker in workers)


def test_scores_are_the_local_ones(space, cluster):
    files = SAMPLES / "batch"
    words = ("score", files / "samples.jsonl", "--tasks", files / "tasks.jsonl", "--output")
    space.run(*words, "here.jsonl")
    assert space.json(*words, "there.jsonl", "--scheduler", cluster[0])["passed"] == 5
    assert output(space, "there.jsonl") == output(space, "here.jsonl")


def test_workers_use_the_sandbox(space, cluster):
    target = space.root / "escaped"
    prepare(space, a=[f"def f(x):\n    return open({str(target)!r}, 'w').write('x')\n"])
    assert space.json(*BATCH, "--scheduler", cluster[0])["outcomes"]["error"] == 2
    assert not target.exists()


def test_a_workers_refusal_stops_the_batch(space, cluster):
    prepare(space, a=[DOUBLE])
    done = space.run(*BATCH, "--scheduler", cluster[0], "--python", "no-such-python", code=2)
    assert "no such interpreter" in done.stderr


def test_the_picks_are_the_local_ones_when_a_worker_is_killed_midway(space, tmp_path_factory):
    prepare(space, **SLOW_TASKS)
    with (
        started(tmp_path_factory.mktemp("cluster"), workers=2) as (address, _, victim, _),
        midway(space, "--scheduler", address, lines=2) as process,
    ):
        victim.kill()
        assert output(space).count(b"\n") < len(SLOW_TASKS)
        errors = process.communicate(timeout=100)[1]
    assert process.returncode == 0, errors
    assert output(space) == undisturbed(space)


def test_a_batch_that_lost_its_scheduler_can_be_finished_locally(space, tmp_path_factory):
    prepare(space, **SLOW_TASKS)
    with (
        started(tmp_path_factory.mktemp("cluster"), workers=1) as (address, scheduler, _),
        midway(space, "--scheduler", address) as process,
    ):
        scheduler.kill()
        errors = process.communicate(timeout=100)[1]
    assert (process.returncode, "was lost" in errors, "Traceback" in errors) == (3, True, False), errors
    assert space.json(*BATCH, "--jobs", 4)["reused"] > 0


def test_an_address_where_nothing_listens_is_a_usage_error(space):
    prepare(space, a=[DOUBLE])
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        done = space.run(*BATCH, "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}", code=2)
    assert "can't connect" in done.stderr
    assert not (space.root / "picks.jsonl").exists()
