"""A batch's output survives kills, full disks and mistakes."""

import gzip
import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from conftest import COMMAND
from test_batch import BATCH, DOUBLE, SQUARE, TWICE, picks, prepare

from behavsel_cli.features.batch.picking import BatchPlan, Pick
from behavsel_cli.features.many.journal import Journal
from behavsel_cli.features.many.records import Status

SLOW = "import time\ndef f(x):\n    time.sleep(0.1)\n    return x * 2\n"
# The slow program leads, so it is always waited for, and load cannot change a line's count of calls.
SLOW_TASKS = {f"t{number}": [SQUARE] * (number % 4) + [SLOW] * 4 + [TWICE] for number in range(10)}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def output(space, name="picks.jsonl"):
    return (space.root / name).read_bytes()


@contextmanager
def midway(space, *options, lines=1):
    """A batch that has written some lines and has more to do."""
    (space.root / "temp").mkdir(exist_ok=True)
    with subprocess.Popen(
        [COMMAND, *BATCH, *map(str, options)],
        cwd=space.root,
        env={**os.environ, "TMPDIR": str(space.root / "temp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            wait_until(lambda: (space.root / "picks.jsonl").exists() and output(space).count(b"\n") >= lines)
            yield process
        finally:
            process.kill()


def states():
    """Each process's state and parent."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = path.read_text().rpartition(")")[2].split()[:2]
            found[int(path.parent.name)] = state, int(parent)
    return found


def children(pid):
    return [child for child, (_, parent) in states().items() if parent == pid]


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def are_gone(pids):
    return all(state == "Z" for pid, (state, _) in states().items() if pid in pids)


def undisturbed(space):
    space.run(*BATCH[:-1], "whole.jsonl", "--jobs", 5)
    return output(space, "whole.jsonl")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_batch_leaves_nothing_behind_and_continues_to_the_same_file(space, stop):
    prepare(space, **SLOW_TASKS)
    with midway(space, "--jobs", 2) as process:
        family = descendants(process.pid)
        (os.kill if stop is signal.SIGKILL else os.killpg)(process.pid, stop)
        errors = process.communicate()[1]
    assert process.returncode == (-stop if stop is signal.SIGKILL else 130)
    assert "Traceback" not in errors
    assert len(family) >= 3
    wait_until(lambda: are_gone(family))
    assert not list((space.root / "temp").iterdir())
    assert 0 < space.json(*BATCH, "--jobs", 3)["reused"] < len(SLOW_TASKS)
    assert output(space) == undisturbed(space)


def test_a_killed_workers_task_is_run_again(space):
    prepare(space, **SLOW_TASKS)
    with midway(space, "--jobs", 2) as process:
        os.kill(children(process.pid)[0], signal.SIGKILL)
        errors = process.communicate()[1]
    assert process.returncode == 0
    assert "A worker died" in errors
    assert output(space) == undisturbed(space)


def test_a_second_batch_on_the_same_output_is_refused(space):
    prepare(space, **SLOW_TASKS)
    with midway(space, "--jobs", 1) as process:
        process.send_signal(signal.SIGSTOP)
        before = output(space)
        assert "another run is writing it" in space.run(*BATCH, "--overwrite", code=2).stderr
        assert output(space) == before


@pytest.mark.parametrize(
    ("sabotage", "message"),
    [("raise ZeroDivisionError", "ZeroDivisionError"), ("os._exit(9)", "3 workers died")],
)
def test_a_fault_of_ours_stops_no_other_task_and_is_not_reused(space, sabotage, message):
    prepare(space, a=[DOUBLE], b=[SQUARE, SQUARE], c=[DOUBLE])
    faulty = space.write(
        "faulty.py",
        f"""
        import os
        from behavsel_cli.cli.main import main
        from behavsel_cli.features.select import selecting

        def select(task, *rest, real=selecting.select, **options):
            if len(task.candidates) == 2:
                {sabotage}
            return real(task, *rest, **options)

        selecting.select = select
        main()
        """,
    )
    done = subprocess.run(
        [sys.executable, faulty, *BATCH, "--jobs", "1"], cwd=space.root, capture_output=True
    )
    assert done.returncode == 3
    assert [row["status"] for row in picks(space).values()] == ["ok", "fault", "ok"]
    assert message in picks(space)["b"]["message"]
    assert picks(space)["b"]["solution"] == SQUARE
    assert space.json(*BATCH)["reused"] == 2
    assert picks(space)["b"]["status"] == "ok"


def test_lines_from_other_options_are_neither_reused_nor_lost(space):
    prepare(space, a=[DOUBLE, TWICE, SQUARE])
    space.run(*BATCH)
    before = output(space)
    for options in (("--budget", 2), ("--seed", 1), ("--timeout", 1), ("--rtol", 0.5)):
        assert "--overwrite" in space.run(*BATCH, *options, code=2).stderr
    space.run(*BATCH, "--overwrite", "--python", "no-such-python", code=2)
    assert output(space) == before
    assert space.json(*BATCH, "--budget", 2, "--overwrite")["reused"] == 0
    assert picks(space)["a"]["selected"] == [0, 2]


@pytest.mark.parametrize(
    "changed", [[SQUARE, DOUBLE, TWICE], ([DOUBLE, SQUARE], {"examples": ["assert f(3) == 9"]})]
)
def test_update_redoes_only_the_tasks_that_changed(space, changed):
    prepare(space, a=[DOUBLE], b=[DOUBLE, SQUARE], gone=[DOUBLE])
    space.run(*BATCH)
    prepare(space, a=[DOUBLE], b=changed)
    assert "picks.jsonl:2: the line for b" in space.run(*BATCH, code=2).stderr
    assert space.json(*BATCH, "--update")["reused"] == 1
    assert {name: row["selected"] for name, row in picks(space).items()} == {"a": [0], "b": [1], "gone": [0]}


def test_a_corrected_task_is_redone_unasked(space):
    prepare(space, a=[DOUBLE], b=([DOUBLE], {"inputs": ["f("]}))
    space.run(*BATCH)
    prepare(space, a=[DOUBLE], b=[DOUBLE])
    summary = space.json(*BATCH)
    assert (summary["reused"], summary["statuses"]["ok"]) == (1, 2)


def test_a_change_in_a_task_folder_is_noticed_but_not_another_spelling_of_its_path(space):
    space.candidates(DOUBLE, inputs="[1]", folder="all/a")
    space.run("batch", "all", "--output", "picks.jsonl")
    assert space.json("batch", space.root / "all", "--output", "picks.jsonl")["reused"] == 1
    space.write("all/a/inputs.yaml", "[2]")
    space.run("batch", "all", "--output", "picks.jsonl", code=2)


def test_subsets_add_up_in_one_file(space):
    prepare(space, a=[DOUBLE], b=[DOUBLE], c=[DOUBLE])
    space.run(*BATCH, "--only", "c")
    assert space.json(*BATCH, "--only", "a")["tasks"] == 1
    assert list(picks(space)) == ["a", "c"]
    assert space.json(*BATCH)["reused"] == 2


@pytest.mark.parametrize(
    "content",
    [
        b"my notes",
        b'{"task_id": "a", "solution": "pass"}\n',
        b'{"task_id": "a", "solution": "pass"}',
        b'{"task_id": "a", "completion": "pa',
        b"\x1f\x8b and not gzip at all",
    ],
)
def test_somebody_elses_file_is_replaced_only_when_asked(space, content):
    prepare(space, a=[DOUBLE])
    space.write("picks.jsonl", content)
    assert "did not write this line" in space.run(*BATCH, "--update", code=2).stderr
    assert output(space) == content
    space.run(*BATCH, "--overwrite")
    assert list(picks(space)) == ["a"]


def test_the_output_is_never_one_of_the_inputs(space):
    prepare(space, a=[DOUBLE])
    before = output(space, "samples.jsonl")
    (space.root / "picks.jsonl").symlink_to("samples.jsonl")
    space.run(*BATCH, "--overwrite", code=2)
    assert output(space, "samples.jsonl") == before


def test_a_gzipped_output_holds_the_same_lines(space):
    prepare(space, a=[DOUBLE], b=[SQUARE])
    space.run(*BATCH[:-1], "picks.jsonl.gz", "--only", "b")
    assert space.json(*BATCH[:-1], "picks.jsonl.gz")["reused"] == 1
    assert gzip.decompress(output(space, "picks.jsonl.gz")) == undisturbed(space)


def test_lines_can_go_to_standard_output(space):
    prepare(space, a=[DOUBLE])
    assert space.run(*BATCH[:-1], "/dev/stdout").stdout.encode() == undisturbed(space)


def test_a_batch_that_runs_out_of_room_continues_once_there_is_some(space):
    prepare(space, **SLOW_TASKS)
    with midway(space, "--jobs", 2) as process:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (2000, 2000))
        errors = process.communicate()[1]
    assert (process.returncode, "Make room" in errors) == (3, True)
    assert space.json(*BATCH)["reused"] > 0
    assert output(space) == undisturbed(space)


@pytest.mark.parametrize("name", ["picks.jsonl", "picks.jsonl.gz"])
def test_a_file_cut_anywhere_gives_back_its_whole_lines(tmp_path, name):
    chance, path = random.Random(4), tmp_path / name
    ids = ["".join(chance.choices('a"\\\n,é😀', k=6)), -15, "plain"]
    written = [
        Pick(task_id=it, selected=[0], status=Status.OK, programs=1, digest="", solution=str(it)).finished()
        for it in ids
    ]
    order, ends, plan = list(map(str, ids)), [], BatchPlan(None, None, None)
    with Journal(path, plan, order) as journal:
        for pick in written:
            journal.add(pick)
            ends.append(path.stat().st_size)
    whole = path.read_bytes()
    for cut in range(len(whole) + 1):
        path.write_bytes(whole[:cut])
        with Journal(path, plan, order) as journal:
            found = [task.lines for _, task in journal.recover()]
        assert found == [task.lines for task in written[: len(found)]]
        assert len(found) >= sum(end <= cut for end in ends)
