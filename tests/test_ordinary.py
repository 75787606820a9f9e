"""What works under `python` works in the sandbox, and what the sandbox stops is named as its doing.

benchmarks/packages.py tries the packages that are too large to install for a test.
"""

import os
import re
import shutil
import venv
from pathlib import Path

import pytest
from boundaries import every_boundary, outputs

from behavsel_cli.child.confining import landlock
from behavsel_cli.tasks.helpers import find_helpers


def assert_work(space, boundary, statements, *options, env=None):
    assert outputs(space, boundary, statements, 0, *options, env=env) == dict.fromkeys(statements, "'done'")


def packages_of_new_venv(folder):
    venv.create(folder, symlinks=True)
    return next(folder.glob("lib/python*/site-packages"))


@every_boundary
def test_programs_may_look_at_themselves_and_use_pools_of_threads(space, boundary):
    work = [
        "assert 'VmRSS' in open('/proc/self/status').read() and open('/proc/self/maps').read()",
        "import psutil; assert psutil.Process().memory_info().rss",
        "import inspect; assert 'marked' in inspect.getsource(f)",
        "assert 'marked' in open(__file__).read() and os.path.exists(f.__code__.co_filename)",
        "os.sched_setaffinity(0, os.sched_getaffinity(0))",
        "from multiprocessing.pool import ThreadPool; assert ThreadPool(3).map(abs, [-1, -2]) == [1, 2]",
        "import multiprocessing as m; q = m.Queue(); q.put(1); assert q.get() == 1",
        "import multiprocessing as m; a = m.Lock(); assert a.acquire() and not a.acquire(timeout=0.01)",
        "import multiprocessing as m; a = m.RLock(); a.acquire(); a.acquire(); a.release(); a.release()",
        "import sqlite3; sqlite3.connect('a').executescript('pragma journal_mode=wal; create table t (a)')",
    ]
    assert_work(space, boundary, work)


def test_scikit_learn_finds_its_threads_and_cores(space):
    kmeans = (
        "from sklearn.cluster import KMeans\ndef f(x): return len(set(KMeans(2).fit_predict([[0], [x]])))"
    )
    pytest.importorskip("sklearn")
    assert space.signatures(space.candidates(kmeans, inputs="[9]"), "--timeout", 20) == {0: ["2"]}


def test_pytorch_is_seeded(space):
    """PyTorch is too large to install for a test, so this has only its way of being seeded."""
    stand_in = "class default_generator:\n    seeds = []\n    manual_seed = seeds.append"
    (packages_of_new_venv(space.root / "venv") / "torch.py").write_text(stand_in)
    folder = space.candidates(
        "import torch\ndef f(x): return torch.default_generator.seeds[-1]", inputs="[0]"
    )
    assert space.signatures(folder, "--python", "venv", "--seed", 7) == {0: ["7"]}


@every_boundary
def test_a_mapped_library_or_reserved_addresses_are_not_memory(space, boundary):
    with open(space.write("data/large", ""), "wb") as sparse:
        sparse.truncate(3 << 30)
    work = [
        "import mmap; file = open('data/large'); mmap.mmap(file.fileno(), 0, mmap.MAP_PRIVATE, mmap.PROT_READ)",
        "import mmap; mmap.mmap(-1, 8 << 30, mmap.MAP_PRIVATE, 0)",
    ]
    assert_work(space, boundary, work, "--data", "data")


@every_boundary
def test_packages_linked_to_a_cache_import_from_a_venv_behind_a_link(space, boundary):
    packages = packages_of_new_venv(space.root / "real/venv")
    (space.root / "linked").symlink_to("real")
    for name in ("by_file/__init__.py", "by_file-1.dist-info/METADATA"):
        (packages / name).parent.mkdir()
        (packages / name).symlink_to(space.write(f"cache/one/{name}", "VALUE = 1"))
    (packages / "whole").symlink_to(space.write("cache/two/whole/__init__.py", "VALUE = 2").parent)
    others = [space.write(name, "private") for name in ("cache/one/notes", "cache/two/notes", "cache/notes")]
    work = ["import by_file; by_file.VALUE", "import whole; whole.VALUE"]
    attempts = [f"open({str(path)!r})" for path in others]
    results = outputs(space, boundary, work + attempts, 0, "--python", "linked/venv")
    assert [statement for statement, output in results.items() if output == "'done'"] == work


@every_boundary
def test_libraries_load_from_the_loaders_path_and_their_neighbours_stay_hidden(space, boundary):
    library = re.search(r"/\S+/libm[.-]\S+", Path("/proc/self/maps").read_text())[0]
    notes = space.write("libs/notes.txt", "private")
    shutil.copy(library, space.root / "libown.so.1.2")
    (notes.parent / "libown.so.1").symlink_to("../libown.so.1.2")
    (notes.parent / "libalias.so").symlink_to(library)
    work = ["ctypes.CDLL('libown.so.1')", "ctypes.CDLL('libalias.so')"]
    work += [f"open({str(it)!r})" for it in Path("/etc/alternatives").glob("lib*.so*") if it.is_file()][:3]
    results = outputs(space, boundary, [*work, "open(x)"], notes, env={"LD_LIBRARY_PATH": "libs"})
    assert [statement for statement, output in results.items() if output == "'done'"] == work


def test_a_rule_on_a_forgetful_file_system_keeps_its_file_open(tmp_path):
    """No 9p can be mounted here, so /proc, which forgets in the same way, stands in for it."""
    before = set(os.listdir("/proc/self/fd"))
    grants = dict.fromkeys(("/proc/meminfo", str(tmp_path)), landlock.READ)
    try:
        rules = landlock.ruleset(grants, 1, landlock.forgetful_devices())
    except OSError:
        pytest.skip("Landlock is not available here")
    os.close(rules)
    held = {path.resolve(): int(path.name) for path in Path("/proc/self/fd").iterdir() if path.exists()}
    os.close(held[Path("/proc/meminfo")])
    assert tmp_path not in held
    assert len(os.listdir("/proc/self/fd")) == len(before)


def test_helpers_read_their_data(space):
    reading = "from pathlib import Path\nTEXT = (Path(__file__).parent / {!r}).read_text()"
    space.write("cands/pkg/__init__.py", reading.format("tables/a.csv"))
    space.write("cands/lone.py", reading.format("words.txt"))
    space.write("cands/pkg/tables/a.csv", "a")
    space.write("cands/words.txt", "w")
    folder = space.candidates("import lone, pkg\ndef f(x): return pkg.TEXT + lone.TEXT", inputs="[0]")
    assert space.signatures(folder) == {0: ["'aw'"]}


def test_a_helpers_data_is_never_the_answers_or_the_users_other_files(space):
    shared = {
        "pkg/__init__.py": "__file__",
        "pkg/a.json": "",
        "lone.py": "__file__, 'inputs.yaml', 'own/b'",
        "own/b": "",
    }
    hidden = [
        "notes.txt",
        "inputs.yaml",
        "pkg/.env",
        "pkg/tests/c.json",
        "pkg/expected.json",
        "pkg/given.json",
    ]
    for name, text in (shared | dict.fromkeys(hidden, "")).items():
        space.write(f"cands/{name}", text)
    folder = space.root / "cands"
    (folder / "pkg/outside.txt").symlink_to(space.write("private.txt", ""))
    found = find_helpers(folder, ["import pkg, lone"], [folder / "pkg/given.json"])
    assert [name for name, _ in found] == sorted(shared)


@every_boundary
def test_a_stop_is_named_as_ours_with_the_way_out(space, boundary):
    private = space.write("private", "1")
    bodies = [
        "import subprocess; subprocess.run(['true'])",
        "import socket; socket.socket()",
        "import multiprocessing; multiprocessing.Pool(2)",
        f"open({str(private)!r})",
        "open('private')",
        "bytes(3 << 30)",
        "import time; [open(str(n), 'w').close() for n in range(9000)]; time.sleep(1)",
        "raise PermissionError('its own')",
    ]
    folder = space.candidates(*(f"def f(x): {body}" for body in bodies), inputs="[0]")
    said = " ".join(space.run("cluster", folder, "--isolation", boundary, code=None).stderr.split())
    assert re.search(r"stopped 3 of 8 candidates, which may be right: processes[^.]*--isolation none", said)
    assert re.search(r"stopped 1 of 8 [^.]*--data FOLDER", said)
    assert re.search(r"stopped 1 of 8 [^.]*--memory", said)
    assert "256 MiB of files" in said
    assert "`private` in 1 of 8" in said


@every_boundary
@pytest.mark.parametrize("importer", ["import needy\ndef f(x): return x", "def f(x):\n    import needy"])
def test_a_package_that_only_the_sandbox_breaks_is_our_fault(space, boundary, importer):
    packages = packages_of_new_venv(space.root / "venv")
    (packages / "needy.py").write_text("import os\nos.environ['LICENCE']")
    folder = space.candidates(importer, "def f(x): return 0", inputs="[1]")
    words = ("select", folder, "--python", "venv", "--isolation", boundary)
    assert "needy is installed, but" in space.run(*words, env={"LICENCE": "1"}, code=3).stderr
    assert space.run(*words).stdout == "1\n"  # Now it fails outside too.


def test_a_refused_or_editable_package_is_our_fault_and_is_not_run_outside(space):
    packages = packages_of_new_venv(space.root / "venv")
    marking = f"open({str(space.root / 'mark')!r}, 'w')"
    (packages / "writer.py").write_text(marking)
    (packages / "project.pth").write_text(str(space.write("project/edited.py", marking).parent))
    for name, advice in (("writer", "--data"), ("edited", "editable mode")):
        folder = space.candidates(f"import {name}\ndef f(x): return x", inputs="[1]")
        assert advice in " ".join(space.run("cluster", folder, "--python", "venv", code=3).stderr.split())
    assert not (space.root / "mark").exists()


def test_doctor_tries_the_large_packages(space):
    packages = packages_of_new_venv(space.root / "venv")
    (packages / "polars.py").touch()
    (packages / "duckdb.py").write_text("import socket\nsocket.socket()")
    found = space.json("doctor", "--python", "venv", code=3)["packages"]
    assert (found.keys(), found["polars"]) == ({"duckdb", "polars"}, None)
    assert "--isolation none" in found["duckdb"]
