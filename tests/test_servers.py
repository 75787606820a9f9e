"""Servers under a long-lived parent, and under other systems' habits. Those systems are emulated."""

import os
import subprocess
import sys
import venv
from textwrap import dedent

from test_faults import eventually, is_running

from behavsel_cli import Behavsel

WITH_A_FORK = """
    import os, sys, time
    from behavsel_cli import Behavsel
    behavsel = Behavsel(jobs=1)
    server = behavsel.cluster(["import os\\ndef f(x): return os.getppid()"], inputs=[0]).clusters[0].signature[0]
    if not os.fork():
        sys.stdin.read()  # It lives as long as the test wants.
        os._exit(0)
    print(server, flush=True)
"""


def python(source, **options):
    return subprocess.Popen(
        [sys.executable, "-c", dedent(source)], stdout=subprocess.PIPE, text=True, **options
    )


def test_closing_is_not_put_off_by_a_fork_of_the_parent():
    closing = "    os.killpg = None  # The server must leave by itself.\n    behavsel.close()"
    with python(WITH_A_FORK + closing, stdin=subprocess.PIPE) as parent:
        server = int(parent.stdout.readline())
        assert (parent.wait(20), is_running(server)) == (0, False)


def test_servers_end_with_a_killed_parent_whose_fork_lives_on():
    with python(WITH_A_FORK + "    time.sleep(20)", stdin=subprocess.PIPE) as parent:
        server = int(parent.stdout.readline())
        assert is_running(server)
        parent.kill()
        eventually(lambda: not is_running(server))


def test_a_large_parent_is_not_forked():
    """After a fork, the first write to each page is a fault."""
    source = """
        import mmap, resource
        from behavsel_cli import Behavsel
        pages = 8192
        memory = mmap.mmap(-1, pages * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
        memory.madvise(mmap.MADV_NOHUGEPAGE)
        memory[::mmap.PAGESIZE] = b"1" * pages
        with Behavsel(jobs=1) as behavsel:
            behavsel.cluster(["def f(x): return x"], inputs=[0])
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        memory[::mmap.PAGESIZE] = b"2" * pages
        print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
    """
    assert int(python(source).communicate()[0]) < 1000


def test_descriptors_stay_level_as_servers_come_and_go():
    counts = []
    with Behavsel(jobs=1) as behavsel:
        for n in range(12):
            behavsel.cluster(["def f(x): return x + n"], inputs=[0], prelude=f"n = {n}")
            counts.append(len(os.listdir("/proc/self/fd")))
    assert counts[7] == counts[-1] > len(os.listdir("/proc/self/fd"))


AS_ON_MACOS = """
import os, select, sys

class Poll:
    def __init__(self, real=select.poll):
        self.real = real()
        self.poll = self.real.poll

    def register(self, descriptor, mask):
        if mask:
            self.real.register(descriptor, mask)

def killpg(*_):
    open(KILLED, "w").close()
    raise PermissionError(1, "Operation not permitted")

select.poll = Poll
if "child" in " ".join(sys.orig_argv):
    os.killpg = lambda *_: os.kill(2**31 - 1, 0)
    sys.platform = "darwin"
else:
    os.killpg = killpg
"""


def test_without_isolation_it_runs_and_ends_promptly_on_macos(space):
    habits = f"KILLED = {str(space.root / 'killed')!r}\n{AS_ON_MACOS}"
    space.write("parent/sitecustomize.py", habits)
    venv.create(space.root / "venv", symlinks=True)
    packages = next(space.root.glob("venv/lib/python*/site-packages"))
    (packages / "habits.py").write_text(habits)
    (packages / "habits.pth").write_text("import habits")
    folder = space.candidates(
        "import sys\ndef f(x): return sys.platform", "def f(x):\n    while True: pass", inputs="[0]"
    )
    words = (folder, "--isolation", "none", "--python", "venv", "--timeout", 0.5)
    assert space.signatures(*words, env={"PYTHONPATH": "parent"}) == {0: ["'darwin'"], 1: ["error:Timeout"]}
    assert not (space.root / "killed").exists()


def test_windows_is_sent_to_wsl():
    source = "import sys; from behavsel_cli.cli.main import main; sys.platform = 'win32'; main()"
    parent = python(source, stderr=subprocess.PIPE)
    assert "WSL" in parent.communicate()[1]
    assert parent.returncode == 3
