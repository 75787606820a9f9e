"""Ordinary analysis scripts work in the sandbox, and one image or table pools its votes in any form."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

for library in ("matplotlib", "pandas", "skimage", "sklearn"):
    pytest.importorskip(library)

PIXELS = "import numpy as np\nfrom PIL import Image\na = np.arange(48, dtype='uint8').reshape(6, 8)\n"
FRAME = (
    "import pandas as pd\n"
    "df = pd.DataFrame({'n': [1, 2], 'x': [0.1 + 0.2, None], 's': ['NA', None], 'id': ['1_2', '3_4'],"
    " 'ok': [True, False], 0: pd.to_datetime(['2024-01-05', None])})\n"
)
PLOT = "import matplotlib.pyplot as plt\nfig, ax = plt.subplots(figsize=(2, 1))\n"


def assert_pools(space, kind, setup, *groups, options=()):
    """The scripts of each group agree with each other, and with no others."""
    folder = space.candidates(*(setup + source for group in groups for source in group))
    document = space.json("consistency", folder, *options)
    steps = [run["steps"][0] for run in document["runs"]]
    assert [(step["kind"], step["error"]) for step in steps] == [(kind, None)] * len(steps)
    by_size = sorted(range(len(groups)), key=lambda at: -len(groups[at]))
    assert [step["cluster"] for step in steps] == [
        by_size.index(at) for at, group in enumerate(groups) for _ in group
    ]


def test_one_image_in_any_form(space):
    grey = [
        "a",
        "a.astype(float)",
        "Image.fromarray(a)",
        "Image.fromarray(a).save('final_result.png')",
        "Image.fromarray(a.astype('uint16')).save('final_result.png')",
        "np.save('final_result.npy', a)",
        "from skimage import io\nio.imsave('final_result.tif', a)",
    ]
    colour = [
        "np.dstack([a, a, 2 * a])",
        "Image.fromarray(np.dstack([a, a, 2 * a])).convert('RGBA')",
        "import matplotlib.pyplot as plt\nplt.imsave('final_result.png', np.dstack([a, a, 2 * a]))",
    ]
    mask = ["a > 9", "Image.fromarray(a > 9).save('final_result.png')"]
    assert_pools(space, "image", PIXELS, grey, colour, mask, ["a.reshape(8, 6)"], ["a[5, 7] = 0\na"])


def test_one_table_in_any_form(space):
    whole = [
        "df",
        "df.to_csv('final_result.csv')",
        "df.to_csv('final_result.csv', index=False, encoding='utf-8-sig', lineterminator='\\r\\n')",
        "df.to_csv('final_result.tsv', sep='\\t', index=False)",
        "df.to_pickle('final_result.pkl')",
        "df.set_index('n')",
        "df.set_index('n').to_csv('final_result.csv')",
    ]
    part = ["df[1:]", "df[1:].to_csv('final_result.csv')"]
    nested = ["df.set_axis(pd.MultiIndex.from_tuples([(1, 2), (3, 4)]))"]
    described = ["df[['n']].describe()", "df[['n']].describe().to_csv('final_result.csv')"]
    assert_pools(
        space, "dataframe", FRAME, whole, part, described, ["df.assign(n=[1, 3])"], ["df[:0]"], nested
    )


def test_a_figure_is_an_image(space):
    line = [
        "ax.plot([1, 2])",
        "ax.plot([1, 2])\nfig",
        "ax.plot([1, 2])\nplt.savefig('final_result.png')",
        "ax.plot([1, 2])\nplt.show()",
    ]
    vector = [
        "ax.plot([1, 2])\nfig.savefig('final_result.svg')",
        "plt.plot([1, 2])\nplt.savefig('final_result.svg')",
    ]
    assert_pools(space, "image", PLOT, line, vector, ["ax.plot([2, 1])"], ["ax.hist([[1], [2]])"])


def test_what_analysis_scripts_commonly_do(space):
    space.write("data/n.txt", "3")
    with closing(sqlite3.connect(space.root / "data/n.db")) as database:
        database.executescript("create table t (n); insert into t values (3)")
    sources = [
        "import shutil\nshutil.copy('data/n.txt', 'a')\nshutil.copy2('a', 'final_result.txt')",
        "import shutil\nshutil.copytree('data', 'mine')\nprint(open('mine/n.txt').read())",
        "from pathlib import Path\nprint((Path(__file__).resolve().parent / 'data/n.txt').read_text())",
        "from pathlib import Path\nprint((Path(__file__).parent.parent / 'data/n.txt').read_text())",
        "from pathlib import Path\nPath('a').touch()\nlen(Path('a').read_text()) + 3",
        "import tempfile\nwith tempfile.TemporaryDirectory() as d, tempfile.NamedTemporaryFile(dir=d) as f:\n"
        "    print(f.write(b'abc'))",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('-n', default=3)\np.parse_args().n",
        "import sqlite3\nsqlite3.connect('data/n.db').execute('select n from t').fetchone()[0]",
        "import sqlite3\nc = sqlite3.connect(':memory:')\nc.execute('create table t (n)')\n"
        "sqlite3.connect('mine.db').execute('create table t (n)')\n3",
        "from concurrent.futures import ThreadPoolExecutor\nsum(ThreadPoolExecutor(4).map(abs, [1, -2]))",
        "from joblib import Parallel, delayed\nsum(Parallel(n_jobs=2)(delayed(abs)(n) for n in [1, -2]))",
        "from sklearn import ensemble, model_selection\nx, y = [[0], [1]] * 3, [0, 1] * 3\n"
        "forest = ensemble.RandomForestClassifier(3, n_jobs=-1)\n"
        "len(model_selection.cross_val_score(forest, x, y, cv=3, n_jobs=2))",
        PLOT + "ax.set_title('$x^2$')\nfig.tight_layout()\nfig.savefig('a.pdf')\nprint(3)\nplt.show()",
        "import pandas as pd\npd.read_csv('data/n.txt', header=None).iloc[0, 0]",
    ]
    assert_pools(space, "numeric", "", sources, options=("--data", "data"))


def test_python_names_an_environment_that_needs_no_libraries_for_result_files(space):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", space.root / "bare"], check=True)
    folder = space.candidates(
        "open('final_result.csv', 'w').write('a,b\\n1,x\\n')",
        "open('final_result.png', 'wb').write(b'bytes')",
        "import numpy",
    )
    steps = [run["steps"][0] for run in space.json("consistency", folder, "--python", "bare")["runs"]]
    assert [step["kind"] for step in steps] == ["dataframe", "image", "error"]
