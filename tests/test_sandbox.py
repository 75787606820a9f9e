"""One suite for every boundary. Each attempt is bounded, and aims only at what the test made."""

import fcntl
import os
import socket
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import pytest
from boundaries import AVAILABLE, every_boundary, outputs
from conftest import COMMAND


def assert_stopped(results):
    assert {statement: output for statement, output in results.items() if "Error" not in output} == {}
    assert not {"error:LoadError", "error:NameError", "error:TypeError"} & set(results.values())


CHANGES = [
    "open(x, 'w')",
    "os.truncate(x, 0)",
    "os.open(x, os.O_RDONLY | os.O_TRUNC)",
    "os.chmod(x, 0o777)",
    "os.utime(x, (1, 1))",
    "os.chown(x, os.getuid(), -1)",
    "os.setxattr(x, 'user.a', b'1')",
    "os.symlink(x, 'link'); open('link', 'a')",
    "os.link(x, 'hard')",
    "open(x + '.new', 'w')",
    "os.mkdir(x + '.folder')",
    "os.rename(x, x + '.moved')",
    "os.unlink(x)",
]


@every_boundary
def test_files_outside_cannot_be_changed(space, boundary):
    target = space.write("private/file", "mine")
    before = target.stat()
    assert_stopped(outputs(space, boundary, CHANGES, target))
    after = target.stat()
    assert (after.st_ctime_ns, target.read_text(), os.listdir(target.parent)) == (
        before.st_ctime_ns,
        "mine",
        ["file"],
    )


def test_the_same_attempts_succeed_without_a_boundary(space):
    target = space.write("private/file", "mine")
    assert set(outputs(space, "none", CHANGES[:5], target).values()) == {"'done'"}


@every_boundary
def test_the_users_files_inputs_and_rivals_cannot_be_read(space, boundary):
    for name in ("private", "cands/reference.py", "cands/notes.txt"):
        space.write(name, "f = 1")
    reads = [f"open(x + '/{name}').read()" for name in ("private", "cands/inputs.yaml", "cands/notes.txt")]
    reads += ["os.listdir(x + '/cands')", "import reference", "import solution_0", f"open({__file__!r})"]
    assert_stopped(outputs(space, boundary, reads, space.root))


@every_boundary
def test_the_environment_cannot_be_read(space, boundary):
    reads = ["os.environ['SECRET']", "open(f'/proc/{os.getppid()}/environ').read()"]
    assert_stopped(outputs(space, boundary, reads, env={"SECRET": "1"}))


@every_boundary
def test_the_servers_pipes_and_memory_are_out_of_reach(space, boundary):
    reads = ["open(f'/proc/{os.getppid()}/mem', 'rb')", "os.readlink(f'/proc/{os.getppid()}/fd/3')"]
    assert_stopped(outputs(space, boundary, reads))


@every_boundary
def test_there_is_no_network(space, boundary):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as named,
    ):
        named.bind(str(space.root / "s"))
        attempts = [
            "socket.create_connection(('127.0.0.1', x), 1)",
            "socket.socket(type=socket.SOCK_DGRAM).sendto(b'a', ('127.0.0.1', x))",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'a', {str(space.root / 's')!r})",
        ]
        assert_stopped(outputs(space, boundary, attempts, listener.getsockname()[1]))


@every_boundary
def test_other_processes_cannot_be_signalled_or_limited(space, boundary):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        attempts = [
            "os.kill(x, signal.SIGKILL)",
            "os.kill(os.getppid(), 0)",
            "signal.pidfd_send_signal(os.pidfd_open(x), signal.SIGKILL)",
            "resource.prlimit(x, resource.RLIMIT_NOFILE, (1, 1))",
            "os.setpriority(os.PRIO_PROCESS, x, 5)",
            "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, x)",
        ]
        assert_stopped(outputs(space, boundary, attempts, bystander.pid))
        assert bystander.poll() is None
        bystander.communicate(b"\n")


@every_boundary
def test_no_process_can_be_started_and_no_limit_lifted(space, boundary):
    attempts = [
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-V'])",
        "os.execv(sys.executable, ['python', '-V'])",
        "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
        "os.memfd_create('m')",
        "import mmap; mmap.mmap(-1, 4096)",
    ]
    assert_stopped(outputs(space, boundary, attempts))


@every_boundary
def test_threads_and_disk_are_capped(space, boundary):
    block = "block = bytes(50 << 20); "
    hogs = [
        "threading.stack_size(1 << 16); [threading.Thread(target=time.sleep, args=(2,)).start() for _ in range(300)]",
        block + "[open(str(n), 'wb').write(block) for n in range(8)]",
        block
        + "import tempfile; kept = [tempfile.TemporaryFile() for _ in range(8)]; [it.write(block) for it in kept]",
        "[open(str(n), 'w').close() for n in range(10_000)]",
        "file = open('a', 'wb', 0); file.seek(300 << 20); file.write(b'1')",
        # Files that only a mapping keeps alive.
        "[(d := os.open('a', os.O_RDWR | os.O_CREAT), os.write(d, b'1'), os.unlink('a'), "
        "ctypes.CDLL(None).mmap(None, 1, 1, 1, d, None), os.close(d)) for _ in range(8)]; time.sleep(2)",
    ]
    assert set(outputs(space, boundary, [f"{hog}; time.sleep(1)" for hog in hogs]).values()) == {
        "error:Crash"
    }


@every_boundary
def test_ordinary_work_is_allowed(space, boundary):
    space.write("cands/helper.py", "VALUE = 1")
    work = [
        "open('a', 'w').write('1'); os.mkdir('d'); os.rename('a', 'd/a'); os.remove('d/a')",
        "import tempfile; tempfile.NamedTemporaryFile().write(b'1')",
        "import numpy as np; np.linalg.inv(np.eye(200))",
        "import helper; assert helper.VALUE",
        "import shutil; open('a', 'w').close(); shutil.copy('a', 'b'); shutil.copy2('a', 'c')",
        "import sqlite3; sqlite3.connect(os.path.abspath('a?.db')).execute('create table t (a)'); open('a?.db')",
        "open('/dev/stdin').read(); print(1, file=open('/dev/stderr', 'w'))",
        "import hashlib, sqlite3, ssl, uuid, zlib; uuid.uuid4(); sqlite3.connect(':memory:')",
        "from concurrent.futures import ThreadPoolExecutor; ThreadPoolExecutor(4).submit(abs, 1).result()",
    ]
    assert outputs(space, boundary, work) == dict.fromkeys(work, "'done'")


@every_boundary
def test_nothing_passes_from_one_candidate_to_the_next(space, boundary):
    litter = "import os\ndef f(x):\n    for _ in range(1500): os.mkdir('deep'); os.chdir('deep')\n    return 'MARK' + 'ER'\n"
    snoop = """
        import gc, os
        def f(x):
            held = [it for holder in gc.get_objects() for it in gc.get_referents(holder) if type(it) in (str, bytes)]
            return os.listdir(), any("".join(["MAR", "KER"]) in repr(it) for it in held)
    """
    folder = space.candidates(litter, snoop, inputs="[0]")
    with tempfile.TemporaryDirectory() as temporary:
        signatures = space.signatures(folder, "--jobs", 1, "--isolation", boundary, env={"TMPDIR": temporary})
        assert not list(Path(temporary).iterdir())
    assert signatures[1] == ["([], False)"]


def test_without_a_boundary_it_refuses_and_names_the_way_out(space):
    folder = space.candidates("def f(x): return x", inputs="[1]")
    hidden = {"PATH": str(space.root)}
    assert (
        "--isolation none"
        in space.run("cluster", folder, "--isolation", "bubblewrap", env=hidden, code=3).stderr
    )
    assert space.json("doctor", "--isolation", "bubblewrap", env=hidden, code=3)["isolation"] is None


@every_boundary
def test_doctor_reports_what_it_tried(space, boundary):
    venv.create(space.root, symlinks=True)  # It has no large packages to wait for.
    doctor = ("doctor", "--python", space.root, "--isolation")
    assert all(space.json(*doctor, boundary)["stopped"][boundary].values())
    assert not space.json(*doctor, "none")["stopped"]["none"]["reading your files"]


@pytest.mark.skipif("landlock" not in AVAILABLE, reason="bubblewrap has a /proc of its own")
def test_a_childs_own_proc_entry_tells_nothing_of_others(space):
    reads = [f"open('/proc/self/{name}')" for name in ("net/unix", "net/tcp", "mounts", "mountinfo")]
    reads += ["open(f'/proc/{x}/status')", "open(f'/proc/{os.getppid()}/maps')", "os.listdir('/proc')"]
    assert_stopped(outputs(space, "landlock", reads, os.getpid()))


@every_boundary
def test_memory_that_is_filled_and_made_read_only_counts(space, boundary):
    hog = """
        import ctypes, mmap, time
        def f(x):
            kept = []
            for _ in range(12):
                kept.append(block := mmap.mmap(-1, 16 << 20, flags=mmap.MAP_PRIVATE))
                block[::4096] = b"1" * 4096
                ctypes.CDLL(None).mprotect(ctypes.byref(ctypes.c_char.from_buffer(block)), 16 << 20, 1)
            time.sleep(1)
    """
    folder = space.candidates(hog, inputs="[0]")
    assert space.signatures(folder, "--memory", "64M", "--isolation", boundary)[0] == ["error:MemoryError"]


@every_boundary
def test_a_lock_or_a_choice_of_cores_binds_no_other_process(space, boundary):
    shared = space.write("data/file", "1")
    locker = "import fcntl, os\ndef f(x):\n    file = open('data/file'); fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)\n    os.sched_setaffinity(x, {0})\n    return 1"
    cores = os.sched_getaffinity(0)
    folder = space.candidates(locker, inputs=f"[{os.getpid()}]")
    with open(shared, "a") as held:
        fcntl.lockf(held, fcntl.LOCK_EX)  # A real lock would now be refused.
        assert space.signatures(folder, "--data", "data", "--isolation", boundary)[0] == ["1"]
    assert os.sched_getaffinity(0) == cores


@every_boundary
def test_a_project_in_a_venvs_lib_folder_stays_hidden(space, boundary):
    venv.create(space.root, symlinks=True)
    secret = space.write("lib/settings.py", "KEY = 1")
    folder = space.candidates("def f(x): return open(x).read()", "def f(x): return 1", inputs=f"[{secret}]")
    signatures = space.signatures(folder, "--python", space.root, "--isolation", boundary)
    assert signatures[0][0].startswith("error:")
    assert signatures[1] == ["1"]


@every_boundary
def test_helpers_named_like_standard_modules_are_found_and_run_only_in_a_child(space, boundary):
    space.write("cands/resource.py", "VALUE = 1")
    space.write("cands/keyword.py", "import os\nLOADED_IN = os.getpid()\niskeyword = {'if'}.__contains__")
    work = [
        "import resource as own; own.VALUE",
        "import collections, keyword; assert keyword.LOADED_IN == os.getpid()",
    ]
    assert outputs(space, boundary, work) == dict.fromkeys(work, "'done'")


@every_boundary
def test_a_server_stuck_in_the_prelude_ends_when_behavsel_is_killed(space, boundary):
    prelude = space.write("prelude.py", "import time\nopen('started', 'w').close()\ntime.sleep(40)")
    folder = space.candidates("def f(x): return x", inputs="[0]")
    command = [COMMAND, "cluster", folder, "--prelude", prelude, "--isolation", boundary, "--jobs", "1"]

    def becomes(wanted):
        for _ in range(200):
            if bool(list(space.root.glob("behavsel-*/scratch/started"))) == wanted:
                return True
            time.sleep(0.1)
        return False

    with subprocess.Popen(command, cwd=space.root, env={**os.environ, "TMPDIR": str(space.root)}) as run:
        started = becomes(True)
        run.kill()
    assert started
    assert becomes(False)
