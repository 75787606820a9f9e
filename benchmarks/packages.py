"""Runs a small program for each of some popular packages, under plain Python and in each sandbox.

    python benchmarks/packages.py [--python VENV] [PACKAGE ...]

A package that is not installed is skipped. The exit code is 1 if any result differs.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from behavsel_cli import Behavsel
from behavsel_cli.errors import BehavselError
from behavsel_cli.sandbox.launch import interpreter

# Each leaves its answer in `result`.
PROGRAMS = {
    "numpy": "import numpy as np\nresult = np.linalg.solve([[3, 1], [1, 2]], [9, 8]).round(6).tolist()",
    "pandas": """import pandas as pd
pd.DataFrame({"k": list("abab"), "v": [1, 2, 3, 4]}).to_csv("t.csv")
result = pd.read_csv("t.csv").groupby("k").v.sum().to_dict()""",
    "scipy": """from scipy import optimize, stats
result = round(optimize.brentq(lambda x: x * x - 2, 0, 2), 6), round(float(stats.norm.cdf(1)), 6)""",
    "sklearn": """from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
points = [[0], [1], [10], [11]]
labels = KMeans(2, n_init=2, random_state=0).fit_predict(points)
models = KNeighborsClassifier(1), RandomForestClassifier(5, n_jobs=-1, random_state=0)
result = [model.fit(points, labels).predict([[9]]).tolist() for model in models]""",
    "sympy": "import sympy\nx = sympy.Symbol('x')\nresult = str(sympy.integrate(x * sympy.sin(x), x))",
    "networkx": "import networkx as nx\nresult = nx.shortest_path_length(nx.petersen_graph(), 0, 7)",
    "polars": """import polars as pl
pl.DataFrame({"k": list("abab"), "v": [1, 2, 3, 4]}).write_parquet("t.parquet")
result = pl.scan_parquet("t.parquet").group_by("k").agg(pl.sum("v")).sort("k").collect().rows()""",
    "duckdb": """import duckdb
database = duckdb.connect("t.duckdb")
database.sql("create table t as select * from range(1000)")
result = database.sql("select sum(range) from t").fetchall(), duckdb.sql("select 42").fetchall()""",
    "numba": """import numba
@numba.njit(cache=True, parallel=True)
def total(n):
    s = 0
    for i in numba.prange(n):
        s += i
    return s
result = total(100)""",
    "cv2": """import cv2, numpy as np
image = np.zeros((600, 600), np.uint8)
cv2.circle(image, (50, 50), 20, 255, -1)
cv2.imwrite("t.png", cv2.GaussianBlur(image, (5, 5), 0))
result = cv2.connectedComponents(cv2.imread("t.png", 0))[0]""",
    "torch": """import torch
torch.manual_seed(0)
model = torch.nn.Linear(2, 1)
optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
for batch in torch.utils.data.DataLoader(torch.ones(8, 2), batch_size=4):
    model(batch).pow(2).mean().backward()
    optimiser.step()
result = round(model.bias.item(), 4)""",
    "psutil": "import psutil\nresult = psutil.Process().memory_info().rss > 0, psutil.virtual_memory().total",
    "matplotlib": """import matplotlib.pyplot as plt
plt.plot([1, 2, 4])
plt.title("growth")
plt.savefig("t.png")
result = plt.imread("t.png").shape""",
    "PIL": """from PIL import Image
Image.new("RGB", (8, 8), "red").save("t.jpg")
result = Image.open("t.jpg").resize((2, 2)).getpixel((0, 0))""",
    "skimage": """from skimage import data, filters, measure
coins = data.coins()
result = int(measure.label(coins > filters.threshold_otsu(coins)).max())""",
    "statsmodels": """import statsmodels.api as sm
result = sm.OLS([1, 3, 5, 8], sm.add_constant([0, 1, 2, 3])).fit().params.round(6).tolist()""",
    "pyarrow": """import pyarrow as pa, pyarrow.parquet as pq
pq.write_table(pa.table({"v": [1, 2, 3]}), "t.parquet")
result = pq.read_table("t.parquet").to_pydict()""",
    "xgboost": """import xgboost
model = xgboost.XGBRegressor(n_estimators=5).fit([[0], [1], [2], [3]], [0, 1, 2, 3])
result = round(float(model.predict([[2]])[0]), 4)""",
    "lightgbm": """import lightgbm, numpy as np
model = lightgbm.LGBMRegressor(n_estimators=5, verbose=-1).fit(np.arange(99).reshape(-1, 1), np.arange(99))
result = round(float(model.predict([[2]])[0]), 4)""",
    "pydantic": """import pydantic
result = pydantic.create_model("User", age=(int, ...)).model_validate_json('{"age": "7"}').model_dump()""",
    "sqlalchemy": """import sqlalchemy as sa
with sa.create_engine("sqlite:///t.db").begin() as database:
    database.execute(sa.text("create table t as select 7 as v"))
    result = database.execute(sa.text("select v from t")).scalar()""",
    "lxml": "from lxml import etree\nresult = etree.fromstring('<a><b>1</b><b>2</b></a>').xpath('sum(//b)')",
    "shapely": "from shapely import Point\nresult = round(Point(0, 0).buffer(1).area, 6)",
    "h5py": """import h5py
with h5py.File("t.h5", "w") as file:
    file["v"] = [1, 2, 3]
result = h5py.File("t.h5")["v"][:].tolist()""",
    "joblib": """import joblib
square = joblib.Memory("cache", verbose=0).cache(pow)
result = joblib.Parallel(n_jobs=2)(joblib.delayed(square)(n, 2) for n in range(4))""",
    "tqdm": "from tqdm import tqdm\nresult = sum(tqdm(range(10)))",
}


def outside(python: str, source: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.py").write_text(f"{source}\nprint(repr(f(0)))")
        return subprocess.run([python, "program.py"], cwd=folder, capture_output=True, text=True, check=False)


def inside(python: str, isolation: str, source: str) -> str:
    with Behavsel(python=python, isolation=isolation, timeout=120, jobs=1) as behavsel:
        try:
            [outcome] = behavsel.cluster([source], inputs=[0], entry="f").record.results.rows[0]
        except BehavselError as error:
            return str(error)
    return outcome.failure.summary if outcome.failure else outcome.text()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    with Behavsel(python=options.python) as behavsel:
        python = interpreter(behavsel.settings)
    differing = 0
    for package in options.packages:
        source = f"{PROGRAMS[package]}\ndef f(_):\n    return repr(result)"
        plain = outside(python, source)
        if plain.returncode:
            print(f"{package:12} skipped: {plain.stderr.splitlines()[-1]}")
            continue
        wanted = plain.stdout.splitlines()[-1]
        results = {isolation: inside(python, isolation, source) for isolation in ("landlock", "bubblewrap")}
        wrong = {isolation: got for isolation, got in results.items() if got != wanted}
        print(f"{package:12} {f'differs: {wanted} but {wrong}' if wrong else 'agrees'}", flush=True)
        differing += bool(wrong)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
