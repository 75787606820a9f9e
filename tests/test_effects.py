"""What a function that returns nothing is judged by."""

import pytest

SAVE = "def f(x: int):\n    with open('out.txt', 'a') as file:\n        file.write(str(x))\n"
NESTED = """
from pathlib import Path
def f(x: int):
    Path('report').mkdir(exist_ok=True)
    Path('report/total.csv').write_text(f'total,{x}')
"""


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


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("open(path, 'w').write(str(n + 1))", "differs"),
        ("pass", "differs"),
        ("open(path, 'w').write(f'{n}'); open('run.log', 'w').write('saved')", "no_difference_found"),
    ],
)
def test_beside_a_result_only_a_file_that_an_argument_names_counts(behavsel, body, verdict):
    reference, other = (
        f"def save(n, path):\n    {it}\n    return n\n" for it in ("open(path, 'w').write(str(n))", body)
    )
    [row] = behavsel.diff(reference, [other], inputs=[(1, "out.txt"), (2, "out.txt")], extra=0).to_dict()[
        "candidates"
    ]
    assert row["verdict"] == verdict


def test_an_argument_that_holds_a_callback_is_compared_by_the_rest(behavsel):
    source = "def f(table, n):\n    table['get'], table['n'] = lambda: n, {}\n    return n\n"
    result = behavsel.diff(source.format("n"), [source.format("+n"), source.format("-n")], inputs=[({}, 1)])
    assert [row["verdict"] for row in result.to_dict()["candidates"]] == ["no_difference_found", "differs"]


@pytest.mark.parametrize("held", ["None", "lambda: 0"])
def test_an_argument_that_shows_its_address_is_the_same_as_itself(behavsel, space, held):
    source = (
        f"import datetime\nclass Zone(datetime.tzinfo):\n    def utcoffset(self, _): return datetime.timedelta(0)\n"
        f"def f(box):\n    box += [Zone(), datetime.datetime(2020, 1, 1, tzinfo=Zone()), {held}]\n    return 1\n"
    )
    result = behavsel.diff(
        source, [f"PADDING = [object() for _ in range(999)]\n{source}"], inputs=[([],)], extra=0
    )
    assert result.candidates[0].verdict == "no_difference_found"
