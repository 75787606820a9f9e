"""The HTML reports, as Chromium shows them."""

import io
import json
import shutil
from base64 import b64decode

import pytest
from browser import Browser
from conftest import SAMPLES

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")

TAG = "<img src=x onerror=document.title=1>"
HOSTILE = f"</script></pre>\"'>{TAG}<script>document.title=1</script><!--{{{{7*7}}}}"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = Browser(CHROMIUM, tmp_path_factory.mktemp("profile"))
    yield chromium
    chromium.close()


@pytest.fixture
def show(space, browser):
    """Opens a command's page. No page may fetch anything, or have a script error."""
    page = space.root / "report.html"

    def run(*words, code=0):
        space.run(*words, "--html", page, code=code)
        browser.open(page)
        assert browser.requests == [page.as_uri()]
        assert not browser.complaints
        return browser

    return run


def rows(page, table):
    return page.each(f"{table} tbody tr", "[...it.cells].map(cell => cell.textContent.trim())")


def test_the_page_shows_picks_sizes_separating_inputs_and_sources(show):
    page = show("select", SAMPLES, "--budget", "2")
    assert page.each("h1") == ["absolute: 5 candidates, 3 inputs, 3 clusters"]
    assert page.each(".size") == ["3 candidates", "1 candidate", "1 candidate"]
    assert page.each(".tag") == ["pick 1", "pick 2", "has errors"]
    assert page.each("#separating thead .mark + code") == ["absolute(-2)"]
    assert rows(page, "#separating")[2] == ["4 solution_4.py", "1", "-1", "error:ZeroDivisionError", "0"]
    assert page.each("#cluster-1 code") == [(SAMPLES / "solution_2.py").read_text().strip()]
    assert page.each("mark") == ["return 1 // x"]


def test_the_map_colours_each_cell_by_how_common_its_output_is(show):
    page = show("cluster", SAMPLES)
    shades = [
        [
            page.each(
                "#map svg path:not(.rules)", f"it.isPointInFill(new DOMPoint({x}, {y})) && it.classList[0]"
            )
            for x in (0.5, 1.5, 2.5)
        ]
        for y in (5, 55, 70, 90)
    ]
    assert [[" ".join(filter(None, cell)) for cell in row] for row in shades] == [
        ["first", "first", "first"],
        ["first", "first", "first"],
        ["second", "first", "first"],
        ["third", "error", "second"],
    ]


def test_the_map_is_read_by_mouse_or_keyboard_and_leads_to_the_cluster(space, show):
    sources = [f"def f(x):\n    return x * {factor}" for factor in range(8)]
    page = show("cluster", space.candidates(*sources, inputs="[1, 10]"))
    page.point("#map", across=0.9, down=0.99)
    assert page.each("#readout") == ["7 solution_7.py (1 candidate)\nf(10) → 70"]
    page.each("#map", "it.focus()")
    for key in ("ArrowUp", "ArrowLeft", "ArrowLeft"):
        page.send("Input.dispatchKeyEvent", type="keyDown", key=key)
    assert page.each("#readout") == ["6 solution_6.py (1 candidate)\nf(1) → 6"]
    page.point("#map", down=0.99, click=True)
    assert page.each("details[open]", "it.id") == ["cluster-0", "cluster-7"]
    assert not page.complaints


def test_the_page_follows_the_system_theme_and_its_own_button(show):
    page = show("cluster", SAMPLES)

    def is_dark():
        return int(page.each("body", r"getComputedStyle(it).backgroundColor.match(/\d+/)[0]")[0]) < 128

    for scheme in ("dark", "light"):
        page.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        assert is_dark() == (scheme == "dark")
    page.point("#theme", click=True)
    assert is_dark()


def test_a_thousand_candidates_can_each_be_found(space, show):
    sources = [f"def f(x):\n    return x * {factor}" for factor in range(1000)]
    page = show("cluster", space.candidates(*sources, inputs=json.dumps(list(range(100)))))
    assert len(page.each("details", "0")) == 1000
    assert page.value("document.querySelectorAll('*').length") < 30_000
    assert (space.root / "report.html").stat().st_size < 3_000_000
    page.point(".search input", click=True)
    page.send("Input.insertText", text="Solution_777")
    assert page.each("details:not([hidden]) code") == ["def f(x):\n    return x * 777"]


@pytest.mark.parametrize("command", ["cluster", "select", "diff", "consistency"])
def test_hostile_text_stays_text(space, show, command):
    text = HOSTILE + "\x1b\ud800\u202e"
    for name, action in (("1", "return TEXT"), (TAG, "raise type(TEXT[:-3], (Exception,), {})(TEXT)")):
        source = f"TEXT = {text!r}  # {HOSTILE}\ndef f(x):\n    print(TEXT)\n    {action}\n"
        space.write(f"cands/solution_{name}.py", source + "f(0)\n" * (command == "consistency"))
    space.write("cands/inputs.yaml", json.dumps([HOSTILE]))
    reference = [space.write("reference.py", "def f(x):\n    return 0")] * (command == "diff")
    page = show(command, *reference, "cands", code=int(command == "diff"))
    if command in ("cluster", "select"):
        page.point("#map", down=0.9)
        assert TAG in page.each("#readout")[0]
    assert page.each("img, script:not([type])", "it.tagName") == ["SCRIPT"]
    assert "behavsel" in page.value("document.title")
    assert any(name.endswith(f"solution_{TAG}.py") for name in page.each(".name"))
    assert sum(f"# {HOSTILE}\n" in source for source in page.each("pre code")) == 2
    assert any(HOSTILE + r"\x1b\ud800\u202e" in it for it in page.each(".trouble, .contrast dd"))
    assert not {"\x1b", "\u202e"} & set(page.value("document.body.textContent"))
    assert not page.complaints


def test_the_policy_stops_markup_that_got_into_the_page(space, show):
    page = show("cluster", SAMPLES)
    space.write("beside.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    file = space.root / "report.html"
    added = "<script>document.title = 1</script><img src=beside.svg></main>"
    page.open(space.write("changed.html", file.read_bytes().replace(b"</main>", added.encode())))
    assert "behavsel" in page.value("document.title")
    assert page.each("img", "it.naturalWidth") == [0]


def test_diff_shows_the_input_and_both_answers(show):
    page = show("diff", SAMPLES / "solution_0.py", SAMPLES, code=1)
    assert page.each(".figures dd") == ["2", "0", "2"]
    assert page.each(".contrast dd")[:3] == ["absolute(-1)", "1", "-1"]
    assert page.each("h2") == ["Differences", "No difference found", "The reference"]
    assert "Other inputs may still differ." in page.each(".verdict")[0]


def test_diff_with_a_driver_shows_every_probe(space, show):
    space.write("reference.py", "A, B = 1, 2")
    space.write("driver.py", "def probe_a(m):\n    return m.A\ndef probe_b(m):\n    return m.B")
    page = show(
        "diff",
        "reference.py",
        space.candidates("A, B = 1, 2", "A, B = 1, 3"),
        "--driver",
        "driver.py",
        code=1,
    )
    assert rows(page, "#probes") == [
        ["reference", "1", "2"],
        ["0 solution_0.py", "1", "2"],
        ["1 solution_1.py", "1", "3 differs"],
    ]


def test_consistency_shows_history_histogram_strings_and_both_caveats(space, show):
    runs = [["1 / 0", "5", "46"], ["46.0"], ["46", "7"], ["'many'"], ["print('many')"], ["'few'"]]
    for run, steps in enumerate(runs):
        for step, source in enumerate(steps):
            space.write(f"runs/run_{run}/step_{step}.py", source)
    page = show("consistency", "runs", "--min-agreement", "0.9", code=1)
    assert rows(page, "#history")[:3] == [
        ["run_0", "ZeroDivisionError", "5", "A46"],
        ["run_1", "", "", "A46.0"],
        ["run_2", "", "A46", "C7"],
    ]
    standings = page.each("#history a", "it.classList[1]")
    assert standings[:7] == ["error", "dropped", "leading", "leading", "leading", "alone", "shared"]
    assert page.each(".histogram li", "[...it.children].map(part => part.textContent)") == [
        ["1", "7"],
        ["2", "46"],
    ]
    assert rows(page, "#strings") == [["2", "", "B'many'"], ["1", "", "D'few'"]]
    [verdict] = page.each(".verdict")
    assert "At least 4 of 6 must be wrong." in verdict
    assert "at least nine are wrong" in verdict and "ten equal ones prove nothing" in verdict
    page.point("#history a.error", click=True)
    assert page.each("details[open] mark") == ["1 / 0"]


def test_images_and_tables_get_previews_without_the_scripts_own_bytes(space, show):
    images = pytest.importorskip("PIL.Image")
    folder = space.candidates(
        """
        from PIL import Image
        Image.new("RGB", (3, 2), (10, 20, 30)).save("final_result.png")
        open("final_result.png", "ab").write(b"smuggled")
        """,
        "open('final_result.svg', 'w').write('<svg><text>smug' + 'gled</text></svg>')",
        "open('final_result.csv', 'w').write('n,<b>\\n' + '1,<i>\\n' * 50)",
    )
    page = show("consistency", folder)
    [address] = page.each("image", "it.getAttribute('href')")
    data = b64decode(address.removeprefix("data:image/png;base64,"))
    assert b"smuggled" not in data
    assert images.open(io.BytesIO(data)).tobytes() == bytes([10, 20, 30] * 6)
    assert page.each("use", "it.getBBox().width") == [3, 3]
    assert page.each(".image-result")[0].startswith("<svg file ")
    assert page.each(".preview thead th") == ["", "n", "<b>"]
    assert rows(page, ".preview") == [[str(row), "1", "'<i>'"] for row in range(6)]
