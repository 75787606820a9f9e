"""Tolerance forgives rounding and not mistakes, and --same says how much else counts."""

import pytest

from behavsel_cli import Behavsel

HALVES = ["def f(n): return n / 2", "def f(n): return n // 2"]
TRIANGLES = ["def f(n): return n * (n + 1) / 2", "def f(n): return n * (n + 1) // 2"]
ORDINARY = [([1.5, 2.0],), ([0.1, 0.2, -0.3],), ([4.0],)]


def members(result):
    return [cluster.members for cluster in result.clusters]


def returning(*expressions):
    return [f"import math\ndef f(x): return {expression}" for expression in expressions]


@pytest.mark.parametrize(
    ("sources", "given", "whole"),
    [(HALVES, 2000000001, 1000000000), (TRIANGLES, 1000000001, 500000001500000001)],
)
def test_a_fraction_or_a_rounded_float_never_passes_for_an_integer(behavsel, sources, given, whole):
    assert behavsel.select(sources, examples=[f"assert f({given}) == {whole}"], budget=2).selected == [1]
    assert behavsel.select(sources, inputs=[{"args": [given], "expect": whole}], budget=2).selected == [1]
    programs = [f"{source}\nprint(f(int(input())))" for source in sources]
    assert behavsel.select(
        programs, inputs=[{"stdin": f"{given}", "expect": f"{whole}"}], budget=2
    ).selected == [1]
    assert (
        behavsel.diff(sources[1], sources[:1], inputs=[(given,)], extra=0).candidates[0].verdict == "differs"
    )


def test_the_command_misses_the_half_too(space):
    space.write("examples.py", "assert f(2000000001) == 1000000000")
    assert space.run("select", space.candidates(*HALVES), "--examples", "examples.py").stdout == "1\n"


def test_rounding_still_matches_an_integer(behavsel):
    result = behavsel.cluster(
        returning("3.0", "3.0000000000000004", "0.1 * 3 * 10"), examples=["assert f(0) == 3"]
    )
    assert [(it.members, it.passes_examples) for it in result.clusters] == [([0, 1, 2], True)]


def test_a_stated_tolerance_holds_for_integers_too(behavsel):
    assert behavsel.select(HALVES, examples=["assert f(201) == pytest.approx(100, abs=1)"]).selected == [0]
    assert members(behavsel.cluster(HALVES, inputs=[(201,)], atol=0.5)) == [[0, 1]]


@pytest.mark.parametrize(
    ("expressions", "inputs"),
    [
        (["sum(x)", "math.fsum(x)", "round(sum(x), 12)"], ORDINARY),
        (
            ["[math.sin(x), 1.0]", "[math.cos(x - math.pi / 2), 1.0]", "[round(math.sin(x), 14), 1]"],
            [(0.0,), (3.141592653589793,)],
        ),
    ],
)
def test_residues_around_zero_agree(behavsel, expressions, inputs):
    assert members(behavsel.cluster(returning(*expressions), inputs=inputs)) == [[0, 1, 2]]


@pytest.mark.parametrize("constants", [("6.6e-34", "1.05e-34"), ("1.6e-19", "1.7e-19")])
def test_truly_tiny_values_differ_even_beside_a_program_with_large_ones(behavsel, constants):
    sources = returning(*(f"{constant} * x" for constant in constants), "x", "x + 1")
    assert members(behavsel.cluster(sources, inputs=[(1,), (20,)])) == [[0], [1], [2], [3]]


@pytest.mark.parametrize(
    ("same", "expected"),
    [
        ("loose", [[0, 1, 2, 3, 4, 5]]),
        ("python", [[0, 1, 5], [2], [3], [4]]),
        ("strict", [[0], [1], [2], [3], [4], [5]]),
    ],
)
def test_same_sets_how_much_counts(behavsel, same, expected):
    sources = returning(
        "sorted(x)",
        "[float(it) for it in sorted(x)]",
        "tuple(sorted(x))",
        "iter(sorted(x))",
        "x.sort() or x",
        "print(1) or sorted(x)",
    )
    assert members(behavsel.cluster(sources, inputs=[([2, 1],)], same=same)) == expected


def test_strict_counts_the_order_of_keys(behavsel):
    sources = returning("{1: 2, 3: 4}", "{3: 4, 1: 2}")
    assert [
        len(behavsel.cluster(sources, inputs=[0], same=same).clusters) for same in ("python", "strict")
    ] == [1, 2]


def test_a_generator_that_raises_inside_a_result_is_the_calls_error(behavsel):
    result = behavsel.cluster(returning("[(it + '' for it in x)]"), inputs=[([1],)])
    assert result.clusters[0].signature == ["error:TypeError"]


@pytest.mark.parametrize("link", ["Node(chain)", "[chain]"])
def test_a_long_chain_needs_memory_in_proportion(link):
    source = f"class Node:\n    def __init__(self, rest): self.rest = rest\ndef f(n):\n    chain = None\n    for _ in range(n): chain = {link}\n    return chain\n"
    with Behavsel(memory="128M", timeout=20) as behavsel:
        result = behavsel.cluster([source, source.replace("range(n)", "range(0, n)")], inputs=[30_000])
    assert members(result) == [[0, 1]]
    assert result.clusters[0].gives_value
