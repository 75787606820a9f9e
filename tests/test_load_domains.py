"""`--domain` options."""

import pytest

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.domains import parse_domains


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x=-10..10", range(-10, 11)),
        ("x = 0..10**12", range(10**12 + 1)),
        ("x=a, b,it's,2024-10-11", ("a", "b", "it's", "2024-10-11")),
        ("x=1,2.5,[1,2],\"a,b\",'',None,1", (1, 2.5, [1, 2], "a,b", "", None)),
        ("x='(','a..b'", ("(", "a..b")),
    ],
)
def test_each_form_of_domain(text, values):
    assert parse_domains([text], ["x"])[0].values == values


def test_domains_come_in_parameter_order():
    assert [domain.name for domain in parse_domains(["b=1", "a=2"], ["a", "b", "c"])] == ["a", "b"]


@pytest.mark.parametrize("texts", ["y=1", "x=1 x=2", "x", "x=5..1", "x=0.5..1", "x=1..3,7", "x=a,", "x=[1,2"])
def test_a_bad_domain_is_an_error(texts):
    with pytest.raises(UsageError, match="--domain"):
        parse_domains(texts.split(), ["x"])
