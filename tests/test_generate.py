"""`generate`, against a server on a loopback port."""

import json
import os
import shutil
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pytest
from conftest import COMMAND
from mock_endpoint import MockEndpoint, Raw, completion, fenced, refusal

pytest.importorskip("openai")

KEY = "sk-test-0123456789abcdef"
CLEAN = {"OPENAI_API_KEY": "", "OPENAI_BASE_URL": "", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
ONE_DRAFT = ("--feedback-rounds", "0")


@pytest.fixture
def server():
    endpoint = MockEndpoint()
    yield endpoint
    endpoint.stop()


def command_line(server, *options, prompt="Count."):
    usual = ("--output", "out", "--base-url", server.url, "--model", "m", "--runs", "1", "--parallel", "1")
    return ["generate", prompt, *usual, *options]


@pytest.fixture
def generate(space, server):
    def run(replies, *options, prompt="Count.", code=0, key=KEY):
        """Every reply must be asked for, and no more."""
        server.replies[:] = replies
        words = command_line(server, *options, prompt=prompt)
        done = space.run(*words, code=code, env={**CLEAN, "OPENAI_API_KEY": key})
        assert not server.replies, done.stderr
        assert "one request too many" not in done.stderr
        return done

    return run


def histories(done):
    return [run["history"] for run in json.loads(done.stdout)["runs"]]


def test_a_run_is_written_fixed_reviewed_and_tidied(space, server, generate):
    space.write("data/n.txt", "45")
    codes = ["n = 1\nprint(n / 0)", "print(open('data/n.txt').read())", "print(46)", "# Tidy.\nprint(46.0)"]
    done = generate(map(fenced, codes), "--final-touch", "--data", "data", "--temperature", "0.5")
    assert [(space.root / f"out/run_1/step_{n}.py").read_text() for n in (1, 2, 3, 4)] == [
        code + "\n" for code in codes
    ]
    write, fix, review, tidy = server.requests
    assert write == "Count."
    assert "line 2, in <module>\n    print(n / 0)\nZeroDivisionError: division by zero" in fix
    assert codes[1] in review
    assert "The result is 45" in review
    assert codes[2] in tidy
    assert "data/n.txt" in server.bodies[0]["messages"][0]["content"]
    assert server.bodies[0]["temperature"] == 0.5
    assert done.stdout == space.run("consistency", "out", "--data", "data").stdout


def test_fixing_stops_after_its_attempts_and_prose_counts_as_a_failed_draft(generate):
    done = generate(["I can't help with that.", "print(a)", fenced("x = 1")], "--json")
    assert histories(done) == [["error:SyntaxError", "error:NameError", "error:NoResult"]]


@pytest.mark.parametrize("verdict", ["No changes.", "OK", fenced("# Fine.\nprint( 2 )")])
def test_reviews_stop_early_when_nothing_changes(generate, verdict):
    done = generate([fenced("print(1)"), fenced("print(2)"), verdict], "--feedback-rounds", "5", "--json")
    assert histories(done) == [["1", "2"]]


def test_a_review_that_breaks_the_script_for_good_is_undone(generate):
    done = generate(map(fenced, ["print(1)", "a", "b"]), "--fix-attempts", "1", "--json")
    assert histories(done) == [["1", "error:NameError", "error:NameError", "1"]]


def test_a_final_touch_that_changes_the_result_is_dropped(generate):
    done = generate(map(fenced, ["print(1)", "print(2)"]), *ONE_DRAFT, "--final-touch", "--json")
    assert histories(done) == [["1"]]
    assert "dropped" in done.stderr
    generate([], *ONE_DRAFT, "--final-touch")


def test_runs_are_independent_and_overlap(server, generate):
    together = threading.Barrier(3, timeout=30)

    def reply(number):
        return lambda: (together.wait(), fenced(f"print({number})"))[1]

    options = ("--runs", "3", "--parallel", "3", "--min-agreement", "0.9", "--json")
    done = generate(map(reply, (1, 1, 2)), *ONE_DRAFT, *options, code=1)
    assert sorted(histories(done)) == [["1"], ["1"], ["2"]]
    assert server.requests == ["Count."] * 3


def test_identical_first_replies_are_pointed_out(generate):
    assert "--temperature" in generate([fenced("1")] * 2, *ONE_DRAFT, "--runs", "2").stderr


def test_an_interrupted_job_continues_without_asking_again(space, server, generate):
    asked, released = threading.Event(), threading.Event()
    server.replies[:] = [fenced("1 / 0"), lambda: (asked.set(), released.wait(60), "")[2]]
    words = [COMMAND, *command_line(server)]
    with subprocess.Popen(words, cwd=space.root, env={**os.environ, **CLEAN}, stderr=subprocess.PIPE) as job:
        try:
            assert asked.wait(60)
            assert "another `generate`" in generate([], code=2).stderr
            job.send_signal(signal.SIGINT)
            assert job.wait(30) == 130
        finally:
            released.set()
            job.kill()
    assert histories(generate([fenced("5"), "No changes."], "--json")) == [["error:ZeroDivisionError", "5"]]
    (space.root / "out/run_1/step_2.py").unlink()
    more = generate([fenced("6"), "No changes."], "--runs", "2", "--json")
    assert histories(more) == [["error:ZeroDivisionError", "5"], ["6"]]


def test_other_work_in_the_folder_is_never_overwritten_or_mixed_in(space, generate):
    mine = space.write("out/run_1/step_1.py", "'mine'")
    assert "step_1.py" in generate([], code=2).stderr
    assert mine.read_text() == "'mine'"
    mine.unlink()
    generate([fenced("1")], *ONE_DRAFT)
    assert "another prompt" in generate([], prompt="Something else.", code=2).stderr
    space.write("out/run_1/transcript.json", "[{")
    assert "damaged" in generate([], code=2).stderr


def test_rate_limits_and_bad_replies_are_retried(generate):
    cut_off = completion("```python\nprint(4", "length")
    replies = [
        refusal(429, "slow down"),
        refusal(503, "busy"),
        completion(None),
        cut_off,
        fenced("print(46)"),
    ]
    assert histories(generate(replies, *ONE_DRAFT, "--json")) == [["46"]]


def test_a_run_without_a_whole_reply_is_reported_and_the_others_finish(space, generate):
    cut_off = completion("```python\nprint(4", "length")
    done = generate([*[cut_off] * 3, *[""] * 3, fenced("1")], *ONE_DRAFT, "--runs", "3", "--json", code=3)
    assert histories(done) == [["1"]]
    assert "run_1: after 3 tries the model's reply was still cut off" in done.stderr
    assert "run_2: after 3 tries the model's reply was still empty" in done.stderr
    assert not (space.root / "out/run_1").exists()


@pytest.mark.parametrize(
    ("replies", "code", "advice"),
    [
        ([refusal(401, f"Bad key {KEY}, or sk-test***cdef")], 2, "Check the key in OPENAI_API_KEY"),
        ([refusal(404, "no model")], 2, "--model"),
        ([refusal(429, f"slow down, {KEY}")] * 2, 3, "--parallel"),
        ([Raw(500, f"<p>{KEY}</p>")] * 2, 3, "HTTP 500"),
        ([Raw(200, "<html>Welcome</html>")], 3, "other than a chat completion"),
        ([refusal(400, f"too long for {KEY}")] * 2, 3, "run_1, run_2: the endpoint refused"),
    ],
)
def test_a_failing_endpoint_gets_a_clear_error_without_the_key(generate, replies, code, advice):
    done = generate(replies, "--retries", "1", "--runs", "2", code=code)
    assert advice in done.stderr
    assert "cdef" not in done.stderr + done.stdout


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_a_draft_in_a_reviews_reasoning_is_not_a_change(generate, opening):
    review = f"{opening}Perhaps:\n```python\nprint(2)\n```\nNo, worse.</think>\nNo change is needed."
    assert histories(generate([fenced("print(1)"), review], "--json")) == [["1"]]


@pytest.mark.parametrize(
    ("verdict", "history"),
    [("But that is worse, so **no change is needed.**", ["1"]), ("No other changes are needed.", ["1", "2"])],
)
def test_a_reviews_last_words_say_whether_its_code_is_a_change(generate, verdict, history):
    review = f"Consider:\n```python\nprint(2)\n```\n{verdict}"
    assert histories(generate([fenced("print(1)"), review], "--json")) == [history]


def test_a_reply_that_the_server_gave_up_on_is_asked_for_again(generate):
    replies = [refusal(200, "overloaded"), *(completion(fenced("4"), why) for why in ("abort", "error"))]
    assert histories(generate([*replies, fenced("46")], *ONE_DRAFT, "--json")) == [["46"]]


def test_the_newer_name_of_max_tokens_is_used_where_the_older_is_refused(server, generate):
    unsupported = refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    generate([unsupported, fenced("1"), "No changes."], "--max-tokens", "9")
    assert [body.get("max_completion_tokens") for body in server.bodies] == [None, 9, 9]
    assert "max_tokens" not in server.bodies[-1]


@pytest.mark.parametrize(
    ("replies", "advice"),
    [
        ([refusal(200, "upstream is down")], "upstream is down"),
        ([refusal(429, "no funds", code="insufficient_quota")], "Add credit"),
        ([completion(None, refusal="I won't")], "refused the task (I won't)"),
        ([completion("", "content_filter")] * 3, "content filter"),
        ([completion("1 1 1", "repetition")] * 3, "repeating itself"),
    ],
)
def test_each_kind_of_bad_reply_gets_its_own_advice(generate, replies, advice):
    said = generate(replies, "--retries", "0", code=3).stderr
    assert advice in said
    assert "--max-tokens" not in said and "--parallel" not in said


def test_runs_with_one_script_draw_their_own_chance(space, generate):
    done = generate([fenced("import random\nrandom.random()")] * 2, *ONE_DRAFT, "--runs", "2", "--json")
    assert len({final for [final] in histories(done)}) == 2
    assert histories(done) == histories(space.run("consistency", "out", "--json"))


def test_a_folder_of_the_first_release_continues(space, generate):
    shutil.copytree(Path(__file__).parent / "stored/generate", space.root / "out")
    done = generate([fenced("print(46)"), fenced("46"), "No changes."], "--runs=2", "--json")
    assert histories(done) == [["error:ZeroDivisionError", "45", "46"], ["46"]]


def test_a_dead_endpoint_gets_a_clear_error(generate):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        assert f"{url} can't be reached" in generate([], "--base-url", url, "--retries", "0", code=3).stderr


def test_without_an_endpoint_or_key_nothing_is_sent_or_written(space):
    done = space.run("generate", "Count.", "--output", "out", env=CLEAN, code=2)
    assert "nothing was sent" in done.stderr
    assert not (space.root / "out").exists()


def test_the_key_reaches_the_endpoint_and_nothing_else(space, server, generate):
    looks = "import os\nprint(dict(os.environ))"
    done = generate([fenced(looks), f"Your key is {KEY}."], "--json", prompt=f"Count. {KEY}")
    assert server.keys == [f"Bearer {KEY}"] * 2
    assert "PYTHONHASHSEED" in done.stdout
    written = "".join(path.read_text() for path in space.root.rglob("*") if path.is_file())
    assert KEY not in written + done.stdout + done.stderr + json.dumps(server.bodies)


def test_a_key_in_the_wrong_place_is_refused_and_not_repeated(space, server, generate):
    space.write("data/.env", f"OPENAI_API_KEY={KEY}")
    with_password = server.url.replace("//", f"//me:{KEY}@")
    for options in (("--data", "data"), ("--base-url", with_password), ("--key-env", KEY)):
        assert KEY not in generate([], *options, code=2).stderr
    assert "cdef" not in generate([], key=f"{KEY}\nx", code=2).stderr


def test_a_prompt_file_is_read_and_a_local_server_needs_no_key(space, server, generate):
    space.write("task.md", "Count\r\nthem.\r\n".encode("utf-8-sig"))
    generate([fenced("1")], *ONE_DRAFT, prompt="task.md", key="")
    assert server.requests == ["Count\nthem."]
    assert "missing.md" in generate([], prompt="missing.md", code=2).stderr


def test_entry_writes_functions_that_cluster_accepts(space, server, generate):
    space.write("examples.py", "assert double(3) == 6")
    codes = ["def twice(x): return 2 * x", "def double(x): return x * x", "def double(x): return 2 * x"]
    options = ("--entry", "double", "--examples", "examples.py")
    done = generate(map(fenced, [*codes, "def double(x): return x + x"]), *options, *ONE_DRAFT, "--runs", "2")
    assert done.stdout.split() == ["out/solution_0.py", "out/solution_1.py"]
    assert "does not define 'double'" in server.requests[1]
    assert "double(3), which must give 6:\nThe result is 9" in server.requests[2]
    suggested = done.stderr.splitlines()[-1].partition("behavsel cluster ")[2].split()
    assert space.clusters(*suggested) == [[0, 1]]


def test_without_inputs_a_function_only_has_to_load(space, generate):
    done = generate([fenced("def f(x): return x"), "No changes."], "--entry", "f", "--json")
    assert json.loads(done.stdout)["solutions"] == ["out/solution_0.py"]
    assert "--inputs" in generate([], "--entry", "f", "--final-touch", code=2).stderr


def test_another_providers_server_is_told_nothing_of_the_openai_account(space, server):
    server.replies[:] = [fenced("print(1)")]
    account = dict.fromkeys(("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS"), "A: private")
    words = command_line(server, *ONE_DRAFT, "--key-env", "OTHER_KEY")
    space.run(*words, env={**CLEAN, **account, "OTHER_KEY": KEY})
    assert KEY in server.headers[0]
    assert "private" not in server.headers[0]
