"""`diff --base`: a git revision against the working tree."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from test_projects import git

PRICES = '''
from .rates import TAX

def _cents(amount):
    return round(amount, 2)

def gross(net: float):
    """With tax."""
    return _cents(net * TAX)

def postage(weight: int):
    if weight < 0:
        raise ValueError(weight)
    return 5 if weight < 20 else 9

def untested(n):
    return postage(n) + 1
'''
CART = """
class Cart:
    def __init__(self, limit: int = 3):
        self._limit = abs(limit)
        self._items = []

    def add(self, price: int):
        self._items.append(price)

    def total(self, off: int = 0):
        return sum(self._items) - (off if off < 50 else 50)
"""
TESTS = """
from shop import gross
from shop.cart import Cart
from shop.prices import postage

def test_prices():
    assert gross(10.0) > 10
    assert postage(3) == 5

def test_cart():
    cart = Cart()
    cart.add(70)
    assert cart.total(5) == 65
"""


class Shop:
    def __init__(self, space):
        self.space, self.root = space, space.root / "shop"

    def edit(self, name, old, new):
        path = self.root / "src/shop" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def run(self, *words, tests=("--tests", "shop/tests")):
        return self.space.run("diff", "--base", "main", "shop", *tests, "--extra", "200", *words, code=None)

    def rows(self, *words, **options):
        done = self.run("--json", *words, **options)
        rows = {row["entry"].removeprefix("shop."): row for row in json.loads(done.stdout)["candidates"]}
        assert done.returncode == any(row["verdict"] != "no_difference_found" for row in rows.values())
        return rows

    def verdicts(self, *words, **options):
        return {entry: row["verdict"] for entry, row in self.rows(*words, **options).items()}


@pytest.fixture
def shop(space):
    files = {
        "src/shop/__init__.py": "from .prices import gross\n",
        "src/shop/rates.py": "from pathlib import Path\nTAX = 1 + float((Path(__file__).parent / 'tax.txt').read_text())\nYEAR = 2020\n",
        "src/shop/tax.txt": "0.25",
        "src/shop/prices.py": PRICES,
        "src/shop/cart.py": CART,
        "tests/test_shop.py": TESTS,
        "README.md": "A shop.",
    }
    for name, content in files.items():
        space.write(f"shop/{name}", content)
    for words in (("init", "-qb", "main"), ("add", "."), ("commit", "-qm", "Start")):
        git(space.root / "shop", *words)
    return Shop(space)


def test_comments_docstrings_annotations_and_tests_are_no_change(shop):
    shop.edit("prices.py", '(net: float):\n    """With tax."""', "(net) -> float:  # Taxed.")
    shop.space.write("shop/tests/test_shop.py", "")
    shop.space.write("shop/README.md", "The shop.")
    done = shop.run()
    assert (done.returncode, done.stdout) == (0, "No function has changed since main.\n")
    assert "README.md" in done.stderr


def test_a_threshold_that_the_tests_miss_is_found_and_an_untested_user_has_no_row(shop):
    shop.edit("prices.py", "weight < 20", "weight <= 20")
    [(entry, row)] = shop.rows().items()
    assert (entry, row["input"], row["expected"], row["got"]) == ("prices:postage", "postage(20)", "9", "5")


@pytest.mark.parametrize("edit", [("rates.py", "1 + ", "1.5 + "), ("tax.txt", "0.25", "0.5")])
def test_a_constant_or_data_file_counts_for_its_users_in_other_modules(shop, edit):
    shop.edit(*edit)
    assert shop.verdicts() == {"prices:gross": "differs"}


def test_a_helper_that_changed_with_its_caller_is_judged_through_it(shop):
    shop.edit("prices.py", "round(amount, 2)", "round(amount * TAX, 2)")
    shop.edit("prices.py", "_cents(net * TAX)", "_cents(net)")
    assert shop.verdicts() == {"prices:gross": "no_difference_found"}


def test_changed_lines_that_never_ran_are_listed(shop):
    shop.edit(
        "prices.py",
        "ValueError(weight)",
        "ValueError(str(weight))\n    if weight != weight + 0:\n        return 0",
    )
    row = shop.rows()["prices:postage"]
    assert (row["verdict"], row["lines_not_run"]) == ("no_difference_found", [14])


def test_what_is_not_reached_or_not_used_is_inconclusive(shop):
    shop.edit("prices.py", "+ 1", "+ 2")
    shop.edit("rates.py", "2020", "2021")
    assert shop.verdicts() == {"prices:untested": "inconclusive", "rates:YEAR": "inconclusive"}


def test_a_function_that_is_gone_differs_unless_it_is_still_importable(shop):
    shop.edit("prices.py", PRICES[PRICES.index("def postage") :], "from .post import postage\n")
    shop.space.write("shop/src/shop/post.py", PRICES[PRICES.index("def postage") :])
    assert shop.verdicts() == {"prices:untested": "differs", "prices:postage": "no_difference_found"}


def test_a_method_gets_its_recorded_self(shop):
    shop.edit("cart.py", "off < 50", "off < 52")
    row = shop.rows()["cart:Cart.total"]
    assert row["verdict"] == "differs" and row["input"].endswith(", 51)")


@pytest.mark.parametrize(("bound", "verdict"), [("50", "no_difference_found"), ("2", "differs")])
def test_a_class_with_other_fields_is_compared_by_sequences(shop, bound, verdict):
    shop.edit("cart.py", "_items", "_prices")
    shop.edit("cart.py", "off < 50", f"off < {bound}")
    assert shop.verdicts() == {"cart:Cart": verdict}


def test_without_tests_annotations_give_the_inputs_and_entry_narrows_it(shop):
    shop.edit("prices.py", "weight < 20", "weight <= 20")
    shop.edit("tax.txt", "0.25", "0.5")
    assert shop.verdicts("--entry", "shop.prices:postage", tests=()) == {"prices:postage": "differs"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--base", "nowhere", "shop"), "git knows no revision nowhere"),
        (("--base", "main", "shop", "--entry", "nothing"), "no function or class nothing"),
        (("--base", "main", "shop", "--domain", "x=1..2"), "--domain is for one function"),
        (("--base", "main", "shop", "shop"), "one folder at most"),
        (("shop",), "Give REFERENCE.py and TARGET"),
    ],
)
def test_mistakes_are_named(shop, words, message):
    done = shop.space.run("diff", *words, code=2)
    assert message in done.stderr


def test_written_tests_pass_on_the_base_and_fail_on_the_change(shop):
    shop.edit("prices.py", "weight < 0", "weight < -1")
    shop.edit("prices.py", "def untested", "def renamed")
    shop.edit("tax.txt", "0.25", "0.5")
    shop.edit("cart.py", "off < 50", "off < 52")
    shop.edit("cart.py", "return sum", "return 0 + sum")
    shop.run("--write-tests", "test_found.py")

    def summary():
        command = [sys.executable, "-Bm", "pytest", "-q", "-o", "pythonpath=shop/src", "test_found.py"]
        return subprocess.run(
            command, cwd=shop.space.root, capture_output=True, text=True
        ).stdout.splitlines()[-1]

    assert summary().startswith("4 failed in")
    git(shop.root, "checkout", ".")
    assert summary().startswith("4 passed in")
    assert "would be lost" in shop.run("--write-tests", "test_found.py").stderr


@pytest.mark.parametrize(("moved", "verdict"), [("2 * n", "no_difference_found"), ("2 * abs(n)", "differs")])
def test_a_function_that_moves_between_private_modules_is_compared_where_it_is_offered(shop, moved, verdict):
    shop.space.write("shop/src/shop/_old.py", "def twice(n):\n    return n + n\n")
    shop.edit("__init__.py", "gross", "gross\nfrom ._old import twice")
    shop.space.write(
        "shop/tests/test_shop.py", "import shop\ndef test_it():\n    shop.twice(3), shop.twice(-3)\n"
    )
    for words in (("add", "."), ("commit", "-qm", "More"), ("rm", "-q", "src/shop/_old.py")):
        git(shop.root, *words)
    shop.space.write("shop/src/shop/_new.py", f"def twice(n):\n    return {moved}\n")
    shop.edit("__init__.py", "_old", "_new")
    assert shop.verdicts("--extra", "0") == {"shop:twice": verdict}


def test_reordered_fields_and_a_new_special_method_do_not_pass_silently(shop):
    point = "from typing import NamedTuple\nclass Point(NamedTuple):\n    {}: int\n    {}: int\n"
    shop.space.write("shop/src/shop/point.py", point.format("x", "y"))
    git(shop.root, "add", ".")
    git(shop.root, "commit", "-qm", "More")
    shop.space.write("shop/src/shop/point.py", point.format("y", "x"))
    shop.edit("cart.py", "    def add", "    def __bool__(self):\n        return False\n\n    def add")
    rows = shop.rows("--extra", "0")
    assert (rows["point:Point"]["verdict"], rows["cart:Cart"]["lines_not_run"]) == ("inconclusive", [7])


def test_a_new_default_is_found_though_the_tests_always_pass_the_argument(shop):
    shop.edit("cart.py", "off: int = 0", "off: int = 1")
    assert shop.verdicts("--extra", "0") == {"cart:Cart.total": "differs"}


def test_arguments_of_several_classes_are_each_varied(shop):
    shop.space.write("shop/src/shop/ages.py", "def is_low(it):\n    return it < type(it)(0)\n")
    calls = "is_low(timedelta(3)), is_low(Decimal(4))"
    imports = "from datetime import timedelta\nfrom decimal import Decimal\nfrom shop.ages import is_low\n"
    shop.space.write("shop/tests/test_shop.py", f"{imports}def test_it():\n    {calls}\n")
    git(shop.root, "add", ".")
    git(shop.root, "commit", "-qm", "More")
    shop.edit("ages.py", "<", "<=")
    assert shop.verdicts() == {"ages:is_low": "differs"}


def test_diff_of_versions_has_no_column_for_a_test_that_all_pass(shop):
    words = ("--project", "shop", "--entry", "shop.prices:postage", "--tests", "shop/tests", "--extra", "0")
    printed = shop.space.run("diff", "main", "shop", *words).stdout
    assert "No difference found" in printed and "test_cart" not in printed


def test_a_comparison_is_tried_on_pairs_of_the_objects_that_the_tests_made(shop):
    equal = "    def __eq__(self, it):\n        return type(it) is Cart and self._limit == it._limit\n\n"
    shop.edit("cart.py", "    def add", f"{equal}    def add")
    shop.space.write("shop/tests/test_shop.py", f"{TESTS}    assert not cart == 1\n")
    git(shop.root, "commit", "-qam", "More")
    shop.edit("cart.py", "_limit ==", "_limit <")
    assert shop.verdicts("--extra", "0") == {"cart:Cart.__eq__": "differs"}


def test_a_constant_that_only_a_constructor_uses_counts_for_its_class(shop):
    shop.edit("cart.py", "self._items = []", "self._items = [FEE]")
    shop.edit("cart.py", "class Cart", "FEE = 1\nclass Cart")
    git(shop.root, "commit", "-qam", "More")
    shop.edit("cart.py", "FEE = 1", "FEE = 2")
    assert shop.verdicts() == {"cart:Cart": "differs"}


def test_an_edited_entry_of_a_table_is_tried_where_a_test_uses_its_neighbour(shop):
    months = "January February March April May June July August September October November December".split()  # noqa: SIM905
    table = "".join(f"    {name!r}: {at},\n" for at, name in enumerate(months, 1))
    function = "def month(text):\n    day, name, year = text.split('/')\n    return MONTHS.get(name, 0)\n"
    shop.space.write("shop/src/shop/dates.py", f"MONTHS = {{\n{table}}}\n{function}")
    shop.space.write(
        "shop/tests/test_dates.py", "from shop.dates import month\ndef test(): month('21/May/2011')"
    )
    git(shop.root, "add", ".")
    git(shop.root, "commit", "-qm", "Dates")
    shop.edit("dates.py", "'October': 10", "'October': 11")
    assert "October" in shop.rows()["dates:month"]["input"]


def test_the_page_and_junit_name_each_function(shop):
    shop.edit("prices.py", "weight < 20", "weight <= 20")
    assert shop.run("--html", "page.html", "--junit", "out.xml").returncode == 1
    assert "postage(20)" in (shop.space.root / "page.html").read_text()
    [case] = ElementTree.parse(shop.space.root / "out.xml").iterfind(".//testcase[failure]")
    assert "postage" in case.get("name")


def test_a_private_decorator_is_judged_through_the_functions_that_it_wraps(shop):
    decorator = (
        "def _kept(f):\n    def wrapper(*args):\n        return f(*args)\n    return wrapper\n\n@_kept\n"
    )
    shop.edit("prices.py", "def postage", f"{decorator}def postage")
    git(shop.root, "commit", "-qam", "Wrap")
    shop.edit("prices.py", "return f(*args)", "result = f(*args)\n        return result")
    assert shop.verdicts() == {"prices:postage": "no_difference_found"}
