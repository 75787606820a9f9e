"""`consistency`, `generate`, `synth` and `fit` from Python, and the example notebook."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import SAMPLES
from mock_endpoint import MockEndpoint, fenced

from behavsel_cli import Behavsel
from behavsel_cli.errors import NoIsolationError, UsageError

LINE, TEN = "def f(x): return x * ?? + ??", {"x": range(-10, 11)}


def test_synth_takes_any_kind_of_oracle_and_prints_nothing(behavsel, capsys):
    for oracle in (
        {"reference": lambda x: 3 * x + 1},
        {"reference": "def g(x): return 3 * x + 1"},
        {"reference": SAMPLES / "sketch/reference_line.py"},
        {"inputs": [{"args": [0], "expect": 1}, {"args": [2], "expect": 7}]},
    ):
        result = behavsel.synth(LINE, domain=TEN, range=range(5), **oracle)
        assert result.holes == [3, 1]
    assert "return x * 3 + 1" in repr(result)
    assert capsys.readouterr() == ("", "")


def test_the_callers_function_may_raise_slip_and_change_its_arguments(behavsel):
    def checked(x):
        if x > 4:
            raise ValueError
        return 0 // x

    sketch = "def f(x):\n    if x > ??: raise ValueError\n    return 0"
    result = behavsel.synth(sketch, reference=checked, domain=TEN)
    assert (result.holes, result.boundary.skipped) == ([4], 1)
    inputs = [([1],), ([],)]
    assert behavsel.synth("def f(x): x.append(??)", reference=lambda x: x.append(5), inputs=inputs).holes == [
        5
    ]
    assert inputs == [([1],), ([],)]


def test_time_runs_out_on_any_thread_and_the_next_call_is_unharmed(behavsel):
    asleep = "import time\ndef f(x): time.sleep(1.5)"
    with ThreadPoolExecutor(1) as thread:
        late = thread.submit(behavsel.synth, LINE, reference=asleep, domain=TEN, max_time=0.5).result()
    assert late.status == "timeout"
    assert behavsel.synth(LINE, reference="def f(x): return x", domain=TEN).holes == [1, 0]


def test_fit_takes_pairs(behavsel, capsys):
    result = behavsel.fit("linear", train=zip([0, 1, 2], [1, 4, 7], strict=True), holdout=[(5, 16)])
    assert (result.coefficients, result.holdout.rmse, result.train.r2) == ({"a": 3, "b": 1}, 0, 1)
    plane = [((0, 0), 1), ((1, 0), 3), ((0, 1), 0), ((3, 3), 4)]
    assert behavsel.fit("affine_vec", train=plane[:3], holdout=plane[3:]).status == "passed"
    assert "def f(" in repr(result) and capsys.readouterr() == ("", "")


def test_consistency_takes_strings_and_shows_each_part_alone(behavsel, space):
    data = space.write("input_data/n.txt", "46").parent
    result = behavsel.consistency(["print(open('input_data/n.txt').read())", "46", "45"], data=str(data))
    assert result.agreement == 2 / 3
    summary, history = result.summary()._repr_html_(), result.history()._repr_html_()
    assert "Final results&lt;" in summary and "History" not in summary
    assert "History" in history and "Final results&lt;" not in history


@pytest.mark.parametrize(
    ("method", "first", "options", "message"),
    [
        ("synth", LINE, {"engine": "guess"}, "engine"),
        ("synth", LINE, {"max_inputs": 0}, "max_inputs"),
        ("synth", LINE, {"reference": 3}, "reference"),
        ("synth", str(SAMPLES / "sketch/line.py"), {}, "Path"),
        ("fit", "linear", {"train": [1, 2], "holdout": []}, r"train\[0\]"),
        ("fit", "polynomial", {"train": [], "holdout": [], "degree": 9}, "degree"),
        ("consistency", ["1"], {"min_agreement": 2}, "min_agreement"),
        ("consistency", ["1"], {"examples": "assert 1"}, "examples"),
        ("generate", "Count.", {"output": "out", "runs": 0}, "runs"),
    ],
)
def test_options_are_checked(behavsel, method, first, options, message):
    with pytest.raises(UsageError, match=message):
        getattr(behavsel, method)(first, **options)


def test_a_missing_sandbox_raises(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with Behavsel(isolation="bubblewrap") as behavsel:
        with pytest.raises(NoIsolationError):
            behavsel.synth(LINE, reference=abs, domain=TEN)
        with pytest.raises(NoIsolationError):
            behavsel.fit("linear", train=[(0, 0), (1, 1)], holdout=[(2, 2)])


def test_the_example_notebook_runs_in_a_kernel(monkeypatch, tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    server = MockEndpoint()
    server.replies[:] = [fenced("print(7)")] * 3
    settings = {"MODEL": "m", "OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "", "no_proxy": "127.0.0.1"}
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    notebook = nbformat.read(SAMPLES / "tour.ipynb", 4)
    try:
        nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    finally:
        server.stop()
    shown = [
        output["data"] for cell in notebook.cells for output in cell.get("outputs", []) if "data" in output
    ]
    pages = [data["text/html"] for data in shown if "text/html" in data]
    assert "Agreement 75% (3 of 4)" in pages[0] and "History" in pages[1]
    assert "Agreement 100% (3 of 3)" in pages[2]
    assert shown[-1]["text/plain"] == "[4999, 0.9]"
