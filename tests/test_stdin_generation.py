"""Generated standard input is checked by a reader of each usual contest format."""

from random import Random

import pytest

from behavsel_cli.inputs.making.stdin.tokens import TokenMutator


def numbers(lines):
    return list(map(int, lines.pop(0).split()))


def cases_of_arrays(lines):
    for _ in range(*numbers(lines)):
        size, chosen = numbers(lines)
        assert len(numbers(lines)) == size >= chosen >= 1


def cases_of_bits(lines):
    for _ in range(*numbers(lines)):
        [size], bits = numbers(lines), lines.pop(0)
        assert len(bits) == size and set(bits) <= set("01")


def two_arrays(lines):
    [size] = numbers(lines)
    assert len(numbers(lines)) == len(numbers(lines)) == size


def matrix(lines):
    height, width = numbers(lines)
    assert all(len(numbers(lines)) == width for _ in range(height))


def maze(lines):
    height, width = numbers(lines)
    rows = [lines.pop(0) for _ in range(height)]
    assert {len(row) for row in rows} == {width}
    assert sorted("".join(rows).replace(".", "").replace("#", "")) == ["G", "S"]


def graph(lines):
    size, count = numbers(lines)
    edges = {frozenset(numbers(lines)[:2]) for _ in range(count)}
    assert len(edges) == count
    assert all(len(edge) == 2 and edge <= set(range(1, size + 1)) for edge in edges)


def tree(lines):
    [size] = numbers(lines)
    edges, reached = [set(numbers(lines)) for _ in range(size - 1)], {1}
    for _ in edges:
        reached = reached.union(*(edge for edge in edges if edge & reached))
    assert reached == set(range(1, size + 1))


def ranges(lines):
    size, count = numbers(lines)
    assert len(numbers(lines)) == size
    for _ in range(count):
        left, right = numbers(lines)
        assert 1 <= left <= right <= size


def permutation(lines):
    [size] = numbers(lines)
    assert sorted(numbers(lines)) == list(range(1, size + 1))


def commands(lines):
    for _ in range(*numbers(lines)):
        word, *rest = lines.pop(0).split()
        assert (word, len(list(map(int, rest)))) in (("push", 1), ("pop", 0))


def adjacency(lines):
    [size] = numbers(lines)
    rows = [numbers(lines) for _ in range(size)]
    assert all(len(row) == size and set(row) <= {0, 1} for row in rows)


def up_to_zero(lines):
    while size := numbers(lines)[0]:
        assert len(numbers(lines)) == size


def pair(lines):
    assert len(numbers(lines)) == 2


@pytest.mark.parametrize(
    ("reader", "seeds"),
    [
        (cases_of_arrays, ["3\n3 2\n1 2 3\n5 1\n4 6 7 8 10\n2 2\n5 9\n"]),
        (cases_of_bits, ["4\n3\n010\n1\n1\n5\n11000\n2\n01\n"]),
        (two_arrays, ["3\n5 6 9\n1 2 2\n"]),
        (matrix, ["2 3\n1 2 3\n4 5 6\n"]),
        (maze, ["3 3\nS.#\n.#.\n..G\n"]),
        (maze, ["2 4\r\nS.#.\r\n.#.G\r\n"]),
        (graph, ["5 3\n1 2\n2 3\n4 5\n"]),
        (graph, ["3 2\n1 2\n2 3\n"]),
        (graph, ["4 3\n1 2 5\n2 3 6\n3 4 7\n"]),
        (graph, ["4 4\n1 2 10\n2 3 25\n3 4 7\n1 4 100\n"]),
        (tree, ["5\n1 2\n1 3\n3 4\n3 5\n"]),
        (tree, ["3\n1 2\n2 3\n", "2\n1 2\n"]),
        (ranges, ["5 3\n10 20 30 40 50\n1 3\n2 2\n2 5\n"]),
        (permutation, ["4\n2 1 4 3\n"]),
        (commands, ["4\npush 3\npop\npush 5\npop\n"]),
        (adjacency, ["3\n0 1 1\n1 0 0\n1 0 0\n"]),
        (up_to_zero, ["3\n1 2 3\n2\n5 1\n0\n"]),
        (pair, ["3 5\n"]),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_new_and_shrunk_inputs_keep_the_format(reader, seeds):
    mutator = TokenMutator(Random(0), seeds)
    made = sorted({mutator.propose(seeds[0]) for _ in range(200)})
    assert len(made) > 50
    for text in [*made, *(simpler for some in made[::20] for simpler in mutator.simpler(some))]:
        lines = text.splitlines()
        reader(lines)
        assert not lines, text


def test_any_text_can_be_a_seed():
    rng = Random(0)
    words = [
        "0",
        "1",
        "1",
        "2",
        "2",
        "3",
        "-4",
        "007",
        "1.5",
        "ab",
        "a",
        "#.",
        "S.",
        "12:30",
        "é",
        "9" * 40,
        "",
    ]
    for _ in range(100):
        seeds = [
            "\n".join(" ".join(rng.choices(words, k=rng.randint(1, 3))) for _ in range(rng.randint(0, 6)))
            for _ in range(rng.randint(1, 2))
        ]
        mutator = TokenMutator(rng, seeds)
        for text in (*seeds, mutator.propose(mutator.propose(seeds[0]))):
            assert all(simpler.endswith("\n") for simpler in mutator.simpler(text)), seeds


def test_diff_shrinks_many_cases_to_one(space):
    source = "for _ in range(int(input())):\n    input()\n    print(sum({}(map(int, input().split()))))"
    reference = space.write("reference.py", source.format("list"))
    folder = space.candidates(source.format("set"), inputs='[{stdin: "2\\n3\\n4 7 9\\n2\\n5 8\\n"}]')
    [found] = space.json("diff", reference, folder, "--extra", 30, code=1)["candidates"]
    assert found["input"] in [repr(f"1\n2\n{twice} {twice}\n") for twice in range(1, 10)]
