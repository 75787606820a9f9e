"""Inputs files: every form means what was typed, and the rest get a message with file and line."""

import json
import math
import os
import time
from fractions import Fraction

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.inputs_file import dump_inputs, inputs_from_items, load_inputs
from behavsel_cli.model.calls import Arguments, Stdin
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.values import Alias, render

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
texts = st.text(st.characters(), max_size=6) | st.sampled_from(["no", "None", "1e3", "(1", "'", "\x85", "<<"])
json_scalars = st.none() | st.booleans() | st.integers() | st.floats() | texts
json_values = st.recursive(
    json_scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=8
)
keys = st.integers() | texts | st.binary(max_size=3) | st.tuples(st.integers()) | st.frozensets(st.integers())
literals = st.recursive(
    json_scalars | keys | st.sets(keys, max_size=3) | st.sampled_from([1 + 2j, 2j, complex(1, math.inf)]),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(keys, inner),
    max_leaves=8,
)
ECHO = "def f(*args, **kwargs):\n    return [args, kwargs]\n"


@pytest.fixture
def read(space):
    return lambda text, name="inputs.yaml", **options: load_inputs(
        space.write(name, text.encode()), **options
    )


def calls(loaded):
    return [given.call_text("f") for given in loaded.inputs]


@pytest.mark.parametrize(
    ("item", "call"),
    [
        ("[2, 3]", "f(2, 3)"),
        ("[[1, 2, 3]]", "f([1, 2, 3])"),
        ("[]", "f()"),
        ("7", "f(7)"),
        ("hello world", "f('hello world')"),
        ("[{a: 1, 2: b}]", "f({'a': 1, 2: 'b'})"),
        ("{args: [2], kwargs: {by: 5}}", "f(2, by=5)"),
        ("{args: 2}", "f(2)"),
        ("{<<: {args: [1], kwargs: {a: 1}}, args: [2]}", "f(2, a=1)"),
        (
            "[no, on, y, 12:30, 2024-01-02, 1_2, 1/2]",
            "f('no', 'on', 'y', '12:30', '2024-01-02', '1_2', '1/2')",
        ),
        ("[1e3, 010, -09, 0x1f, 0o17, 1_000, .5, 1.]", "f(1000.0, 10, -9, 31, 15, 1000, 0.5, 1.0)"),
        ("[None, null, ~, True, false, 'None', '1']", "f(None, None, None, True, False, 'None', '1')"),
        ("[.inf, -inf, .nan]", "f(inf, -inf, nan)"),
        (
            "[!!python/tuple [1], !!set {1}, !!binary YQ==, !!str 1, !!float 1]",
            "f((1,), {1}, b'a', '1', 1.0)",
        ),
        ('[!py "{(1, 2): 3}"]', "f({(1, 2): 3})"),
        ('call: "scale((1, 2), by={3})"', "f((1, 2), by={3})"),
        ("call: f(-1, 'a, b', [True])", "f(-1, 'a, b', [True])"),
        (
            "call: f(float('inf'), -math.inf, nan, set(), frozenset({1}))",
            "f(inf, -inf, nan, set(), frozenset({1}))",
        ),
        (
            "call: f(10**9+7, 1 << 4, [0]*2, 'ab'*2, list(range(3)))",
            "f(1000000007, 16, [0, 0], 'abab', [0, 1, 2])",
        ),
        ("call: f(*[1, 2], 1+2j, b'a', 0xff, **dict(a=1))", "f(1, 2, (1+2j), b'a', 255, a=1)"),
    ],
)
def test_each_form_of_item(read, item, call):
    assert calls(read(f"- {item}\n")) == [call]


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("(1, 2)", "looks like Python"),
        ("[(1, 2), 3]", "looks like Python"),
        ("1, 2", "looks like Python"),
        ("f(1, 2)", "call:"),
        ("[10**9]", "looks like Python"),
        ("[float('inf')]", "looks like Python"),
        ("[{1, 2}]", "!!set"),
        ("[{a:1}]", "space after the colon"),
        ("", "empty"),
        ("{args: [1], args: [2]}", "given twice"),
        ("[{a: 1, a: 2}]", "given twice"),
        ("{args: [1], expected: 2}", "Did you mean 'expect'"),
        ("{x: 1}", "put it in a list"),
        ("{expect: 1}", "needs 'args'"),
        ("{args: {x: 1}}", "kwargs"),
        ("{kwargs: [1]}", "parameter names"),
        ("{args: [1], expect: 1, raises: E}", "both"),
        ("{args: [1], raises: true}", "class name"),
        ("{call: f(x)}", "quotes"),
        ("call: 1, 2", "not a call"),
        ("call: f(open('x'))", "not a literal"),
        ("call: f(1/0)", "division by zero"),
        ("call: f(a=1, a=2)", "twice"),
        ("call: f(9**9**9)", "limit"),
        ("call: f([[0] * 10**4] * 10**4)", "limit"),
        ("call: f(list(range(10**12)))", "limit"),
        ("!!python/object/apply:os.getcwd []", "tag"),
        ("&a [*a]", "finished"),
        ("[{[1]: 2}]", "can't be a key"),
        ('"\\d"', "backslash"),
        ("\x01", "character"),
        pytest.param("[" * 200_000, "nested", id="deep"),
        pytest.param("call: f(" + "[" * 150 + "]" * 150 + ")", "nested", id="deep call"),
        pytest.param("9" * 200_000, "digits", id="long"),
    ],
)
def test_a_bad_item_is_refused_with_its_line(read, item, message):
    with pytest.raises(UsageError, match=r"inputs\.yaml:3: ") as raised:
        read(f"inputs:\n- 1\n- {item}\n")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "input:\n- 1", "a.yaml:1: unknown key 'input'"),
        ("a.yaml", "inputs: 3", "must be a list"),
        ("a.yaml", "- 1\n---\n- 2", "a.yaml:3: a second document"),
        ("a.yaml", "inputs:\n\t- 1", "tabs"),
        ("a.yaml", "- 1\n- {stdin: x}", "a.yaml:1: this input is a function's"),
        ("a.yaml", "- call: g(1)\n- call: h(1)", "a.yaml:2: this calls h"),
        ("a.yaml", "entry: g\ninputs:\n- call: h(1)", "a.yaml:3: this calls h"),
        ("a.json", '[\n1,\n{"args": [], "args": []}]', "a.json:3: the key 'args' is given twice"),
        ("a.json", '{"inputs": [\n1,\n[2,]]}', "a.json:3: not valid JSON"),
        ("a.json", "[1]\n[2]", "rename"),
        ("a.jsonl", "[\n[1]\n]", "rename"),
        ("a.json", "```json\n[1]\n```", "fences"),
        ("a.yaml", "```yaml\n- 1\n```", "fences"),
        ("a.yaml", "- [1,\xa02]", "non-breaking"),
        ("a.jsonl", '[1]\n\n{"arg": 1}', "a.jsonl:3: unknown key"),
        pytest.param("a.json", "[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_bad_file_is_refused(read, name, text, message):
    with pytest.raises(UsageError) as raised:
        read(text, name)
    assert message in str(raised.value)


@pytest.mark.parametrize("text", ["", "# later\n", "inputs:\n", "entry: f\ninputs:\n", "[]", "---\n"])
def test_a_file_may_have_no_inputs(read, text):
    assert read(text).inputs == []


def test_an_alias_bomb_is_refused_quickly(read):
    lines = ["- &a0 [1, 1]", *(f"- &a{n + 1} [*a{n}, *a{n}]" for n in range(60))]
    start = time.process_time()
    with pytest.raises(UsageError, match="limit"):
        read("\n".join(lines))
    assert time.process_time() - start < 1


@pytest.mark.parametrize("item", ["[[&row [0], *row]]", "call: f([[0]] * 2)"])
def test_repeated_values_share_nothing(read, item):
    first, second = read(f"- {item}").inputs[0].call.args[0]
    assert first == second and first is not second


def test_expect_and_raises_are_examples(read):
    loaded = read("- {args: [1], expect: null}\n- {call: g(1), raises: decimal.Overflow}")
    assert [given.examples for given in loaded.inputs] == [
        (Expectation(Relation.EQUALS, None),),
        (Expectation(Relation.RAISES, "Overflow"),),
    ]
    assert loaded.called == {"g"}


@pytest.mark.parametrize("name", ["a.yaml", "a.json"])
def test_a_programs_input_and_output_are_text_as_typed(read, name):
    first, second = read('["1 2", {"stdin": 1.50, "expect": 1e3}]', name, stdin=True).inputs
    assert (first.call.typed, second.call.typed, second.examples[0].value) == ("1 2", "1.50", "1e3")


def test_a_batch_task_has_argument_lists_and_calls():
    items = [[1, [2]], "g('a', b=(1,))", 3, {"args": [4], "expect": 5}]
    assert calls(inputs_from_items(items, "task")) == ["f(1, [2])", "f('a', b=(1,))", "f(3)", "f(4)"]
    with pytest.raises(UsageError, match="task, input 2: "):
        inputs_from_items([[1], "g("], "task")


def test_a_folder_of_cases_is_the_inputs(space):
    folder = space.candidates("print(int(input()) * 2)", "print(4)")
    for name, text in {
        "2.in": "2\r\n",
        "2.out": "4\r\n",
        "10.in": "10",
        "10.ans": "20",
        "11.in": "1",
    }.items():
        space.write(f"cases/{name}", text)
    clusters = space.json("cluster", folder, "--stdin", "--inputs", "cases")["clusters"]
    assert [cluster["passes_examples"] for cluster in clusters] == [True, False]
    assert clusters[0]["signature"] == ["'4'", "'20'", "'2'"]
    space.write("cases/3.out", "6")
    assert "3.in" in space.run("cluster", folder, "--inputs", "cases", code=2).stderr


def test_a_file_saved_on_windows_reads_the_same(space):
    text = "entry: f\ninputs:\n  - é\n  - |\n    a\n    b\n  - " + "7" * 5000 + "\n"
    expected = space.signatures(space.candidates(ECHO, inputs=text))
    space.write("windows.yaml", text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert space.signatures("cands", "--inputs", "windows.yaml") == expected
    space.write("wide.yaml", text.encode("utf-16"))
    assert space.signatures("cands", "--inputs", "wide.yaml") == expected
    space.write("wide.json", json.dumps(["é", "a\nb\n", 7], ensure_ascii=False).encode("utf-16"))
    assert calls(load_inputs(space.root / "wide.json")) == ["f('é')", "f('a\\nb\\n')", "f(7)"]
    space.write("old.yaml", text.encode("latin-1"))
    assert "UTF-8" in space.run("cluster", "cands", "--inputs", "old.yaml", code=2).stderr


@pytest.mark.parametrize("word", ["089", "1e3", "None", "nan", "(()())", "1,2", "Infinity", "0o17"])
@pytest.mark.parametrize(
    "around",
    [
        lambda word: [["abc"], [word]],
        lambda word: [[word, 3], ["007", 4]],
        lambda word: [[["abc", word]]],
        lambda word: [[[["abc", 1], [word, 2]]]],
        lambda word: [{"args": [1], "expect": "abc"}, {"args": [2], "expect": word}],
    ],
)
def test_a_dumped_string_among_strings_never_becomes_a_value(read, word, around):
    for style in (False, None):
        text = yaml.safe_dump({"inputs": around(word)}, default_flow_style=style)
        if f"'{word}'" not in text:
            with pytest.raises(UsageError, match=r"inputs.yaml:\d.*(for text|quotes)"):
                read(text)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("- [abc, None]", "f('abc', None)"),
        ('- ["abc"]\n- [None]', "f(None)"),
        ("- ['abc']\n- [None]", "f(None)"),
        ("- [abc, 2]\n- [de, 1e3]", "f('de', 1000.0)"),
        ("- [[1, a, None]]", "f([1, 'a', None])"),
        ("- [abc]\n- [!py None]", "f(None)"),
        ("- stdin: abc\n- stdin: None", "'None'"),
    ],
)
def test_a_typed_value_is_still_a_value(read, text, last):
    assert calls(read(text))[-1] == last


def test_line_endings_in_standard_input_are_those_of_a_file(read):
    [case] = read('- {stdin: "1\\r\\n2\\r\\n", expect: "3\\r\\n"}').inputs
    assert (case.call.typed, case.examples[0].value) == ("1\n2\n", "3\n")


def test_a_timestamp_is_a_date(space):
    folder = space.candidates(
        "def f(day):\n    return day.isoweekday()\n",
        inputs="- [!!timestamp 2024-01-05]\n- [!!timestamp 2024-01-06 10:00:00]",
    )
    assert space.signatures(folder) == {0: ["5", "6"]}


def test_answers_listed_apart_get_the_right_advice(read):
    with pytest.raises(UsageError, match="beside its input"):
        read("inputs: [1]\noutputs: [2]")


def test_python_values_keep_their_types_and_are_copied():
    row = [1]
    [case] = inputs_from_items(iter([((1, 2), {3}, {4: b"5"}, [row, row])]), "inputs").inputs
    assert case.identity == "f((1, 2), {3}, {4: b'5'}, [[1], [1]])"
    assert case.call.args[3][0] is not case.call.args[3][1]
    row.append(row)
    with pytest.raises(UsageError, match=r"input 1.*nested"):
        inputs_from_items([[row]], "inputs")


def test_a_pipe_or_a_huge_file_does_not_hang(space):
    os.mkfifo(space.root / "pipe")
    assert load_inputs(space.root / "pipe").inputs == []
    os.truncate(space.write("huge.yaml", ""), 1 << 30)
    with pytest.raises(UsageError, match="limit"):
        load_inputs(space.root / "huge.yaml")
    assert space.clusters(space.candidates(ECHO), "--inputs", "/dev/stdin", stdin="- 1\n") == [[0]]


@seeded
@given(st.lists(st.lists(json_values, max_size=3), max_size=3))
def test_json_and_json_lines_read_back(read, rows):
    expected = [Case(Arguments(tuple(row))).identity for row in rows]
    assert calls(read(json.dumps({"inputs": rows}, indent=1), "a.json")) == expected
    assert calls(read("\n".join(map(json.dumps, rows)), "a.jsonl")) == expected


def test_what_pyyaml_dumps_reads_back(read):
    shared = [1.5, 1e-7, "010", "no", None]
    rows = [((1, 2), {3}, b"x"), (shared, shared), ({(1,): 2j},), ()]
    assert calls(read(yaml.dump(rows))) == [Case(Arguments(row)).identity for row in rows]


@seeded
@given(st.lists(literals, max_size=3), st.dictionaries(st.sampled_from("ab"), literals), literals)
def test_dumped_calls_read_back(read, args, kwargs, answer):
    written = Case(Arguments(tuple(args), kwargs), examples=(Expectation(Relation.EQUALS, answer),))
    loaded = read(dump_inputs([written], "g"))
    assert (loaded.entry, calls(loaded)) == ("g", [written.identity])
    assert render(as_lists(loaded.inputs[0].examples[0].value)) == render(as_lists(answer))


def as_lists(value):
    """`expect` does not tell a tuple from a list."""
    if isinstance(value, list | tuple):
        return [as_lists(item) for item in value]
    return {key: as_lists(item) for key, item in value.items()} if isinstance(value, dict) else value


@seeded
@given(texts, texts)
def test_dumped_programs_inputs_read_back(read, question, answer):
    question, answer = question.replace("\r", ""), answer.replace("\r", "")
    written = Case(Stdin(question), examples=(Expectation(Relation.EQUALS, answer),))
    (loaded,) = read(dump_inputs([written], None)).inputs
    assert (loaded.call.typed, loaded.examples) == (question, written.examples)


def test_a_dump_keeps_only_examples_that_it_can_state(read):
    examples = [
        Expectation(Relation.RAISES, "KeyError"),
        Expectation(Relation.EQUALS, Alias("Counter", {"a": 1})),
        Expectation(Relation.EQUALS, 1, negated=True),
        Expectation(Relation.EQUALS, Fraction(1, 3)),
    ]
    loaded = read(dump_inputs([Case(Arguments((1,)), examples=(example,)) for example in examples], None))
    assert [[e.value for e in given.examples] for given in loaded.inputs] == [
        ["KeyError"],
        [{"a": 1}],
        [],
        [],
    ]


PIECES = [
    *"[]{}(),:'\"\n-*?#|1a",
    "- ",
    ": ",
    "  ",
    "&a ",
    "*a",
    "<<",
    "!py ",
    "!!set ",
    "!!int ",
    "f(",
    "**",
]
PIECES += ["args", "kwargs", "call", "stdin", "expect", "raises", "entry", "inputs", "null"]


@settings(seeded, max_examples=200)
@given(
    st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["yaml", "json", "jsonl"]), st.booleans()
)
def test_any_text_is_read_or_refused(read, text, suffix, stdin):
    try:
        read(text, f"any.{suffix}", stdin=stdin)
    except UsageError as error:
        assert f"any.{suffix}:" in str(error)
