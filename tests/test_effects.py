"""What a function that returns nothing is judged by."""

import pytest

from behavsel_cli import Behavsel

SAVE = "def f(x: int):\n    with open('out.txt', 'a') as file:\n        file.write(str(x))\n"
NESTED = """
from pathlib import Path
def f(x: int):
    Path('report').mkdir(exist_ok=True)
    Path('report/total.csv').write_text(f'total,{x}')
"""


@pytest.fixture(scope="module")
def behavsel():
    with Behavsel() as instance:
        yield instance


@pytest.mark.parametrize(
    ("reference", "old", "new", "differs"),
    [
        (SAVE, "str(x)", "'?'", True),
        (SAVE, "out.txt", "other.txt", True),
        (SAVE, "str(x)", "f'{x}'", False),
        (SAVE, "'a'", "'w'", False),
        (SAVE, "    with", "    import tempfile\n    tempfile.mkstemp()\n    with", False),
        (NESTED, "{x}", "{abs(x)}", True),
        (NESTED, "{x}", "{x + 0}", False),
    ],
)
def test_diff_compares_the_files_that_it_writes(behavsel, reference, old, new, differs):
    [row] = behavsel.diff(reference, [reference.replace(old, new)], inputs=[[3], [-2]], extra=10).candidates
    assert (row.verdict == "differs") is differs


def test_programs_that_write_other_text_do_not_agree(behavsel):
    sources = [SAVE.replace("str(x)", "'?'"), SAVE, SAVE.replace("str(x)", "repr(x)")]
    assert behavsel.select(sources, extra=10).solution == SAVE
