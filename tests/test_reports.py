"""--html and --junit, short of a browser."""

import io
import json
import math
import random
import re
from array import array
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from conftest import SAMPLES
from mock_endpoint import MockEndpoint, fenced

from behavsel_cli.features.consistency.thumbnails import thumbnails
from behavsel_cli.model.values import Array

BOTH = ("--html", "out/report.html", "--junit", "out/report.xml")


def junit(space, *words, code, **options):
    """Each case's element by name. The totals and the exit code must agree with them."""
    space.run(*words, *BOTH, code=code, **options)
    assert (space.root / "out/report.html").read_text().endswith("</html>")
    [suite] = ElementTree.parse(space.root / "out/report.xml").getroot()
    cases = {case.get("name"): case[0] for case in suite.iter("testcase")}
    tags = [detail.tag for detail in cases.values()]
    totals = [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]
    assert totals == [len(tags), *map(tags.count, ("failure", "error", "skipped"))]
    assert ("failure" in tags, "error" in tags) == (code == 1, code == 3)
    return cases


def having(tag, cases):
    return [name for name, detail in cases.items() if detail.tag == tag]


def test_select_skips_rejected_candidates_without_failing(space):
    space.write("examples.txt", "assert absolute(-2) == 2")
    cases = junit(space, "select", SAMPLES, "--examples", "examples.txt", code=0)
    assert having("skipped", cases) == ["2 solution_2.py", "4 solution_4.py"]
    assert "absolute(-2) gave -2, expected 2" in cases["2 solution_2.py"].get("message")
    assert cases["0 solution_0.py"].text.startswith("Selected.")


def test_select_fails_when_nothing_is_selectable(space):
    cases = junit(space, "select", space.candidates("def f(x):\n    1 / 0", "def (", inputs="[1]"), code=1)
    assert having("failure", cases) == ["selection"]
    assert cases["selection"].get("message").startswith("Nothing to select")


@pytest.mark.parametrize(("minimum", "code"), [("0.6", 0), ("0.61", 1)])
def test_agreement_fails_only_below_the_minimum(space, minimum, code):
    scripts = space.candidates("46", "46.0", "print(46)", "7", "1 / 0")
    for words in (("select", SAMPLES), ("consistency", scripts)):
        cases = junit(space, *words, "--min-agreement", minimum, code=code)
        assert having("failure", cases) == ["agreement"] * code
    assert having("skipped", cases) == ["solution_3.py", "solution_4.py"]
    assert "ten equal ones prove nothing" in cases["agreement"].text


def test_diff_fails_each_candidate_that_differs(space):
    cases = junit(space, "diff", SAMPLES / "solution_0.py", SAMPLES, code=1)
    assert having("failure", cases) == ["2 solution_2.py", "4 solution_4.py"]
    assert cases["2 solution_2.py"].get("message") == "Differs on absolute(-1)"
    assert "reference: 1\n  candidate: -1" in cases["2 solution_2.py"].text
    junit(space, "diff", SAMPLES / "solution_0.py", SAMPLES / "solution_1.py", code=0)


def test_diff_fails_when_it_is_inconclusive(space):
    space.write("reference.py", "def f(x):\n    assert False")
    cases = junit(
        space, "diff", "reference.py", space.candidates("def f(x):\n    return x", inputs="[1]"), code=1
    )
    assert cases["0 solution_0.py"].get("message").startswith("Inconclusive (the reference answered none")


@pytest.mark.parametrize("command", ["select", "diff", "consistency"])
def test_xml_is_well_formed_whatever_candidates_say(space, command):
    source = r"def f(x):" + "\n" + r"    raise ValueError(']]></a>&\"\0\x1b\x0b\ud800\uffff\r é')"
    space.write("cands/solution_\x01<\udcff.py", source + "\nf(1)" * (command == "consistency"))
    space.write("cands/inputs.yaml", "[1]")
    reference = [space.write("reference.py", "def f(x):\n    return x")] * (command == "diff")
    cases = junit(space, command, *reference, "cands", code=int(command != "consistency"))
    name, detail = list(cases.items())[-1]
    assert name.endswith(r"solution_\x01<\udcff.py")
    assert r']]></a>&"\x00\x1b\x0b\ud800\uffff\r é' in detail.text


def test_generate_writes_both_and_reports_unfinished_runs_as_an_error(space):
    pytest.importorskip("openai")
    server = MockEndpoint()
    words = ["generate", "Count.", "--output", "runs", "--base-url", server.url, "--model", "m"]
    words += ["--runs", "2", "--parallel", "1", "--feedback-rounds", "0"]
    env = {"OPENAI_API_KEY": "key", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    try:
        server.replies[:] = [fenced("46"), *[""] * 10]
        assert having("error", junit(space, *words, code=3, env=env)) == ["generation"]
        assert "unfinished" in (space.root / "out/report.html").read_text()
        server.replies[:] = [fenced("47")]
        cases = junit(space, *words, "--min-agreement", "1", code=1, env=env)
        assert having("failure", cases) == ["agreement"]
        assert "`select` afterwards" in space.run(*words, *BOTH, "--entry", "f", code=2, env=env).stderr
    finally:
        server.stop()


def test_reports_change_nothing_that_is_printed(space):
    plain, reported = space.run("select", SAMPLES), space.run("select", SAMPLES, *BOTH)
    assert (plain.stdout, plain.stderr) == (reported.stdout, reported.stderr)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--html", "cands"], "that is a folder"),
        (["--junit", "cands/solution_0.py"], "that is a Python file"),
        (["--html", "same", "--junit", "cands/../same"], "Give each its own file"),
    ],
)
def test_a_mistaken_report_name_is_refused(space, words, cause):
    space.candidates("def f(x):\n    return x", inputs="[1]")
    assert cause in space.run("select", "cands", *words, code=2).stderr
    assert (space.root / "cands/solution_0.py").read_text() == "def f(x):\n    return x"


def test_reports_load_only_the_libraries_that_they_need(space):
    def loaded(*words):
        imports = space.run("select", SAMPLES, "--json", *words, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        return set(re.findall(r"\| +(jinja2|rich|numpy|PIL)$", imports, re.MULTILINE))

    assert loaded() == set()
    assert loaded(*BOTH) == {"jinja2"}


def test_a_page_says_what_it_leaves_out_and_keeps_the_separating_input(space):
    long = "def f(x):\n    return x + (x == 1499)\n" + ("#" * 99 + "\n") * 50_000
    folder = space.candidates("def f(x):\n    return x", long, inputs=json.dumps(list(range(1500))))
    space.run("cluster", folder, "--html", "report.html")
    page = (space.root / "report.html").read_text()
    assert "It shows 1,000 of 1,500 inputs." in page
    assert re.search(r"The file has 1,000,\d+ more characters", page)
    assert json.loads(re.search('id="map-data">(.*)</script>', page)[1])["calls"][-1] == "f(1499)"


def thumbnail(shape, items):
    made = thumbnails({0: Array(shape, "", items)}).get(0)
    images = pytest.importorskip("PIL.Image")
    return made and images.open(io.BytesIO(b64decode(made.address.partition(",")[2])))


def test_colour_thumbnails_hold_the_images_own_pixels():
    numpy, draw = pytest.importorskip("numpy"), random.Random(0)
    for _ in range(30):
        shape = (*draw.sample([draw.randint(1, 9), draw.randint(1, 2000)], 2), draw.randint(2, 4))
        data = draw.randbytes(math.prod(shape))
        step = math.ceil(max(shape[:2]) / 640)
        expected = numpy.frombuffer(data, "uint8").reshape(shape)[::step, ::step]
        assert numpy.array_equal(thumbnail(shape, array("B", data)), expected)


@pytest.mark.parametrize(
    ("shape", "items", "pixels"),
    [
        ((1, 2), [False, True], [0, 255]),
        ((1, 3), [-10, 0, 40], [0, 51, 255]),
        ((1, 2), [0, 0], [0, 0]),
        ((1, 2), [-3, -3], [0, 0]),
        ((2, 3), [1.0, 2.0, math.nan, math.inf, None, 10**400], [0, 255, 0, 0, 0, 0]),
        ((1, 1, 3), [0.2, 0.4, 0.6], [51, 102, 153]),
        ((1, 1, 3), [20, 40, 60], [20, 40, 60]),
        ((3, 1, 5), [9] * 5 + [0, 1, 0, 1, 0] + [9] * 5, [0, 255, 0, 255, 0]),
        ((1, 2), ["a", 1j], None),
        ((0, 5), [], None),
    ],
)
def test_thumbnails_scale_any_numbers_and_skip_what_has_none(shape, items, pixels):
    image = thumbnail(shape, items)
    assert (image and list(image.tobytes())) == pixels
