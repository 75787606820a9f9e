"""Candidates that are versions of a project: patches, copies, revisions and changed modules."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

PRICES = """
from pathlib import Path

from . import _version
from .rounding import cents

RATE = float((Path(__file__).parent / "rate.txt").read_text())

def gross(net):
    return cents(net * RATE)
"""
ENTRY = ("--project", "shop", "--entry", "shop.prices:gross")


def git(folder, *words):
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    return subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True).stdout


@pytest.fixture
def shop(space):
    files = {
        "src/shop/__init__.py": "from .prices import gross\n",
        "src/shop/prices.py": PRICES,
        "src/shop/rounding.py": "def cents(amount):\n    return round(amount, 2)\n",
        "src/shop/rate.txt": "1.25",
        "src/shop/_version.py": "version = '1'\n",
        ".gitignore": "_version.py\n*.so\nsecret.py\n",
        "secret.py": "KEY = 1\n",
        ".env": "KEY=1\n",
    }
    for name, content in files.items():
        space.write(f"shop/{name}", content)
    root = space.root / "shop"
    for words in (("init", "-qb", "main"), ("add", "."), ("commit", "-qm", "Start")):
        git(root, *words)
    space.write("shop/notes.txt", "untracked")
    space.write("cands/inputs.yaml", "[1.111]")
    return root


def change(root, name, old, new):
    path = root / "src/shop" / name
    path.write_text(path.read_text().replace(old, new))


def patch_of(root, name, old, new, *options):
    change(root, name, old, new)
    patch = git(root, "diff", *options)
    git(root, "checkout", ".")
    return patch


def test_every_kind_of_version_is_a_candidate_and_the_tree_is_untouched(space, shop):
    space.write("cands/a.patch", patch_of(shop, "rounding.py", "2)", "1)"))
    space.write("cands/b.diff", patch_of(shop, "rate.txt", "1.25", "2", "--no-prefix"))
    git(shop, "worktree", "add", "-qb", "agent", "../cands/c")
    change(space.root / "cands/c", "prices.py", ".rounding", ".extra")
    space.write("cands/c/src/shop/extra.py", "def cents(amount): return int(amount)\n")
    shutil.copytree(shop, space.root / "cands/d", ignore=shutil.ignore_patterns(".git"))
    space.write(
        "cands/e.patch", patch_of(shop, "rounding.py", "2)", "3)").replace(b" def cents", b" def gone")
    )
    space.write("cands/solution_x.py", PRICES.replace("* RATE", "* RATE * 10"))
    change(shop, "rate.txt", "1.25", "3")
    git(shop, "commit", "-qam", "Raise the rate")
    git(shop, "revert", "--no-edit", "HEAD")
    before = git(shop, "status", "--porcelain", "--ignored"), (shop / ".git/index").read_bytes()
    document = space.json("cluster", "cands", *ENTRY, "--ref", "HEAD~1")
    results = {index: it["signature"][0] for it in document["clusters"] for index in it["members"]}
    assert [results[at] for at in range(7)] == [
        "1.4",
        "2.22",
        "1",
        "1.39",
        "error:LoadError",
        "13.89",
        "3.33",
    ]
    assert "rounding.py: patch does not apply" in json.dumps(document)
    assert (shop / ".git/index").read_bytes() == before[1]
    assert git(shop, "status", "--porcelain", "--ignored") == before[0]


def test_a_candidate_sees_only_tracked_files_and_new_source(space, shop):
    space.write("shop/src/shop/new.py", "")
    (shop / "src/shop/linked.py").symlink_to(shop / "secret.py")
    listing = "from pathlib import Path\ndef gross(_):\n    return sorted(it.name for it in Path(__file__).parents[2].rglob('*') if it.is_file() and it.suffix != '.pyc')"
    space.write("cands/solution_0.py", listing)
    seen = set(eval(space.signatures("cands", *ENTRY)[0][0]))
    assert {"new.py", "rate.txt", "rounding.py"} <= seen
    assert not seen & {".env", "secret.py", "linked.py", "notes.txt", "HEAD", "inputs.yaml"}


def test_an_error_has_its_line_in_the_module(space, shop):
    space.write("cands/1.patch", patch_of(shop, "prices.py", "net * RATE", "net / 0"))
    [row] = space.json("diff", "main", "cands", *ENTRY, "--extra", 0, code=1)["candidates"]
    assert (row["index"], row["got"], row["line"]) == (1, "error:ZeroDivisionError", 9)


def test_an_editable_install_is_not_what_is_imported(space, shop):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", space.root / "venv"], check=True)
    [packages] = (space.root / "venv").glob("lib/*/site-packages")
    space.write(packages / "shop/__init__.py", "")
    space.write(packages / "shop/rounding.py", "def cents(amount): return 'installed'")
    space.write(packages / "editable.pth", f"{shop / 'src'}\nimport shop.rounding\n")
    space.write("cands/1.patch", patch_of(shop, "rounding.py", "2)", "1)"))
    assert space.signatures("cands", *ENTRY, "--python", "venv") == {1: ["1.4"]}


def test_an_extension_that_is_already_built_is_imported(space, shop):
    built = next(Path(sysconfig.get_config_var("DESTSHARED")).glob("_bisect.*.so"), None)
    if not built:
        pytest.skip("this interpreter has no extension module to stand for the project's")
    shutil.copy(built, shop / "src/shop")
    space.write(
        "cands/solution_0.py",
        "from ._bisect import bisect_left\ndef gross(net): return bisect_left([0, 1, 2], net)",
    )
    assert space.signatures("cands", *ENTRY) == {0: ["2"]}


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--project", "shop", "--entry", "gross"), "pkg.module:name"),
        (("--project", "shop", "--entry", "shop.price:gross"), "shop.prices"),
        ((*ENTRY, "--ref", "nowhere"), "no revision nowhere"),
        (ENTRY, "no versions"),
        (("--project", "missing", "--entry", "a:b"), "a project is a folder"),
    ],
)
def test_mistakes_are_named(space, shop, words, said):
    assert said in space.run("cluster", "cands", *words, code=2).stderr
