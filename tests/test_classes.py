"""`--entry Class` compares classes by sequences of method calls."""

import pytest

ORDERED = """
from collections import OrderedDict
class Cache:
    def __init__(self, capacity):
        self.capacity, self.items = capacity, OrderedDict()
    def get(self, key):
        if key not in self.items:
            return -1
        self.items.move_to_end(key)
        return self.items[key]
    def put(self, key, value):
        self.items[key] = value
        self.items.move_to_end(key)
        if len(self.items) > self.capacity:
            self.items.popitem(last=False)
"""
PLAIN = """
class Cache:
    def __init__(self, size: int):
        self._size, self._data = size, {}
    def get(self, key: int) -> int:
        if key in self._data:
            self._data[key] = self._data.pop(key)
        return self._data.get(key, -1)
    def put(self, key: int, value: int) -> None:
        self._data.pop(key, None)
        self._data[key] = value
        self._trim()
    def _trim(self):
        while len(self._data) > self._size:
            del self._data[next(iter(self._data))]
"""
FORGETFUL = ORDERED.replace("        self.items.move_to_end(key)\n        return", "        return")
STACK = """
class Stack:
    def __init__(self, limit=100):
        self._limit, self._items = limit, []
    def push(self, word):
        if len(self._items) >= self._limit:
            raise OverflowError("full")
        self._items.append(word.upper())
        return self
    def pop(self):
        return self._items.pop()
    @property
    def items(self):
        return self._items
    def __len__(self):
        return len(self._items)
"""


def test_two_caches_need_no_driver_and_no_inputs(space):
    folder = space.candidates(FORGETFUL, ORDERED, PLAIN)
    assert space.clusters(folder, "--entry", "Cache") == [[1, 2], [0]]
    assert space.run("select", folder, "--entry", "Cache").stdout == "1\n"


def test_a_difference_is_a_short_sequence_that_reproduces_it(space):
    folder = space.candidates(FORGETFUL, PLAIN)
    wrong, right = space.json(
        "diff", space.write("reference.py", ORDERED), folder, "--entry", "Cache", code=1
    )["candidates"]
    assert (wrong["verdict"], right["verdict"]) == ("differs", "no_difference_found")
    *steps, last = wrong["input"].split("; ")
    assert (steps[0], len(steps)) == ("it = Cache(2)", 5)
    results = []
    for source in (ORDERED, FORGETFUL):
        exec("\n".join([source, *steps]), names := {})
        results.append(eval(last, names))
    assert results[0] != results[1]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (">= self._limit", "> self._limit", "limit="),
        ("_items.pop()", "_items.pop(0)", "it.pop()"),
        ("return self._items\n", "return self._items[::-1]\n", "it.items"),
        ("return len(self._items)", "return len(set(self._items))", "len(it)"),
        ("def pop", "def take", "it.pop()"),
    ],
)
def test_options_properties_operators_and_own_raises_count(behavsel, old, new, shown):
    [found] = behavsel.diff(STACK, [STACK.replace(old, new)], entry="Stack", extra=200).candidates
    assert found.verdict == "differs"
    assert shown in found.input


def test_private_state_and_slips_on_invalid_calls_do_not_count(behavsel):
    other = STACK.replace("_items", "_words").replace(
        "        return self._words.pop()",
        "        return (dict(enumerate(self._words))[len(self) - 1], self._words.pop())[1]",
    )
    assert (
        behavsel.diff(STACK, [other], entry="Stack", extra=200).candidates[0].verdict == "no_difference_found"
    )


def test_given_inputs_are_the_constructors_arguments(behavsel):
    result = behavsel.cluster([ORDERED, FORGETFUL], entry="Cache", inputs=[(1,)])
    assert all(text.startswith("it = Cache(1)") for text in result.inputs)
    assert len(result.clusters) == 1


ACCOUNT = "class It:\n    def __init__(self):\n        self.balance, self.log = 0, []\n    def deposit(self, n):\n        self.balance += n\n        self.log.append(n)\n"
VECTOR = "class It:\n    def __init__(self, x, y):\n        self.x, self.y = x, y\n    def __add__(self, o):\n        return It(self.x + o.x, self.y + o.y)\n    def __eq__(self, o):\n        return self.x == o.x and self.y == o.y\n    def __str__(self):\n        return f'({self.x}, {self.y})'\n"


@pytest.mark.parametrize(
    ("source", "old", "new", "shown"),
    [
        (ACCOUNT, "+=", "-=", "it.balance"),
        (ACCOUNT, "append(n)", "insert(0, n)", "it.log"),
        (VECTOR, "self.y + o.y", "self.y + o.x", "it + It("),
        (VECTOR, " and ", " or ", "it == It("),
        (VECTOR, "}, {", "},{", "str(it)"),
    ],
)
def test_public_attributes_and_special_methods_count(behavsel, source, old, new, shown):
    [found] = behavsel.diff(source, [source.replace(old, new)], entry="It", extra=50).candidates
    assert shown in found.input
