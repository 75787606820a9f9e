"""A script's result is what it worked out, and not its last line of text."""

import json

import pytest
from test_consistency import finals

TABLE = "import pandas as pd\ndf = pd.DataFrame({'g': list('aaabb'), 'v': [1.0, 2.0, 6.0, 4.0, 5.0]})\n"


def places(space, *sources, options=()):
    """Each script's cluster, numbered in the order of the scripts."""
    runs = space.json("consistency", space.candidates(*sources), *options)["runs"]
    assert [run["steps"][0]["error"] for run in runs] == [None] * len(runs)
    found = [run["steps"][0]["cluster"] for run in runs]
    return [list(dict.fromkeys(found)).index(cluster) for cluster in found]


def test_a_printed_table_is_that_table(space):
    pytest.importorskip("pandas")
    long = "import numpy as np\na = np.zeros(5000)\na[2500] = {}\nprint({})"
    assert places(
        space,
        *(TABLE + f"print(df.groupby('g').v.{how}())" for how in ("mean", "sum", "median")),
        TABLE + "df.groupby('g', as_index=False).v.mean()",
        TABLE + "print('Means:', df.groupby('g').mean(), sep='\\n')\nprint('Done.')",
        TABLE + "m = df.groupby('g').v.mean()\nprint(f'Means:\\n{m}')\nm[:] = 0",
        TABLE + "print('rows:', len(df))\ndf.groupby('g').mean().to_csv('out.csv')",
        TABLE + "p = 'means.csv'\ndf.groupby('g').sum().to_csv(p)\nprint(f'Saved to {p}')",
        TABLE + "print(df.groupby('g', as_index=False).sum().to_string(index=False))",
        long.format(1, "a"),
        long.format(2, "a"),
        long.format(2, "a.tolist()"),
    ) == [0, 1, 2, 0, 0, 0, 0, 1, 1, 3, 4, 4]


def test_tables_in_another_order_agree_only_if_order_is_ignored(space):
    pytest.importorskip("pandas")
    forms = [
        "df.groupby('g').v.sum()",
        "df.groupby('g').v.sum()[::-1]",
        "df.groupby('g', as_index=False).sum()[::-1][['v', 'g']]",
        "df.groupby('g').v.mean()",
        "df.groupby('g').v.mean().set_axis(pd.Index(['b', 'a'], name='g'))",
        "df.v",
        "df[['v']]",
    ]
    sources = [TABLE + form for form in forms]
    assert places(space, *sources) == [0, 1, 2, 3, 4, 5, 5]
    assert places(space, *sources, options=["--unordered"]) == [0, 0, 0, 1, 2, 3, 3]


def test_large_images_are_compared_pixel_by_pixel_however_they_travel(space):
    pytest.importorskip("numpy")
    mask = "import numpy as np\na = np.zeros((300, 400), 'uint8')\na[-1, 7] = 1\n"
    forms = [
        "a",
        "a > 0",
        "a * (1 + 1e-13)",
        "a.T.copy().T",
        "a.tolist()",
        "a[-1, 8] = 1\na",
        "a.reshape(400, 300)",
    ]
    assert places(space, *(mask + form for form in forms)) == [0, 0, 0, 0, 0, 1, 2]


RESULTS = {
    "import json\nprint(json.dumps({'n': 1, 'ok': True}, indent=2))": "{'n': 1, 'ok': True}",
    "import json, sys\nprint(0)\njson.dump({'n': [2]}, sys.stdout, indent=2)": "{'n': [2]}",
    "import pprint\nprint(0)\npprint.pprint([1, 2, 3], width=3)": "[1, 2, 3]",
    "print('rows:', 3)\nfor n in (3, 4, 9):\n    print(n)\nprint('-' * 20)": "[3, 4, 9]",
    "for n in (3, 4):\n    print(n, end=' ')": "'3 4'",
    "xs = [1]\nprint(xs)\nxs.append(2)": "[1]",
    "print(46)\nprint('Done.')": "46",
    "print(46)\nprint('\\nThat is all, folks')\nprint()": "46",
    "END = 'Over and out'\ndef log(text): print(f'[INFO] {text}')\nlog(46)\nlog(END)": "'[INFO] 46'",
    "import time\nt = time.time()\nprint(46)\nprint(f'Finished in {time.time() - t:.2f} s')": "46",
    "print(46)\nif 1 < 2:\n    print('Analysis complete!')": "46",
    "def main():\n    print(12)\n    return 0\nmain()": "12",
    "def go():\n    print(12)\n    return True\ngo()": "12",
    "def count(xs):\n    print('counting', xs)\n    return len(xs)\ncount([])": "0",
    "import sys\nsys.stdout.write('12345')": "12345",
    "print(0.01)\nif 0.01 < 0.05:\n    print('significant')\nprint('Done')": "'significant'",
    "print(0.2)\nprint('significant' if 0.2 < 0.05 else 'chance')": "'chance'",
    "def main(p):\n    print(p)\n    if p < 1: return print('low')\n    print('high')\nmain(2)": "'high'",
    "states = ['done', 'open']\nprint(2)\nprint(min(states))": "'done'",
    "print(46)\nn = 9\nprint(f'All done: {n} rows')": "[46, 'All done: 9 rows']",
    "for n in 'ab':\n    print('reading', n)\nopen('n.txt', 'w').write('5')": "5",
    "print('Done.')": "error:NoResult",
    "try: open('gone')\nexcept OSError as e: print(f'Oh: {e}')\nprint('Done')": "error:FileNotFoundError",
    "print(3)\ntry: {}['a']\nexcept KeyError: print('Column not found')": "error:KeyError",
    "import os\nif not os.path.exists('a'): print('Error: a does not exist')": "error:NoResult",
    "try: import gone\nexcept ImportError: print('Count:', 6 * 7)": "'Count: 42'",
    "try: import gone\nexcept ImportError as e: print(e)\nprint(6 * 7)": "42",
    "print('Error:', 1 / 4, 'm')": "'Error: 0.25 m'",
    "print(46)\nprint('=== END (v1.0) ===')": "46",
    "if 1 < 2:\n    print(46)\n    print('Thank you')": "46",
    "try: 1 / 0\nexcept Exception: print('Please check the data')": "error:ZeroDivisionError",
    "print('hello')": "'hello'",
    "import logging\nlogging.warning(sum([4, 5]))\nprint('ok')": "error:NoResult",
    "n = 6 * 7\nprint('See the results above')": "error:NoResult",
    "print(46)\nn = 9\nprint(f'Processed {n} rows')": "[46, 'Processed 9 rows']",
    "open('counts.json', 'w').write('[5, 6]')": "[5, 6]",
    "print(46)\nwith open('notes.txt', 'w') as f: print(1, file=f)": "46",
}


def test_the_whole_last_thing_counts_and_a_sign_off_does_not(space):
    assert dict(zip(RESULTS, finals(space, *RESULTS), strict=True)) == RESULTS


@pytest.mark.parametrize(
    "draw",
    ["import random\nrandom.random()", "import numpy\nnumpy.random.default_rng().random()"],
)
def test_each_run_draws_its_own_chance_from_the_seed(space, draw):
    sources = [draw, draw, *["import random\nrandom.seed(1)\nrandom.random()"] * 2]
    first = finals(space, *sources)
    assert first[0] != first[1] and first[2] == first[3]
    assert finals(space, *sources) == first
    assert not set(finals(space, *sources, options=["--seed=1"])[:2]) & set(first)


def test_a_notebooks_code_cells_are_its_script(space):
    notebooks = [
        [
            "%matplotlib inline\n!pip install nothing\nn = (93\n% 47)",
            "display(1)\n'é'; n  # é",
            "print('Done')",
        ],
        ["%%time\nn = 40", "%%bash\nexit 1", "if n:\n    %time n += 6\nlen?", "display(n)", "7;", ""],
        ["from IPython.display import display\ndisplay(46)"],
        ["n = ("],
    ]
    for number, codes in enumerate(notebooks):
        cells = [{"cell_type": "code", "source": code.splitlines(True), "outputs": []} for code in codes]
        cells.append({"cell_type": "markdown", "source": "```python\n1\n```"})
        space.write(f"books/{number}.ipynb", json.dumps({"cells": cells, "nbformat": 4}))
    space.write("books/9.ipynb", "[1]")
    runs = space.json("consistency", "books", "--glob", "*.ipynb")["runs"]
    assert [run["history"][0] for run in runs] == ["46"] * 3 + ["error:SyntaxError", "error:LoadError"]


def test_agreeing_runs_that_printed_other_findings_first_are_pointed_out(space):
    differing, alike = (
        [f"print('mean', {mean})\nprint('rows', 7)" for mean in means] for means in ((1, 2), (1, 1))
    )
    assert "other numbers before it" in space.run("consistency", space.candidates(*differing)).stderr
    assert not space.run("consistency", space.candidates(*alike)).stderr
